import * as v from "valibot";
import { dot } from "../../linalg/arrays.js";
import { type Context, nested } from "../entry.js";
import { smoothOverShift } from "../smooth/combinators.js";
import type { ConstraintSpec } from "../spec.js";
import type { UncertaintySet } from "../types.js";

/** The search for each multiplier nests inside the next, so each triples the cost of the smooth form. */
const MOST_NESTED = 2;

export const constraints = v.optional(v.array(nested, "a list"), []);

/** What a set's builder adds to its spec. */
export const buildConstraints = (list?: readonly ConstraintSpec[]): { constraints?: readonly ConstraintSpec[] } =>
  list ? { constraints: list } : {};

/** The members with Cπ ≤ 0. Their support function is the minimum over μ ≥ 0 of σ(z − Cᵀμ). */
export function constrained(
  set: UncertaintySet,
  specs: readonly unknown[],
  context: Context,
  holdsP = true,
): UncertaintySet {
  const conditions = specs.map((spec, k) => context.setConstraint(spec, `constraints[${k}]`));
  if (conditions.length === 0) return set;
  const each = conditions.flatMap(({ rows, exact }) => rows.map((row) => ({ row, exact })));
  const smoothed = each.length <= MOST_NESTED ? set.smoothed : undefined;
  const narrowed: UncertaintySet = {
    polyhedral: set.polyhedral,
    distributional: false,
    smoothed: smoothed && each.reduce((inner, condition) => smoothOverShift(inner, 0, condition), smoothed),
    support(form, z, p) {
      let tilted = z;
      for (const { rows, exact } of conditions)
        for (const row of rows) tilted = tilted.minus((exact ? form.variable() : form.nonnegative()).times(row));
      return set.support(form, tilted, p);
    },
  };
  if (!holdsP || each.some(({ row, exact }) => exact || dot(row, context.sample.p) > 0)) context.mayBeEmpty(narrowed);
  return narrowed;
}
