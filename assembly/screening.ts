// Safe screening: the products of a matrix's rows with a vector that changes little, worked out only where they may be large.
import { at, rowDot } from "./rows";
import { indexAt } from "./sparse";
import { dot, sumOfMagnitudes } from "./vectors";

@unmanaged
export class Screen {
  /** As in rows.ts. */
  matrix!: usize;
  /** For each row: about its product with the last vector, a bound on that one's error, and its `l2` and `l1` norms. */
  products!: usize;
  errors!: usize;
  lengths!: usize;
  sums!: usize;
}

export function rowNorms(lengths: usize, sums: usize, matrix: usize, rows: i32): void {
  const starts = indexAt(matrix, 0);
  for (let i: usize = 0; i < <usize>rows; i++) {
    const from = starts ? indexAt(starts, i) : i * indexAt(matrix, 1);
    const count = <i32>(starts ? indexAt(starts, i + 1) - from : indexAt(matrix, 1));
    const row = indexAt(matrix, 2) + (from << 3);
    store<f64>(lengths + (i << 3), sqrt(dot(row, row, count)));
    store<f64>(sums + (i << 3), sumOfMagnitudes(row, count));
  }
}

/** v is `share` times the last vector, plus a change with the given `l2` and maximum norms. `wanted` may be 0. */
export function screenRows(
  out: usize,
  screen: Screen,
  rows: i32,
  v: usize,
  wanted: usize,
  share: f64,
  length: f64,
  largest: f64,
  floor: f64,
): void {
  const products = screen.products;
  const errors = screen.errors;
  for (let i: usize = 0; i < <usize>rows; i++) {
    let product = share * at(products, i);
    const first = length * at(screen.lengths, i);
    const second = largest * at(screen.sums, i);
    let error = abs(share) * at(errors, i) + f64x2.extract_lane(f64x2.pmin(f64x2.splat(first), f64x2.splat(second)), 0);
    // A bound that is not a number fails the test too.
    if (!(abs(product) + error < floor) || (wanted && at(wanted, i) != 0)) {
      product = rowDot(screen.matrix, i, v);
      error = 0;
    }
    store<f64>(products + (i << 3), product);
    store<f64>(errors + (i << 3), error);
    store<f64>(out + (i << 3), product);
  }
}
