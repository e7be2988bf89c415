// A polyhedral problem as a linear program: the solver's own forms, written out element by element.

import type { Affine, Coefficient, Variable } from "../catalogue/form/affine.js";
import type { Objective } from "../catalogue/objective.js";
import type { Spec } from "../catalogue/spec.js";
import { describeValue, InputError } from "../errors.js";
import { eachEntry, isNested } from "../linalg/rows.js";
import { formulate } from "../problem/formulate.js";
import type { Data } from "../solver/types.js";
import { linearProblem, refuseBeyond } from "./inputs.js";
import { dualOf, type LinearProgram, lpText, type Row, type Terms } from "./lp-text.js";

const LEGENDS = {
  primal: [
    "risksvm, primal. The score of a row x is w.x - b.",
    "z<i> is the part of the margin or residual of row i that depends on w.",
  ],
  dual: ["risksvm, dual. lambda<i> is the multiplier of row i.", "Each constraint is named after its primal variable."],
};

/** The text and its parts are held in memory, at about 500 bytes an entry. */
const MOST_ENTRIES = 1e6;
const MOST_ROWS = 1e5;

const at = (coefficient: Coefficient, i: number) => (typeof coefficient === "number" ? coefficient : coefficient[i]);

function refuse(place: string, examples: string): never {
  throw new InputError(`spec.${place} is not polyhedral, so there is no linear program; use ${examples}`);
}

function checkPolyhedral({ link, risk, regularizer, noise }: Objective): void {
  if (link && !link.polyhedral) refuse("loss", "a loss such as margin, absoluteError or pinball");
  if (!risk.traits.polyhedral) refuse("risk", "a risk such as hinge or cvar");
  if (!regularizer.polyhedral) refuse("regularizer", "a ball or a penalty, of a norm such as l1 or deltoidal");
  if (noise && !noise.norm.polyhedral) refuse("noise", "a norm such as l1 or linf");
}

function primalOf(data: Data, spec: Spec): LinearProgram {
  const { objective, loss, layout, sample } = linearProblem(data, spec);
  const [{ outputs, factors }, { kept, inputColumns }] = [layout, sample];
  refuseBeyond("one loss for each row", { "spec.loss": loss.riskOfPairs });
  checkPolyhedral(objective);
  const entries = outputs * (isNested(data.x) ? data.x.length * inputColumns : data.x.values.length);
  if (entries > MOST_ENTRIES || kept.length > MOST_ROWS)
    throw new InputError(
      `a program's text is limited to ${MOST_ROWS} rows and ${MOST_ENTRIES} entries of x; give fewer rows`,
    );
  const { program, intercepts } = formulate({ ...objective, ...layout }, outputs * inputColumns);
  if (program.oracles.length > 0)
    throw new InputError(
      "the spec holds gini or pairs, whose linear program has a variable for each pair of rows; use solve",
    );
  if (program.cones.length + program.quadratics.length > 0)
    refuse("constraints", "bounds on risks such as hinge or cvar");

  const ofOutput = (name: string, output = 0) => (outputs > 1 ? `${name}_${output}` : name);

  const names = new Map<Variable, string>(
    intercepts.flatMap(({ terms }, k) => Array.from(terms.keys(), (variable) => [variable, ofOutput("b", k)] as const)),
  );
  const nameOf = (variable: Variable, element: number) => {
    if (variable.kind !== "input" && !names.has(variable)) names.set(variable, `v${names.size}`);
    if (!variable.block) return names.get(variable) as string;
    const place = variable.block.indices?.[element] ?? element;
    const [input, index] = variable.block.side === "loss" ? ["z", kept[place]] : ["w", place];
    if (variable.kind !== "input") return `${names.get(variable)}_${index}`;
    return input === "z" ? ofOutput(`z${index}`, variable.output) : `w${index}`;
  };
  /** One element of an expression. In a scalar expression, a block's variable stands for its weighted sum. */
  const termsOf = ({ terms, block }: Affine, element: number): Terms => {
    const merged = new Map<string, number>();
    for (const [variable, coefficient] of terms) {
      const [from, to] = !block && variable.block ? [0, variable.block.size] : [element, element + 1];
      for (let i = from; i < to && variable.kind !== "probe"; i++)
        merged.set(nameOf(variable, i), (merged.get(nameOf(variable, i)) ?? 0) + at(coefficient, i));
    }
    return [...merged].filter(([, coefficient]) => coefficient !== 0);
  };

  const rows = Array.from({ length: kept.length * outputs }, (_, at): Row => {
    const [i, k] = [Math.floor(at / outputs), at % outputs];
    const terms: Terms = [[ofOutput(`z${kept[i]}`, k), 1]];
    eachEntry(
      data.x,
      kept[i],
      (j, value) => value !== 0 && terms.push([`w${k * inputColumns + j}`, -factors[i] * value]),
    );
    return { name: ofOutput(`lambda${kept[i]}`, k), terms, constant: 0, exact: true };
  });
  for (const [k, inequality] of program.inequalities.entries())
    for (let i = 0; i < (inequality.block?.size ?? 1); i++)
      rows.push({
        name: `r${k}_${i}`,
        terms: termsOf(inequality, i),
        constant: at(inequality.constant, i),
        exact: false,
      });
  const cost = termsOf(program.cost, 0);
  const free = new Set([...rows.flatMap(({ terms }) => terms), ...cost].map(([name]) => name));
  return { sense: "Minimize", cost, constant: at(program.cost.constant, 0), rows, free: [...free] };
}

/** The problem, or its dual, as text in the LP file format. */
export function linearProgram(data: Data, spec: Spec, side: "primal" | "dual" = "primal"): string {
  if (side !== "primal" && side !== "dual")
    throw new InputError(`side is ${describeValue(side)}; give "primal" or "dual"`);
  const primal = primalOf(data, spec);
  return lpText(side === "primal" ? primal : dualOf(primal), LEGENDS[side]);
}
