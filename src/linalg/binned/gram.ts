// The Gram matrix of binned columns, block by block: Tₐᵀ·(Hₐᵀ·diag(weights)·H_b)·T_b. The middle factor is a histogram,
// so the work for each row does not grow with the knots, as in mgcv's bam.
import { DenseMatrix } from "../dense.js";
import { type Steps, WORK_PER_STEP } from "../steps.js";
import type { SymmetricMatrix } from "../symmetric.js";
import type { Address } from "../workspace.js";
import type { BinnedMatrix } from "./matrix.js";

/** By their loads and stores, a histogram's update and a multiplication by a basis cost about this many of a dense tile. */
const UPDATE_COST = 6;
const BASIS_COST = 2;

/** In the multiplications of dense tiles. */
export function histogramWork({ plain, terms, cols }: BinnedMatrix, count: number): number {
  let [corners, nodes, basis] = [plain.entries / plain.rows, plain.cols, 0];
  for (const term of terms) {
    corners += term.corners;
    nodes += term.nodes;
    basis += term.nodes * term.cols;
  }
  return (UPDATE_COST * count * corners ** 2 + BASIS_COST * basis * (nodes + cols)) / 2;
}

/** `list` holds the rows whose weight is not 0. */
export function* addGramByHistograms(
  { workspace, plain, terms, starts }: BinnedMatrix,
  weights: Address,
  list: Int32Array,
  out: SymmetricMatrix,
): Steps {
  const { simd } = workspace;
  yield* plain.addColumnGram(weights, out);
  const [rows, layout] = [workspace.storeIntegers(list), workspace.storeIntegers(plain.layout())];
  let work = 0;
  for (const [a, term] of terms.entries()) {
    const { top } = workspace;
    const transposed = transpose(term.basis);
    for (let b = -1; b <= a; b++) {
      const { top } = workspace;
      const other = terms[b];
      const table = DenseMatrix.zeros(workspace, other?.basis.rows ?? plain.cols + 1, term.basis.rows);
      simd.addCrossHistogram(
        table.address,
        table.stride,
        other?.address ?? 0,
        layout,
        term.address,
        weights,
        rows,
        list.length,
      );
      const sums = workspace.allocate(8 * table.rows);
      for (let j = 0; j < term.cols; j++) {
        const target = out.at(starts[a] + j, other ? starts[b] : 0);
        table.multiply(transposed.row(j), sums, 0, other?.nodes ?? plain.cols);
        if (other) other.basis.addTransposed(sums, target, 0, other.nodes);
        else simd.combine(target, 1, target, 1, sums, plain.cols);
      }
      workspace.top = top;
      work += UPDATE_COST * 16 * list.length + table.entries * term.cols;
    }
    workspace.top = top;
    if (work < WORK_PER_STEP) continue;
    work = 0;
    yield;
  }

  function transpose(basis: DenseMatrix): DenseMatrix {
    const result = DenseMatrix.zeros(workspace, basis.cols, basis.rows);
    const { f64 } = workspace;
    for (let node = 0; node < basis.rows; node++)
      for (let j = 0; j < basis.cols; j++) f64[result.row(j) / 8 + node] = f64[basis.row(node) / 8 + j];
    return result;
  }
}
