/** The model slopes·d + ‖Aᵀd‖²/2 + lasso·‖w + d‖₁ + ridge·‖w + d‖²/2, as `sweepPrimal` takes it. */
@unmanaged
export class PrimalSweep {
  /** The sparse A, which has a row for each weight, and room for an integer for each. */
  starts!: usize;
  indices!: usize;
  values!: usize;
  order!: usize;
  /** For each weight: its slope, its curvature, its entry of the Hessian with the intercept, and the sign that it must have. */
  slopes!: usize;
  diagonal!: usize;
  links!: usize;
  signs!: usize;
  /** Aᵀd and w + d. */
  image!: usize;
  target!: usize;
  /** The intercept's change, which follows at its best value, and the reciprocal of its curvature. */
  intercept!: usize;
  lasso!: f64;
  ridge!: f64;
}
