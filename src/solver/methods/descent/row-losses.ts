import type { Loss } from "../../../catalogue/types.js";
import type { Address, Workspace } from "../../../linalg/workspace.js";

/** The loss as assembly/losses.ts reads it. */
function parametersOf({ shape, slopes }: Loss): number[] {
  if (shape.family === "quadratic") return [0, 1 / shape.stiffness, shape.shift, ...slopes];
  return shape.family === "exponential" ? [1, shape.rate, shape.offset, ...slopes] : [2, shape.rate, 0, ...slopes];
}

/**
 * E v(z) and its derivatives. A piecewise-linear v is smoothed by a proximal term on its slopes, of some stiffness
 * around a centre for each row.
 */
export class RowLosses {
  readonly z: Address;
  /** A change of z. */
  readonly change: Address;
  /** p·v′ and p·v″ of each row. */
  readonly dual: Address;
  readonly curvature: Address;
  private readonly centres: Address;
  private readonly masses: Address;
  private readonly loss: Address;
  private readonly sums: Address;

  constructor(
    private readonly workspace: Workspace,
    loss: Loss,
    private readonly p: Float64Array,
  ) {
    [this.z, this.change, this.dual, this.curvature] = [0, 1, 2, 3].map(() => workspace.vector(p.length));
    // The other families never read the centres.
    this.centres = loss.shape.family === "quadratic" ? workspace.vector(p.length) : 0;
    if (loss.shape.family === "quadratic") workspace.view(this.centres, p.length).fill(loss.shape.centre);
    this.masses = workspace.store(p);
    this.loss = workspace.store(parametersOf(loss));
    this.sums = workspace.vector(2);
  }

  get mean(): number {
    return this.workspace.simd.lossMean(this.loss, this.centres, this.masses, this.z, this.p.length);
  }

  /** Sets `dual` and `curvature` at z + step·change, and returns the mean's two derivatives by the step. `from` is even. */
  differentiate(step: number, from = 0, count = this.p.length): [number, number] {
    const { workspace, sums, loss, centres, masses, z, change, dual, curvature } = this;
    const at = 8 * from;
    // biome-ignore format: one call
    workspace.simd.lossDerivatives(sums, loss, centres + at, masses + at, z + at, change + at, step, dual + at, curvature + at, count);
    return [workspace.f64[sums / 8], workspace.f64[sums / 8 + 1]];
  }

  smoothAround(dual: Float64Array, stiffness: number): void {
    const { workspace, p } = this;
    const centres = workspace.view(this.centres, p.length);
    for (let i = 0; i < p.length; i++) centres[i] = dual[i] / p[i];
    workspace.f64[this.loss / 8 + 1] = 1 / stiffness;
  }

  /** stiffness·E(s − centre)²/2 at the smoothed slopes s, and E(v(z) + v*(s) − s·z) for the piecewise-linear v itself. */
  smoothingError(): { proximalTerm: number; lossGap: number } {
    const { workspace, sums } = this;
    workspace.simd.smoothingError(sums, this.loss, this.centres, this.masses, this.z, this.p.length);
    return { proximalTerm: workspace.f64[sums / 8], lossGap: workspace.f64[sums / 8 + 1] };
  }
}
