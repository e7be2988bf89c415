// Which features a kernel problem needs, and whether they fit in memory.

import { InputError } from "../../errors.js";
import { largest } from "../../linalg/arrays.js";
import { factorKernel } from "../../linalg/kernel/factor.js";
import type { KernelMatrix } from "../../linalg/kernel/kernel-matrix.js";
import { basisSize } from "../../linalg/kernel/leading.js";
import type { Steps } from "../../linalg/steps.js";
import { MEMORY_LIMIT } from "../../linalg/workspace.js";
import { normsOf } from "../../problem/problem.js";
import { FEW_FEATURES, workOnFeatures } from "../plan.js";
import { coefficientFeatures, type Features, factorFeatures, leadingFeatures } from "./features.js";
import type { Setup } from "./setup.js";

export interface Route {
  /** The most features that there can be. */
  readonly columns: number;
  readonly bytes: number;
  /** Equal for two routes of one kernel only if they give the same features. */
  readonly key: string;
  make(kernel: KernelMatrix): Steps<Features>;
}

/** The features, the square matrices of the eigensolver or of the solve, and the solve's vectors. */
const bytesFor = (rows: number, columns: number) => 8 * rows * columns + 36 * columns ** 2 + 1000 * rows;

export const hasEuclideanNorms = ({ compiled }: Setup) => normsOf(compiled.objective).every(({ power }) => power === 2);

export function routeOf(setup: Setup, y: Float64Array): Route {
  const { strategy, rank, landmarks, length, dimension = Infinity } = setup;
  const rows = y.length;
  if (strategy === "coefficients")
    return {
      key: "rows",
      columns: rows,
      bytes: bytesFor(rows, rows),
      make: (kernel) => coefficientFeatures(kernel, y),
    };

  const columns = Math.min(rows, landmarks ?? rows, dimension);
  if (rank !== undefined && landmarks === undefined && 2 * basisSize(rank) <= columns) {
    const bytes = bytesFor(rows, rank) + 24 * rows * basisSize(rank) + 48 * basisSize(rank) ** 2;
    const room = (kernel: KernelMatrix) => Math.min(setup.cacheBytes, kernel.workspace.room - bytes);
    return {
      key: "leading",
      columns: rank,
      bytes,
      make: (kernel) => leadingFeatures(kernel, rows, rank, room(kernel)),
    };
  }
  // An l2 norm is the same along any axes, so it needs eigenvectors only to drop some.
  const axes = hasEuclideanNorms(setup) && length >= columns ? undefined : length;
  return {
    key: `factor ${columns} ${axes}`,
    columns,
    bytes: bytesFor(rows, columns),
    make: (kernel) => factorFeatures(kernel, columns, axes),
  };
}

/**
 * The methods on coefficients are slow on a matrix of low numerical rank, where features are cheap. So each time one has spent what a
 * solve on twice as many features would cost, this tries whether that many exhaust the kernel, and then gives their route.
 */
export function takeover(
  kernel: KernelMatrix,
  setup: Setup,
  y: Float64Array,
  kernelBytes: number,
): (work: number) => Steps<Route | undefined> {
  const { workspace } = kernel;

  const whole = routeOf(setup, y);
  let columns = Math.min(whole.columns, FEW_FEATURES);
  let found: Route | undefined;
  function* exhausts(rows: number): Steps<boolean> {
    const { residuals } = yield* workspace.scopedSteps(factorKernel(kernel, columns, rows));
    return largest(residuals) === 0;
  }
  return function* (work) {
    for (; !found && work >= workOnFeatures(y.length, columns); columns = Math.min(whole.columns, 2 * columns)) {
      const route = routeOf({ ...setup, dimension: columns }, y);
      if (route.bytes > (columns === whole.columns ? MEMORY_LIMIT - kernelBytes : workspace.room)) break;
      // A few rows are enough to show that the rank is higher.
      if (columns === whole.columns || ((yield* exhausts(2 * columns)) && (yield* exhausts(y.length)))) found = route;
    }
    return found;
  };
}

/** Throws if the route needs more memory than is left beside the `used` bytes. */
export function checkMemory({ bytes }: Route, { strategy, rank, landmarks }: Setup, rows: number, used: number): void {
  if (used + bytes <= MEMORY_LIMIT) return;
  const fitting = [2000, 1000, 500, 200, 100, 50].find((count) => used + bytesFor(rows, count) <= MEMORY_LIMIT);
  const subject = landmarks
    ? `${landmarks} landmarks`
    : rank
      ? `rank ${rank}`
      : `the strategy "${strategy ?? "representer"}"`;
  const change = strategy === "coefficients" ? 'use the strategy "representer" and ' : "";
  throw new InputError(
    (option) =>
      `${subject} on ${rows} rows would need about ${((used + bytes) / 2 ** 30).toFixed(1)} GiB with this risk and norm, ` +
      "and a solve is limited to 4 GiB; " +
      (fitting ? `${change}set ${option("landmarks", fitting)} to approximate the kernel, or ` : "") +
      "use one l2 term with no constraints and no joint classes, which needs only the cache",
    { code: "limit" },
  );
}
