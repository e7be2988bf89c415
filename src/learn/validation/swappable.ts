import { compileGoal } from "../../catalogue/goal.js";
import type { Spec } from "../../catalogue/spec.js";
import { gather, positiveIndices, scaled, sum } from "../../linalg/arrays.js";
import { entryOf, shapeOf } from "../../linalg/rows.js";
import type { Data } from "../../solver/types.js";

/**
 * Whether a row without a multiplier can be swapped for an easier one and leave the optimum where it is. That takes a
 * monotone risk that depends only on the distribution of the losses, and columns that do not depend on the rows.
 */
export function canSwapRows({ data, spec }: { data: Data; spec: Spec }): boolean {
  if ("kernel" in spec && spec.kernel) return false;
  const { rows, cols } = shapeOf(data.x);
  const weights = data.weights ?? new Float64Array(rows).fill(1);
  const kept = positiveIndices(weights);
  const sample = {
    y: gather(data.y, kept),
    p: scaled(gather(weights, kept), 1 / sum(weights)),
    kept,
    inputRows: rows,
    inputColumns: cols,
    column: (j: number) => Float64Array.from(kept, (i) => entryOf(data.x, i, j)),
  };
  const { monotone, distributional } = compileGoal(spec, sample, cols).risk.traits;
  return monotone && distributional;
}
