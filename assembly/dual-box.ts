/** A λ whose entries must lie from (low − target)·p to (high − target)·p. Rows with a negative sign form its second part. */
@unmanaged
export class DualBox {
  dual!: usize;
  p!: usize;
  /** Either may be 0, for none. */
  signs!: usize;
  targets!: usize;
  /** Gets each part's new sum, the room that each had, and Σ|λ|. */
  out!: usize;
  low!: f64;
  high!: f64;
}
