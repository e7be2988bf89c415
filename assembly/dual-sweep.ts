/** The dual of a quadratic loss under the squared Euclidean norm, as `sweepDual` takes it. */
@unmanaged
export class DualSweep {
  /** As in rows.ts. */
  matrix!: usize;
  /** The rows that have not been shrunk away, and room for as many integers. */
  list!: usize;
  runs!: usize;
  /** For each row: the intercept's sign, its probability, its squared length, what its loss adds to z, and its λ. */
  signs!: usize;
  p!: usize;
  squares!: usize;
  shifts!: usize;
  dual!: usize;
  /** −Mᵀλ/weight */
  w!: usize;
  /** What b and c add to the losses of the positive and of the negative class. */
  offsets!: usize;
  /** Gets the largest violation of the KKT conditions, and the sum of the rows' duality gaps. */
  out!: usize;
  /** The loss's conjugate is stiffness·(λ/p − centre)²/2 for λ/p from `low` to `high`. */
  low!: f64;
  high!: f64;
  stiffness!: f64;
  centre!: f64;
}
