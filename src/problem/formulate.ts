import type { Block } from "../catalogue/form/affine.js";
import { Affine, onBlock } from "../catalogue/form/affine.js";
import { Form } from "../catalogue/form/form.js";
import type { Program } from "../catalogue/form/program.js";
import { toProgram } from "../catalogue/form/program.js";
import type { Objective } from "../catalogue/objective.js";
import type { ProblemRows } from "./problem.js";

export interface Formulation {
  readonly program: Program;
  /** b for each output. It is the constant 0 without an intercept, and for the first of many classes. */
  readonly intercepts: readonly Affine[];
  /** For each constraint, the inequalities of its bounds. */
  readonly bounds: readonly { readonly upper?: Affine; readonly lower?: Affine }[];
}

/** The whole problem as one cone program. The loss side's input is matrix·w, and the weight side's is w. */
export function formulate(problem: Objective & ProblemRows, columns: number): Formulation {
  const { link, risk, regularizer, noise, outputs, intercept, offset, p } = problem;
  const form = new Form();
  const isFree = (k: number) => intercept && (k > 0 || outputs === 1);
  const intercepts = Array.from({ length: outputs }, (_, k) => (isFree(k) ? form.variable() : Affine.of(0)));
  const argumentsOn = (block: Block) =>
    intercepts.map((b, k) =>
      Affine.variable({ kind: "input", block, ...(outputs > 1 && { output: k }) })
        .plus(b, intercept ? onBlock(intercept, block) : 0)
        .plus(offset ? onBlock(offset, block) : 0),
    );
  const w = columns > 0 ? Affine.variable({ kind: "input", block: { side: "weight", size: columns } }) : undefined;
  const cost = w ? regularizer.epigraph(form, w) : Affine.of(0);
  const reach = noise && w && form.upperBound(noise.norm.epigraph(form, w)).times(noise.size);

  const losses = link
    ? form.deferred(p.length, (block) => {
        const z = argumentsOn(block);
        if (!reach) return link.epigraph(form, z);
        return form.max(...[-1, 1].map((side) => link.epigraph(form, [z[0].plus(reach, side)])));
      })
    : argumentsOn({ side: "loss", size: p.length })[0].plus(reach ?? 0);
  const total = cost.plus(risk.epigraph(form, losses, p));

  // Closing the form may replace an inequality, but keeps its place.
  const placeOf = (row?: Affine) => (row ? form.inequalities.push(row) - 1 : -1);
  const places = problem.constraints
    .map((constraint) => constraint.epigraph(form, w, argumentsOn))
    .map(({ upper, lower }) => [placeOf(upper), placeOf(lower)]);
  const program = toProgram(form, total);
  const bounds = places.map(([upper, lower]) => ({
    upper: program.inequalities[upper],
    lower: program.inequalities[lower],
  }));
  return { program, intercepts, bounds };
}
