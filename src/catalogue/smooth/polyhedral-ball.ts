// The Moreau envelope of the supremum of (p + scales∘ζ)·L over a polyhedral ball of ζ, where no mass may be negative.
// Its gradient comes from a projection onto that set, and its Hessian is the projection onto the face that is reached.

import { dot, largest, sum } from "../../linalg/arrays.js";
import { findRoot } from "../../linalg/line-search.js";
import { upperQuantile } from "../../linalg/order.js";
import { Vector } from "../../linalg/vector.js";
import type { Norm } from "../types.js";
import type { SmoothRiskMaker } from "./types.js";
import { EQUATION_ROUNDING } from "./types.js";

/** |ζ| ≤ most and all·‖ζ‖₁ + top·(count·t + Σ(|ζ| − t)₊) ≤ radius, for the given level t or else for some t ≥ 0. */
interface Ball {
  readonly all: number;
  readonly top: number;
  readonly count: number;
  readonly radius: number;
  readonly most: number;
  readonly level?: number;
}

function ballOf(norm: Norm): Ball | undefined {
  if (norm.sums) return { ...norm.sums, radius: 1, most: Infinity };
  const dual = norm.dual().sums;
  return (
    dual && { all: 0, top: 1, count: 0, radius: dual.top * dual.count, most: dual.all + dual.top, level: dual.all }
  );
}

/** Where a projected magnitude lies: at 0 or its cap, below the level, at it, or above it. */
const [HELD, BELOW, POOLED, ABOVE] = [0, 1, 2, 3];

/** Projects magnitudes onto the ball, each under a cap of its own. */
class Projection {
  readonly sizes: Float64Array;
  readonly caps: Float64Array;
  readonly result: Float64Array;
  readonly places: Uint8Array;
  /** The left side of the ball's inequality. */
  used = 0;
  /** The ball's multiplier, and the level. Both are kept as guesses. */
  private amount = 0;
  level = 0;
  /** The number of pooled entries if their level can move, and else 0. */
  private pooled = 0;
  /** For each place, an entry's share in the face's normal; and that normal's squared length. */
  private normal = [0, 0, 0, 0];
  private squares = 0;

  constructor(
    private readonly ball: Ball,
    length: number,
  ) {
    [this.sizes, this.caps, this.result] = [0, 1, 2].map(() => new Float64Array(length));
    this.places = new Uint8Array(length);
  }

  run(): void {
    const { all, top, count, radius, level: fixed } = this.ball;
    const greatest = largest(this.sizes);
    const surplusAt = (amount: number): [number, number] => {
      let last!: ReturnType<Projection["shrink"]>;
      const shortfallAt = (level: number): [number, number] => {
        last = this.shrink(amount * all, level, amount * top);
        return [last.taken - count * amount * top, -last.counts[POOLED]];
      };
      const isFree = fixed === undefined && top * amount > 0;
      this.level = isFree
        ? findRoot(shortfallAt, this.level, { least: 0, most: greatest })
        : (fixed ?? this.quantile());
      if (!isFree) shortfallAt(this.level);
      const { counts, taken, above, total, excess } = last;
      // The level may also be caught at 0, or at a cap.
      this.pooled = isFree && Math.abs(taken - count * amount * top) <= 1e-8 * taken ? counts[POOLED] : 0;
      this.normal = [0, all, this.pooled > 0 ? all + (top * (count - above)) / this.pooled : 0, all + top];
      this.squares = this.normal.reduce((squares, share, place) => squares + counts[place] * share ** 2, 0);
      this.used = all * total + top * (count * this.level + excess);
      return [this.used - (1 - EQUATION_ROUNDING) * radius, -this.squares];
    };
    const most = greatest / (all + top * (fixed === undefined ? Math.min(1, count / this.sizes.length) : 1));
    this.amount = findRoot(surplusAt, this.amount, { least: 0, most });
  }

  /** Replaces a change of the magnitudes by that of the result. */
  differentiate(change: Float64Array): void {
    const { places, normal, pooled, squares } = this;
    const totals = new Float64Array(4);
    for (let i = 0; i < places.length; i++) totals[places[i]] += change[i];
    const along = this.amount > 0 && squares > 0 ? dot(totals, Float64Array.from(normal)) / squares : 0;
    const shared = pooled > 0 ? totals[POOLED] / pooled : 0;
    for (let i = 0; i < places.length; i++)
      change[i] = (places[i] === HELD ? 0 : places[i] === POOLED ? shared : change[i]) - along * normal[places[i]];
  }

