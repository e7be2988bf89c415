// K ≈ F·Fᵀ by randomly pivoted Cholesky, many pivots at a time (Epperly, Tropp and Webber's rejection sampling).
import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { mersenne } from "pure-rand/generator/mersenne";
import { gather, largest, range, sum } from "../arrays.js";
import type { Steps } from "../steps.js";
import type { Workspace } from "../workspace.js";
import type { KernelMatrix } from "./kernel-matrix.js";
import { addProduct, Block } from "./products.js";

export interface Factor {
  /** F, with one column for each pivot. Its rows at the pivots form a lower triangle L, and row i is L⁻¹k(pivots, x_i). */
  readonly rows: Block;
  readonly pivots: Int32Array;
  /** The diagonal of K − F·Fᵀ, with what is only rounding set to 0. */
  readonly residuals: Float64Array;
}

/** The rows that are proposed at a time. */
const PROPOSALS = 96;
/** A residual below this share of its diagonal entry is rounding. */
const ROUNDING = 3e-14;
/** A pivot below this share of the largest residual would magnify rounding. */
const LEAST_PIVOT = 0.01;
/** The rows of F that are finished at a time, while they are in cache. */
const SLICE = 2048;

/** The same numbers from 0 to 1 each time, so that results repeat. */
export function randomSource(): () => number {
  const generator = mersenne(1);
  return () => uniformFloat64(generator);
}

/** Stops at `limit` pivots, or when nothing is left of K, or of its first `rows` rows. F is the last thing allocated. */
export function* factorKernel(kernel: KernelMatrix, limit: number, rows?: number): Steps<Factor> {
  const { workspace } = kernel;
  const diagonal = kernel.diagonal().subarray(0, rows);
  const all = range(0, diagonal.length);
  const factor = Block.zeros(workspace, all.length, limit);
  const residuals = diagonal.slice();
  const pivots: number[] = [];
  const random = randomSource();
  while (pivots.length < limit && largest(residuals) > 0) {
    const { top } = workspace;
    const known = factor.someColumns(0, pivots.length);
    const proposed = propose(residuals, Math.min(PROPOSALS, 2 * (limit - pivots.length)), random);
    const knownParts = pickRows(workspace, known, proposed);
    const schur = Block.zeros(workspace, proposed.length, proposed.length);
    yield* kernel.addBlock(proposed, proposed, schur);
    yield* addProduct(workspace, schur, knownParts, knownParts.transposed(), -1);
    const least = LEAST_PIVOT * residuals[proposed[0]];
    const thresholds = gather(residuals, proposed).map((residual, k) =>
      Math.max(least, ROUNDING * diagonal[proposed[k]], k && residual * random()),
    );
    const { chosen, lower } = accept(workspace, schur, thresholds, limit - pivots.length);
    const added = chosen.map((k) => proposed[k]);

    const addedParts = pickRows(workspace, knownParts, chosen).transposed();
    const left = workspace.store(residuals);
    for (let from = 0; from < all.length && added.length > 0; from += SLICE) {
      const slice = all.subarray(from, from + SLICE);
      const fresh = factor.someRows(from, slice.length).someColumns(pivots.length, added.length);
      yield* kernel.addBlock(slice, added, fresh);
      yield* addProduct(workspace, fresh, known.someRows(from, slice.length), addedParts, -1);
      substitute(workspace, fresh, lower, left + 8 * from);
      yield;
    }
    for (const [j, i] of added.entries()) workspace.simd.copy(factor.at(i, pivots.length), lower.at(j), added.length);
    residuals.set(workspace.view(left, all.length));
    for (const i of [proposed[0], ...added]) residuals[i] = 0;
    for (let i = 0; i < all.length; i++) if (residuals[i] <= ROUNDING * diagonal[i]) residuals[i] = 0;
    pivots.push(...added);
    workspace.top = top;
  }
  return { rows: factor.someColumns(0, pivots.length), pivots: Int32Array.from(pivots), residuals };
}

/** The row with the largest residual, and then distinct rows drawn in proportion to theirs. */
function propose(residuals: Float64Array, count: number, random: () => number): Int32Array {
  const total = sum(residuals);
  const draws = Float64Array.from({ length: count - 1 }, () => total * random()).sort();
  const rows = new Set([residuals.indexOf(largest(residuals))]);
  for (let i = 0, k = 0, reached = 0; i < residuals.length; i++)
    for (reached += residuals[i]; draws[k] < reached; k++) rows.add(i);
  return Int32Array.from(rows);
}

/** Factors the proposals one by one, and skips each whose residual has fallen to its threshold. */
function accept(workspace: Workspace, schur: Block, thresholds: Float64Array, room: number) {
  const lower = Block.zeros(workspace, schur.rows, schur.rows);
  const { f64, simd } = workspace;
  const chosen: number[] = [];
  for (let k = 0; k < schur.rows && chosen.length < room; k++) {
    const row = lower.at(chosen.length);
    for (const [j, other] of chosen.entries())
      f64[row / 8 + j] = (f64[schur.at(k, other) / 8] - simd.dot(row, lower.at(j), j)) / f64[lower.at(j, j) / 8];
    const residual = f64[schur.at(k, k) / 8] - simd.dot(row, row, chosen.length);
    if (!(residual > thresholds[k])) continue;
    f64[row / 8 + chosen.length] = Math.sqrt(residual);
    chosen.push(k);
  }
  return { chosen: Int32Array.from(chosen), lower };
}

function substitute({ simd }: Workspace, rows: Block, lower: Block, residuals: number): void {
  for (let i = 0; i < rows.rows; i += 16) {
    const count = Math.min(16, rows.rows - i);
    simd.substituteRows(
      rows.at(i),
      8 * rows.stride,
      count,
      lower.address,
      8 * lower.stride,
      rows.cols,
      residuals + 8 * i,
    );
  }
}

/** A copy of some rows. */
function pickRows(workspace: Workspace, matrix: Block, rows: Int32Array): Block {
  const picked = Block.zeros(workspace, rows.length, matrix.cols);
  for (const [k, i] of rows.entries()) workspace.simd.copy(picked.at(k), matrix.at(i), matrix.cols);
  return picked;
}
