import type { Program } from "../catalogue/form/program.js";
import { DenseMatrix } from "../linalg/dense.js";
import type { Steps } from "../linalg/steps.js";
import type { Workspace } from "../linalg/workspace.js";
import type { DualBound } from "./checks.js";
import { dualBound } from "./checks.js";
import { Embedding } from "./embedding.js";
import type { Request } from "./iterate.js";
import { iterate } from "./iterate.js";
import { Operator } from "./operator.js";
import { primalBound, primalEstimate, projectDual } from "./projections.js";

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
export const minimiseProgram = (workspace: Workspace, program: Program, rows: number, scale: number): Steps<Minimum> =>
  workspace.scopedSteps(minimise(workspace, program, rows, scale));

function* minimise(workspace: Workspace, program: Program, rows: number, scale: number): Steps<Minimum> {
  const inputs = { workspace, matrix: new DenseMatrix(workspace, rows, 0), columnNorms: new Float64Array(0) };
  const embedding = new Embedding(new Operator(program, inputs), { side: "columns", lossUnit: 1 });
  let value = Infinity;
  let bound: DualBound | undefined;
  function* inspect(): Steps<Request> {
    const size = Math.abs(embedding.costEstimate) + scale;
    if (embedding.gapEstimate > 1e3 * INNER_ACCURACY * size) return "advance";
    const upper = yield* primalBound(embedding);
    const lower = dualBound(embedding.operator, yield* projectDual(embedding, size), primalEstimate(embedding), size);
    value = Math.min(value, upper ?? Infinity);
    if (lower && !(bound && bound.value > lower.value)) bound = lower;
    if (bound && value - bound.value <= INNER_ACCURACY * size) return "stop";
    return (upper === undefined || !lower) && embedding.gapEstimate < INNER_ACCURACY * size ? "centre" : "advance";
  }
  const ending = yield* iterate(embedding, inspect, () => embedding.isRay);
  return ending === "ray" ? { value: -Infinity } : { value, bound };
}
