// Fills the single-precision block of kernel values that kernel-pairs.ts works on.
import { bytes } from "./lanes";
import { indexAt } from "./sparse";

/** out[places[k]] = scale·vector[ids[k]], in single precision. */
export function gatherSingles(out: usize, places: usize, vector: usize, ids: usize, count: i32, scale: f64): void {
  for (let k: usize = 0; k < <usize>count; k++)
    store<f32>(out + (indexAt(places, k) << 2), <f32>(scale * load<f64>(vector + (indexAt(ids, k) << 3))));
}

/** Writes scale·tile into a symmetric matrix of singles, at the given rows and columns and at their mirror image. */
export function placeSingles(
  out: usize,
  stride: i32,
  tile: usize,
  rows: usize,
  count: i32,
  columns: usize,
  lanes: i32,
  scale: f64,
): void {
  for (let i = 0; i < count; i++, tile += 64) {
    const row = indexAt(rows, i);
    for (let lane = 0; lane < lanes; lane++) {
      const column = indexAt(columns, lane);
      const entry = <f32>(scale * load<f64>(tile + bytes(lane)));
      store<f32>(out + ((row * <usize>stride + column) << 2), entry);
      store<f32>(out + ((column * <usize>stride + row) << 2), entry);
    }
  }
}

/** Fills the given rows of a square matrix of singles, in the given columns, from their mirror image. */
export function mirrorSingles(out: usize, stride: i32, rows: usize, count: i32, columns: usize, width: i32): void {
  for (let from = 0; from < width; from += 16)
    for (let i = 0; i < count; i++) {
      const row = indexAt(rows, i);
      for (let k = from; k < min(width, from + 16); k++) {
        const column = indexAt(columns, k);
        store<f32>(out + ((row * <usize>stride + column) << 2), load<f32>(out + ((column * <usize>stride + row) << 2)));
      }
    }
}
