import { Affine } from "../catalogue/form/affine.js";
import { Form } from "../catalogue/form/form.js";
import { type Program, toProgram } from "../catalogue/form/program.js";
import type { Goal } from "../catalogue/goal.js";

export interface Formulation {
  readonly program: Program;
  /** b, which is the constant 0 without an intercept. */
  readonly intercept: Affine;
}

/** The whole problem as one program. The loss side's input is M·w, and the weight side's is w. */
export function formulate(goal: Goal, y: Float64Array, p: Float64Array, columns: number): Formulation {
  const form = new Form();
  const intercept = goal.intercept ? form.variable() : Affine.of(0);
  let losses = Affine.variable({ kind: "input", block: { side: "loss", size: y.length } }).plus(intercept, y);
  let cost = Affine.of(0);
  if (columns > 0) {
    const w = Affine.variable({ kind: "input", block: { side: "weight", size: columns } });
    if (goal.signs) requireSigns(form, w, goal.signs);
    if (goal.noise) losses = losses.plus(form.upperBound(goal.noise.norm.epigraph(form, w)), goal.noise.size);
    for (const term of goal.terms) cost = cost.plus(term.epigraph(form, w));
  }
  return { program: toProgram(form, cost.plus(goal.risk.epigraph(form, losses, p))), intercept };
}

function requireSigns(form: Form, w: Affine, signs: Float64Array): void {
  // A column without a sign gets the row 1 ≥ 0.
  const free = signs.map((sign) => +(sign === 0));
  form.require(w.times(signs).plus(free));
  if (!free.includes(1)) form.declareAbs(w, w.times(signs));
}
