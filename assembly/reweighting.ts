/** The rows of a worst case over a divergence, as `reweight` takes them. */
@unmanaged
export class Reweighting {
  family!: i32;
  count!: i32;
  p!: usize;
  losses!: usize;
  weights!: usize;
  curvatures!: usize;
  arguments!: usize;
  sums!: usize;
  /** For a distance: each row's scale, as a multiple of `unit`, and the power of the norm. */
  scales!: usize;
  unit!: f64;
  power!: f64;
}
