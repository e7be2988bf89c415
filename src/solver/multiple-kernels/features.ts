// Solves a problem with several kernels as the linear problem on all their features, with a group for each kernel.

import { InputError } from "../../errors.js";
import { range, scatter, sum } from "../../linalg/arrays.js";
import { Block } from "../../linalg/kernel/products.js";
import type { Steps } from "../../linalg/steps.js";
import { MEMORY_LIMIT } from "../../linalg/workspace.js";
import { type Features, factorFeatures } from "../kernel/features.js";
import { optimiseOnFeatures } from "../reductions/kernel-features.js";
import type { TraceEntry } from "../trace.js";
import { groupedProblem } from "./grouped-problem.js";
import type { KernelsSearch } from "./run.js";
import type { KernelsSetup } from "./setup.js";

/** The most features that each kernel can have. */
export const widthsOf = ({ parts }: KernelsSetup, rows: number) =>
  parts.map(({ landmarks = rows, dimension = rows }) => Math.min(rows, landmarks, dimension));

/** The features with a working copy, the factored side of the solve, and its vectors. */
function bytesFor(setup: KernelsSetup, rows: number): number {
  const { outputs } = setup.compiled.loss;
  const columns = sum(widthsOf(setup, rows));
  const side = outputs > 1 ? outputs * columns : Math.min(columns, 1.5 * rows);
  return 12 * rows * columns + 24 * side ** 2 + 1000 * (rows + columns);
}

export const fitsInMemory = (setup: KernelsSetup, rows: number) => bytesFor(setup, rows) <= 0.75 * MEMORY_LIMIT;

export function checkMemory(setup: KernelsSetup, rows: number): void {
  if (fitsInMemory(setup, rows)) return;
  throw new InputError(
    (option) =>
      `${setup.parts.length} kernels on ${rows} rows would need about ${(bytesFor(setup, rows) / 2 ** 30).toFixed(1)} GiB ` +
      `with this risk and loss, and are limited to 3 GiB; set ${option("landmarks", 200)} to approximate them, or use ` +
      "hinge, cvar or logistic with one term, which needs only the cache",
    { code: "limit" },
  );
}

export function* solveOnAllFeatures(
  { context, setup, kernels, certificate, plan }: KernelsSearch,
  trace: TraceEntry[],
  onMade: (features: readonly Features[]) => void,
): Steps {
  const { workspace } = context;
  const rows = context.sample.p.length;
  context.forget(1);
  const limits = widthsOf(setup, rows);
  const room = Block.zeros(workspace, rows, sum(limits));
  const freeFeatures = workspace.mark();
  const [made, widths]: [Features[], number[]] = [[], []];
  for (const [j, kernel] of kernels.entries()) {
    const features = yield* factorFeatures(kernel, limits[j], setup.parts[j].rank);
    const { matrix } = features;
    room.someColumns(sum(widths), matrix.cols).assign(workspace, matrix);
    made.push(features);
    widths.push(matrix.cols);
    freeFeatures();
  }
  onMade(made);

  const { problem, lengthsOf, partOf, interceptOf } = groupedProblem(
    certificate.problem,
    room.someColumns(0, sum(widths)),
    widths,
  );
  const linear = certificate.onFeatures(problem, (point) => {
    const coefficients = new Float64Array(problem.outputs * made.length * rows);
    for (let k = 0; k < problem.outputs; k++)
      for (const [j, { expand }] of made.entries()) {
        const own = expand(partOf(point.w, j, k));
        coefficients.set(scatter(own.coefficients, own.rows, rows), (k * made.length + j) * rows);
      }
    return { rows: range(0, rows), coefficients, b: interceptOf(point), lengths: lengthsOf(point.w) };
  });
  yield* optimiseOnFeatures(certificate, linear, plan, trace);
}