  /** The best level for magnitudes that only their caps have changed. */
  private quantile(): number {
    const { sizes, caps, ball } = this;
    return ball.top > 0
      ? upperQuantile(
          sizes.map((size, i) => Math.min(size, caps[i])),
          undefined,
          ball.count,
        )
      : 0;
  }

  /** Takes `cut` off each magnitude, and up to `width` more off the part above the level. */
  private shrink(cut: number, level: number, width: number) {
    const { sizes, caps, result, places } = this;
    const counts = new Int32Array(4);
    let [taken, above, total, excess] = [0, 0, 0, 0];
    for (let i = 0; i < sizes.length; i++) {
      const left = sizes[i] - cut;
      let place = left < 0 ? HELD : left <= level ? BELOW : left - width <= level ? POOLED : ABOVE;
      const own = place === HELD ? 0 : place === BELOW ? left : place === POOLED ? level : left - width;
      if (place >= POOLED && caps[i] > level) {
        taken += Math.min(width, left - level);
        above += +(place === ABOVE);
      }
      if (own >= caps[i]) place = HELD;
      result[i] = Math.min(own, caps[i]);
      places[i] = place;
      counts[place]++;
      total += result[i];
      excess += Math.max(0, result[i] - level);
    }
    return { counts, taken, above, total, excess };
  }
}

/** For a norm that has `sums`, or whose dual has. The masses need not add up to 1. */
export function smoothPolyhedralBall(norm: Norm, scales: Float64Array): SmoothRiskMaker | undefined {
  const ball = ballOf(norm);
  if (!ball) return undefined;
  return ({ workspace, p, width }) => {
    const [gradient, curvature] = Vector.several(workspace, 2, p.length);
    const [centres, moves, signs] = [0, 1, 2].map(() => new Float64Array(p.length));
    const projection = new Projection(ball, p.length);
    const { sizes, caps, result, places } = projection;
    let stiffness = (width * norm.value(p.slice().fill(1)) * sum(scales)) / p.length;
    let proximal = 0;
    /** The proximal term's slope along the face, times about how far each entry could move there. */
    function gap(): number {
      const change = result.map((size, i) => size - signs[i] * centres[i]);
      projection.differentiate(change);
      return (
        stiffness * change.reduce((total, own, i) => total + Math.abs(own) * Math.max(result[i], projection.level), 0)
      );
    }
    return {
      gradient,
      curvature,
      evaluate(losses) {
        const [own, slopes, curvatures, rate] = [losses.values, gradient.values, curvature.values, 1 / stiffness];
        for (let i = 0; i < p.length; i++) {
          const wanted = centres[i] + rate * scales[i] * own[i];
          sizes[i] = Math.abs(wanted);
          signs[i] = wanted < 0 ? -1 : 1;
          caps[i] = scales[i] === 0 ? 0 : wanted < 0 ? Math.min(ball.most, p[i] / scales[i]) : ball.most;
        }
        projection.run();
        let squares = 0;
        for (let i = 0; i < p.length; i++) {
          moves[i] = signs[i] * result[i];
          slopes[i] = Math.max(0, p[i] + scales[i] * moves[i]);
          curvatures[i] = places[i] === BELOW || places[i] === ABOVE ? rate * scales[i] * scales[i] : 0;
          squares += (moves[i] - centres[i]) * (moves[i] - centres[i]);
        }
        proximal = (stiffness * squares) / 2;
        return gradient.dot(losses) - proximal;
      },
      hessianProduct(v, out) {
        const [given, product, rate] = [v.values, out.values, 1 / stiffness];
        for (let i = 0; i < p.length; i++) product[i] = signs[i] * scales[i] * given[i];
        projection.differentiate(product);
        for (let i = 0; i < p.length; i++) product[i] *= signs[i] * scales[i] * rate;
      },
      conjugate: () => (projection.used <= ball.radius ? 0 : Infinity),
      error: () => ({ proximal, gap: gap() }),
      recentre(factor, enough) {
        if (gap() > enough) stiffness /= factor;
        centres.set(moves);
      },
    };
  };
}
