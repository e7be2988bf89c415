import type { Program } from "../../catalogue/form/program.js";
import { DenseMatrix } from "../../linalg/dense.js";
import type { Steps } from "../../linalg/steps.js";
import type { Workspace } from "../../linalg/workspace.js";
import { type DualBound, dualBound, primalBound } from "./bounds.js";
import { Embedding } from "./embedding.js";
import { iterate } from "./iterate.js";

export interface Minimum {
  /** The cost at a feasible point: −∞ if the program is unbounded, and +∞ if none was found. */
  readonly value: number;
  readonly bound?: DualBound;
}

/** The relative accuracy of an inner solve. */
export const INNER_ACCURACY = 1e-11;

/**
 * Minimises a program that holds no w and no oracle, with `rows` elements on its loss side. Its inputs are zero. The
 * accuracy is relative to the value's magnitude plus `scale`.
 */
export function* minimiseProgram(workspace: Workspace, program: Program, rows: number, scale: number): Steps<Minimum> {
  const { top } = workspace;
  const embedding = new Embedding(
    program,
    { workspace, matrix: new DenseMatrix(workspace, rows, 0), spreads: new Float64Array(0) },
    { side: "columns", lossUnit: 1 },
  );
  let value = Infinity;
  let bound: DualBound | undefined;
  const ending = yield* iterate(embedding, "any", function* () {
    const size = Math.abs(embedding.costEstimate) + scale;
    if (embedding.gapEstimate > 1e3 * INNER_ACCURACY * size) return "advance";
    const upper = yield* primalBound(embedding);
    const lower = yield* dualBound(embedding, size);
    value = Math.min(value, upper ?? Infinity);
    if (lower && !(bound && bound.value > lower.value)) bound = lower;
    if (bound && value - bound.value <= INNER_ACCURACY * size) return "stop";
    return (upper === undefined || !lower) && embedding.gapEstimate < INNER_ACCURACY * size ? "centre" : "advance";
  });
  workspace.top = top;
  return ending === "ray" ? { value: -Infinity } : { value, bound };
}
