/** A vector on its way through the proximal map of a norm that is made of sums, as `poolMagnitudes` takes it. */
@unmanaged
export class Pooling {
  count!: i32;
  /** Each entry stands for `copies` equal ones, whose steps are `rates` times as long. `metric` is copies/rates. */
  copies!: usize;
  rates!: usize;
  metric!: usize;
  result!: usize;
  sums!: usize;
}
