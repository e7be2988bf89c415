// Safe screening: the products of a matrix's rows with a vector that changes little, worked out only where they may be large.
import { add, madd, mul, splat } from "./lanes";
import { at, multiplyListed } from "./rows";
import { indexAt } from "./sparse";
import { copy, dot, sumOfMagnitudes } from "./vectors";

@unmanaged
export class Screen {
  /** As in rows.ts. */
  matrix!: usize;
  /** For each row: about its product with the last vector, a bound on that one's error, and its `l2` and `l1` norms. */
  products!: usize;
  errors!: usize;
  lengths!: usize;
  sums!: usize;
  /** Room for an integer for each row. */
  list!: usize;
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
  const list = screen.list;
  let count: usize = 0;
  for (let i: usize = 0; i < <usize>rows; i += 2) {
    const place = i << 3;
    const product = mul(splat(share), v128.load(products + place));
    const hoelderBound = f64x2.pmin(
      mul(splat(length), v128.load(screen.lengths + place)),
      mul(splat(largest), v128.load(screen.sums + place)),
    );
    const error = madd(hoelderBound, splat(abs(share)), v128.load(errors + place));
    // A bound that is not a number fails the test too.
    let isSafe = f64x2.lt(add(f64x2.abs(product), error), splat(floor));
    if (wanted) isSafe = v128.and(isSafe, f64x2.eq(v128.load(wanted + place), splat(0)));
    v128.store(products + place, product);
    v128.store(errors + place, v128.and(error, isSafe));
    const unsafe = ~i64x2.bitmask(isSafe);
    store<u32>(list + (count << 2), i);
    count += unsafe & 1;
    store<u32>(list + (count << 2), i + 1);
    count += (unsafe >> 1) & <i32>(i + 1 < <usize>rows);
  }
  multiplyListed(out, screen.matrix, list, <i32>count, v);
  for (let k: usize = 0; k < count; k++) store<f64>(products + (indexAt(list, k) << 3), at(out, k));
  copy(out, products, rows);
}
