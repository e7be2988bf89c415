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
}
