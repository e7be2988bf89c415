import * as v from "valibot";
import { largest, scaled, smallest, sum } from "../../linalg/arrays.js";
import { isList } from "../../linalg/rows.js";
import { isPositiveDefinite } from "../../linalg/symmetric.js";
import { type Context, defineSet, finite, listOf, nested, nonnegative } from "../entry.js";
import { Affine } from "../form/affine.js";
import { onKeptRows } from "../probabilities.js";
import { smoothOverShift } from "../smooth/combinators.js";
import { smoothPolyhedralBall } from "../smooth/polyhedral-ball.js";
import type { ConstraintSpec, NormSpec } from "../spec.js";
import type { Norm, UncertaintySet } from "../types.js";
import { buildConstraints, constrained, constraints } from "./constrained.js";
import { supportAround } from "./neighbourhood.js";
import type { DirectSupport } from "./supports.js";
import { anyDistribution, box, totalVariation, withinDivergence } from "./supports.js";

/** A full scale costs m³ for each step of the solver. */
const MATRIX_LIMIT = 600;

const isMatrix = (scale: number | number[] | number[][]): scale is number[][] => isList(scale) && isList(scale[0]);

function checkedMatrix(scale: number[][], context: Context): Float64Array[] {
  const { kept } = context.sample;
  if (scale.length > MATRIX_LIMIT)
    context.refuse("scale", `is a full matrix, which is limited to ${MATRIX_LIMIT} rows; give a diagonal as one list`);
  if (scale.some((row) => row.length !== scale.length)) context.refuse("scale", "must be a square matrix");
  const rows = scale.map((row) => onKeptRows(row, "scale", context));
  const matrix = rows.length === kept.length ? rows : Array.from(kept, (i) => rows[i]);
  if (!isPositiveDefinite(matrix))
    context.refuse("scale", "is not positive definite; give a matrix A with xᵀAx > 0 for every x ≠ 0");
  return matrix;
}

/** Beyond these powers, or with a scale this far below the mean, the search for the worst distribution loses its digits. */
const [LEAST_POWER, MOST_POWER, LEAST_SCALE] = [1.2, 5, 1e-3];

/** For a diagonal scale. The ball of a power norm is a divergence's, in which each row has a φ of its own. */
function directSupport(norm: Norm, scales: Float64Array): DirectSupport | undefined {
  const { power = 0 } = norm;
  const [rows, least, mean] = [scales.length, smallest(scales), sum(scales) / scales.length];
  // No two distributions lie further apart than 2.
  if (power >= 1 && least >= 2) return anyDistribution;
  if (power === Infinity || mean === 0) return box(scales);
  if (power === 1 && least === largest(scales)) return totalVariation(least);
  const ball = smoothPolyhedralBall(norm, scales);
  if (ball) return { smoothed: smoothOverShift(ball, 1) };
  if (power < LEAST_POWER || power > MOST_POWER || least < LEAST_SCALE * mean) return undefined;
  const unit = mean / rows ** (1 / power);
  const distance = { scales: scaled(scales, 1 / mean), unit, power };
  const largestArgument = (mean / (unit * least)) ** (power - 1) * (mean / least);
  return withinDivergence(() => ({
    family: 4,
    radius: (unit * rows) / power,
    largestArgument,
    leastArgument: -30,
    distance,
  }));
}

/** The π = p + Aζ with ‖ζ‖ ≤ 1, where A is a number, a diagonal or a positive definite matrix. A 0 holds a row's p. */
export const distance = defineSet({
  type: "distance",
  fields: {
    norm: nested,
    scale: v.lazy((scale) =>
      !isList(scale) ? nonnegative : isList(scale[0]) ? listOf(listOf(finite)) : listOf(nonnegative),
    ),
    constraints,
  },
  build: (
    norm: NormSpec,
    scale: number | ArrayLike<number> | readonly ArrayLike<number>[],
    list?: readonly ConstraintSpec[],
  ) => ({ norm, scale, ...buildConstraints(list) }),
  make({ scale, ...fields }, context) {
    const rows = context.sample.p.length;
    const norm = context.norm(fields.norm, "norm", rows);
    const dual = norm.dual();
    const matrix = isMatrix(scale) ? checkedMatrix(scale, context) : undefined;
    if (dual.opaque)
      context.refuse("norm", "must be a norm of the catalogue; a custom norm cannot measure this distance");
    const diagonal = matrix
      ? Float64Array.from(matrix, (row, i) => row[i])
      : typeof scale === "number"
        ? scale
        : onKeptRows(scale as number[], "scale", context);
    // The norm sees entries near 1 in size.
    const size = typeof diagonal === "number" ? diagonal : sum(diagonal) / diagonal.length;

    const scales = typeof diagonal === "number" ? new Float64Array(rows).fill(diagonal) : diagonal;
    const direct = matrix ? undefined : directSupport(norm, scales);

    const set: UncertaintySet = {
      ...direct,
      polyhedral: dual.polyhedral,
      // Any other norm counts the rows, so merging two would change the set.
      distributional: norm.power === 1 && typeof diagonal === "number",
      support(form, z, p) {
        const zeros = z.times(0);
        if (!matrix) {
          const u = form.variable(z.block);
          if (size === 0) return supportAround(form, z, p, u, Affine.of(0));
          const image = u.times(diagonal).times(1 / size);
          return supportAround(form, z, p, u, dual.epigraph(form, image).times(size));
        }
        // A full matrix ties each element to all others, so every entry of u is a shared scalar.
        const entries = matrix.map(() => form.variable());
        const units = matrix.map((row, i) => row.map((_, j) => +(i === j)));
        const u = zeros.plus(Affine.combination(entries, units));
        const image = zeros.plus(Affine.combination(entries, matrix), 1 / size);
        return supportAround(form, z, p, u, dual.epigraph(form, image).times(size));
      },
    };
    return constrained(set, fields.constraints, context);
  },
});
