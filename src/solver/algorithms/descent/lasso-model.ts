// Minimises a small quadratic model under an `l1` penalty exactly: coordinate steps choose the weights in use and their
// signs, and on that face the minimum is one Cholesky solve.
import type { ElasticNet } from "../../../catalogue/regularizer.js";
import { positiveIndices } from "../../../linalg/arrays.js";
import type { DenseMatrix } from "../../../linalg/dense.js";
import type { Steps } from "../../../linalg/steps.js";
import { SymmetricMatrix } from "../../../linalg/symmetric.js";
import type { Address, Workspace } from "../../../linalg/workspace.js";

/** More would take as long as the general method does. */
const MOST_FACES = 30;
/** A correlation that passes the penalty by less than this share is rounding. */
const ROUNDING = 1e-10;

/** The function gradient·(u − w) + (u − w)ᵀH(u − w)/2 + net(u), and a point u that starts at w. */
export class LassoModel {
  private readonly u: Float64Array;
  /** The derivatives of all but the penalty, at u. */
  private readonly slopes: Address;

  constructor(
    private readonly workspace: Workspace,
    private readonly hessian: DenseMatrix,
    gradient: Float64Array,
    w: Float64Array,
    private readonly net: ElasticNet,
  ) {
    this.u = w.slice();
    this.slopes = workspace.store(gradient.map((slope, j) => slope + net.ridge * w[j]));
  }

  /** Undefined if it takes too many faces. */
  *minimise(): Steps<Float64Array | undefined> {
    for (let faces = 0; faces < MOST_FACES; faces++) {
      // Together about as much work as a factor.
      for (let sweep = 0; sweep < 2 + this.u.length / 12; sweep++) this.sweep();
      const arrived = yield* this.crossFace();
      if (arrived && this.u.every((value, j) => value !== 0 || this.bestAlong(j, 1 + ROUNDING) === 0)) return this.u;
    }
    return undefined;
  }

  private sweep(): void {
    for (let j = 0; j < this.u.length; j++) this.moveTo(j, this.bestAlong(j));
  }

  /** The best value of weight j alone, under `factor` times the penalty. */
  private bestAlong(j: number, factor = 1): number {
    const { lasso, signs } = this.net;
    const curvature = this.curvatureOf(j, j);
    const correlation = curvature * this.u[j] - this.slopeOf(j);
    if (Math.abs(correlation) <= factor * lasso || (signs && signs[j] * correlation < 0)) return 0;
    return (correlation - Math.sign(correlation) * lasso) / curvature;
  }

  /** Heads for the minimum on the face of u. It stops where a weight reaches 0, and returns whether none did. */
  private *crossFace(): Steps<boolean> {
    const { workspace, u } = this;
    const { top } = workspace;
    const used = positiveIndices(u.map(Math.abs));
    const face = new SymmetricMatrix(workspace, used.length);
    const right = workspace.store(Array.from(used, (j) => -this.slopeOf(j) - Math.sign(u[j]) * this.net.lasso));
    face.clear();
    for (let a = 0; a < used.length; a++)
      for (let b = 0, at = face.at(a, 0) / 8; b <= a; b++) workspace.f64[at + b] = this.curvatureOf(used[a], used[b]);
    const definite = yield* face.factor();
    if (definite) face.solve(right);
    const changes = workspace.read(right, used.length);
    workspace.top = top;
    if (!definite) return false;

    const reaches = changes.map((change, a) => (change * u[used[a]] < 0 ? -u[used[a]] / change : Infinity));
    const share = reaches.reduce((least, reach) => Math.min(least, reach), 1);
    for (const [a, j] of used.entries()) this.moveTo(j, reaches[a] <= share ? 0 : u[j] + share * changes[a]);
    return share === 1;
  }

  private moveTo(j: number, value: number): void {
    const { workspace, slopes, u } = this;
    const change = value - u[j];
    if (change === 0) return;
    workspace.simd.combine(slopes, 1, slopes, change, this.hessian.row(j), u.length);
    workspace.f64[slopes / 8 + j] += change * this.net.ridge;
    u[j] = value;
  }

  private slopeOf(j: number): number {
    return this.workspace.f64[this.slopes / 8 + j];
  }

  private curvatureOf(j: number, k: number): number {
    return this.workspace.f64[this.hessian.row(j) / 8 + k] + (j === k ? this.net.ridge : 0);
  }
}
