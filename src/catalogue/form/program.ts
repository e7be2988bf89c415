import { Affine, type Coefficient } from "./affine.js";
import type { Cone, Form, OracleUse } from "./form.js";

/** Minimise cost + Σ weight·base², with every inequality ≥ 0 and every cone satisfied. */
export interface Program {
  readonly cost: Affine;
  readonly quadratics: readonly { readonly base: Affine; readonly weight: Coefficient }[];
  readonly inequalities: readonly Affine[];
  readonly cones: readonly Cone[];
  readonly oracles: readonly OracleUse[];
}

/** Closes a form. A square that only the cost uses stays a quadratic; one inside a constraint becomes a cone. */
export function toProgram(form: Form, total: Affine): Program {
  const cost = form.expand(total);
  const constrained = [
    ...form.oracles.map((use) => use.argument),
    ...form.inequalities,
    ...form.cones.flatMap((cone) => cone.rows),
    ...form.squares.map((square) => square.base),
  ];
  const linearTerms = new Map(cost.terms);
  const quadratics = [];
  for (const { bound, base, positivePart } of form.squares) {
    const weight = linearTerms.get(bound);
    if (weight === undefined || constrained.some((row) => row.terms.has(bound))) {
      form.cone(1 / 2, Affine.variable(bound), 1, positivePart ? form.max(base) : form.abs(base));
    } else {
      linearTerms.delete(bound);
      quadratics.push({ base: positivePart ? form.max(base) : base, weight });
    }
  }
  const { inequalities, cones, oracles } = form;
  return { cost: new Affine(linearTerms, cost.constant), quadratics, inequalities, cones, oracles };
}
