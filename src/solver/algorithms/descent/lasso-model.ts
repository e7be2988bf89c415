// Minimises a small quadratic model under an `l1` penalty exactly: coordinate steps choose the weights in use and their
// signs, and on that face the minimum is one Cholesky solve.
import type { ElasticNet } from "../../../catalogue/regularizer.js";
import { positiveIndices } from "../../../linalg/arrays.js";
import type { DenseMatrix } from "../../../linalg/dense.js";
import type { Steps } from "../../../linalg/steps.js";
import { SymmetricMatrix } from "../../../linalg/symmetric.js";
import { Vector } from "../../../linalg/vector.js";
import type { Workspace } from "../../../linalg/workspace.js";

/** More would take as long as the general method does. */
const MOST_FACES = 30;
/** A correlation that passes the penalty by less than this share is rounding. */
const ROUNDING = 1e-10;

/** The function gradient·(u − w) + (u − w)ᵀH(u − w)/2 + net(u), and a point u that starts at w. */
export class LassoModel {
  private readonly u: Float64Array;
  /** The derivatives of all but the penalty, at u. */
  private readonly slopes: Vector;
  private readonly rows: Vector[];

  constructor(
    private readonly workspace: Workspace,
    hessian: DenseMatrix,
    gradient: Float64Array,
    w: Float64Array,
    private readonly net: ElasticNet,
  ) {
    this.u = w.slice();
    this.rows = Array.from(w, (_, j) => hessian.rowVector(j));
    this.slopes = Vector.of(
      workspace,
      gradient.map((slope, j) => slope + net.ridge * w[j]),
    );
  }

  /** Undefined if it takes too many faces. */
  *minimise(): Steps<Float64Array | undefined> {
    for (let faces = 0; faces < MOST_FACES; faces++) {
      // Until the signs have settled, or for about as much work as a factor.
      for (let sweep = 0, quiet = 0; sweep < 2 + this.u.length / 12 && quiet < 2 + faces; sweep++)
        quiet = this.sweep() ? 0 : quiet + 1;
      const arrived = yield* this.workspace.scopedSteps(this.crossFace());
      if (arrived && this.u.every((value, j) => value !== 0 || this.bestAlong(j, 1 + ROUNDING) === 0)) return this.u;
    }
    return undefined;
  }

  /** Tells whether a sign changed. */
  private sweep(): boolean {
    let changed = false;
    for (let j = 0; j < this.u.length; j++) {
      const value = this.bestAlong(j);
      changed ||= Math.sign(value) !== Math.sign(this.u[j]);
      this.moveTo(j, value);
    }
    return changed;
  }

  /** The best value of weight j alone, under `factor` times the penalty. */
  private bestAlong(j: number, factor = 1): number {
    const { lasso, signs } = this.net;
    const curvature = this.rows[j].get(j) + this.net.ridge;
    const correlation = curvature * this.u[j] - this.slopes.get(j);
    if (Math.abs(correlation) <= factor * lasso || (signs && signs[j] * correlation < 0)) return 0;
    return (correlation - Math.sign(correlation) * lasso) / curvature;
  }

  /** Heads for the minimum on the face of u. It stops where a weight reaches 0, and returns whether none did. */
  private *crossFace(): Steps<boolean> {
    const { workspace, u } = this;

    const used = positiveIndices(u.map(Math.abs));
    const face = new SymmetricMatrix(workspace, used.length);
    const right = Vector.of(
      workspace,
      Array.from(used, (j) => -this.slopes.get(j) - Math.sign(u[j]) * this.net.lasso),
    );
    face.clear();
    for (let a = 0; a < used.length; a++) {
      const [row, source] = [face.rowVector(a).values, this.rows[used[a]].values];
      for (let b = 0; b <= a; b++) row[b] = source[used[b]];
      row[a] += this.net.ridge;
    }
    if (!(yield* face.factor())) return false;
    face.solve(right.address);
    const changes = right.read();

    const reaches = changes.map((change, a) => (change * u[used[a]] < 0 ? -u[used[a]] / change : Infinity));
    const share = reaches.reduce((least, reach) => Math.min(least, reach), 1);
    for (const [a, j] of used.entries()) this.moveTo(j, reaches[a] <= share ? 0 : u[j] + share * changes[a]);
    return share === 1;
  }

  private moveTo(j: number, value: number): void {
    const change = value - this.u[j];
    if (change === 0) return;
    this.slopes.add(change, this.rows[j]).increase(j, change * this.net.ridge);
    this.u[j] = value;
  }
}
