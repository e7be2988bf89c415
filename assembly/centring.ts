/** The right-hand side `out` of a step that aims each row's s·z at target·weights. */
@unmanaged
export class Centring {
  out!: usize;
  s!: usize;
  z!: usize;
  /** The predictor's step, whose second-order term is taken off `correction` times. */
  ds!: usize;
  dz!: usize;
  weights!: usize;
  target!: f64;
  correction!: f64;
}
