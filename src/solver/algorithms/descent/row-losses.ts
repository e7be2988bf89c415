import { conjugatesAt } from "../../../catalogue/families.js";
import type { RowLoss } from "../../../catalogue/types.js";
import { dot } from "../../../linalg/arrays.js";
import type { Address, Workspace } from "../../../linalg/workspace.js";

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
  /** With targets t: p·t, and E v*(t). */
  private readonly linear?: { readonly slopes: Address; readonly constant: number };

  constructor(
    private readonly workspace: Workspace,
    { loss, targets }: RowLoss,
    private readonly p: Float64Array,
  ) {
    [this.z, this.change, this.dual, this.curvature] = [0, 1, 2, 3].map(() => workspace.vector(p.length));
    // Only a quadratic loss reads the centres.
    this.centres = loss.quadratic ? workspace.vector(p.length) : 0;
    if (loss.quadratic) workspace.view(this.centres, p.length).fill(loss.quadratic.centre);
    this.masses = workspace.store(p);
    this.loss = workspace.store(loss.simd);
    this.sums = workspace.vector(2);
    if (!targets) return;
    this.linear = { slopes: workspace.store(targets), constant: dot(p, conjugatesAt(loss, targets)) };
    workspace.simd.multiplyElements(this.linear.slopes, this.linear.slopes, this.masses, p.length);
  }

  get mean(): number {
    const {
      workspace: { simd },
      linear,
      z,
      p,
    } = this;
    const mean = simd.lossMean(this.loss, this.centres, this.masses, z, p.length);
    return linear ? mean + linear.constant - simd.dot(linear.slopes, z, p.length) : mean;
  }

  /** Sets `dual` and `curvature` at z + step·change, and returns the mean's two derivatives by the step. `from` is even. */
  differentiate(step: number, from = 0, count = this.p.length): [number, number] {
    const { workspace, sums, loss, centres, masses, z, change, dual, curvature } = this;
    const at = 8 * from;
    // biome-ignore format: one call
    workspace.simd.lossDerivatives(sums, loss, centres + at, masses + at, z + at, change + at, step, dual + at, curvature + at, count);
    const [first, second] = workspace.view(sums, 2);
    if (!this.linear) return [first, second];
    const slopes = this.linear.slopes + at;
    workspace.simd.combine(dual + at, 1, dual + at, -1, slopes, count);
    return [first - workspace.simd.dot(slopes, change + at, count), second];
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
