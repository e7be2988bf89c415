/** The dual on a working set, as kernel-pairs.ts takes it. */
@unmanaged
export class PairProblem {
  /** Q and the gradient, in single precision. */
  matrix!: usize;
  /** The entries from one of its rows to the next. */
  stride!: i32;
  gradient!: usize;
  /** Room for three more vectors of singles. */
  curvature!: usize;
  riseMask!: usize;
  fallMask!: usize;
  /** u and its bounds, in double precision. */
  values!: usize;
  lows!: usize;
  highs!: usize;
  /** How far each bound is widened inside an entropy's logarithm. */
  softness!: usize;
}
