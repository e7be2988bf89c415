// The proximal maps of terms: in a power norm, a norm that is made of `sums` or its dual, or one that can `shrink`.

import { dot, smallest } from "../../linalg/arrays.js";
import { findRoot } from "../../linalg/line-search.js";
import { Vector } from "../../linalg/vector.js";
import type { Workspace } from "../../linalg/workspace.js";
import type { Norm, ProximalMap, Term } from "../types.js";

export function euclideanMap({ simd }: Workspace, term: Term, length: number): ProximalMap {
  const { radius = Infinity, slope = 0, curvature = 0 } = term;
  return (x, step) => {
    const before = Math.sqrt(simd.dot(x, x, length));
    const after = Math.min(radius, Math.max(0, before - step * slope) / (1 + step * curvature));
    simd.scale(x, after / before || 0, x, length);
  };
}

/** Each magnitude solves |w| + t·|w|^(power − 1) = |x|, for the t at which the term's subgradient has the right length. */
export function powerMap(workspace: Workspace, term: Term, length: number): ProximalMap {
  const { norm, radius, slope: weight, curvature = 0 } = term;
  const { simd } = workspace;
  const power = norm.power as number;
  const [w, out] = [workspace.vector(length), workspace.vector(2)];
  let logFactor = 0;
  return (x, step) => {
    const input = workspace.view(x, length);
    const unit = simd.largestMagnitude(x, length);
    if (radius && norm.value(input) <= radius) return;
    if (unit === 0 || (weight && norm.dual().value(input) <= step * weight)) return simd.clear(x, length);
    simd.scale(x, 1 / unit, x, length);
    // In logarithms: ‖w‖ = radius, t·‖w‖^(power − 1) = step·weight, or t·‖w‖^(power − 2) = step·weight.
    const target = Math.log(radius ? radius / unit : weight ? (step * weight) / unit : step * curvature);
    const exponent = power - (weight ? 1 : 2);
    const surplusAt = (u: number): [number, number] => {
      simd.shrinkByPower(out, w, x, length, power, u);
      const [sum, fall] = workspace.view(out, 2);
      const [logNorm, slope] = [Math.log(sum) / power, -fall / sum];
      return radius ? [logNorm - target, slope] : [target - u - exponent * logNorm, -1 - exponent * slope];
    };
    // The shift keeps the unknown positive.
    logFactor = findRoot((t) => surplusAt(t - 300), logFactor + 300, { least: 0, most: 600 }) - 300;
    simd.scale(x, unit, w, length);
  };
}

/** Entry j stands for copies_j equal weights, whose steps are rates_j times as long as the map is told. */
interface Weighting {
  readonly copies: Float64Array;
  readonly rates: Float64Array;
}

/** A `weighting` is only for a norm that has `sums` itself. */
export function polyhedralMap(workspace: Workspace, term: Term, length: number, weighting?: Weighting): ProximalMap {
  const { norm, radius, slope: weight, curvature } = term;
  const { simd } = workspace;
  const direct = norm.sums !== undefined;
  const { all, top, count } = norm.sums ?? (norm.dual().sums as NonNullable<Norm["sums"]>);
  const [result, sums, ones] = [length, 8, weighting ? 0 : length].map((size) => Vector.zeros(workspace, size));
  const [copies, rates, metric] = weighting
    ? [weighting.copies, weighting.rates, weighting.copies.map((own, j) => own / weighting.rates[j])].map((values) =>
        Vector.of(workspace, values),
      )
    : [ones.fill(1), ones, ones];
  const pooling = workspace.record("Pooling", { count: length, copies, rates, metric, result, sums });
  const leastRate = smallest(rates.values) * (all + top * Math.min(1, count / copies.sumOfMagnitudes()));
  // Both are kept, as the guesses for the next call.
  let [amount, level] = [0, 0];

  return (x, step) => {
    const largest = simd.largestMagnitude(x, length);
    /** Applies the proximal map of t times the sums. Returns their value at the result, and its derivative. */
    const shrinkBy = (t: number): [number, number] => {
      const surplusAt = (u: number): [number, number] => {
        simd.poolMagnitudes(pooling, x, t * all, u, t * top);
        return [sums.get(6) + (sums.get(2) - count) * t * top, -sums.get(5)];
      };
      if (top > 0) level = findRoot(surplusAt, level, { least: 0, most: largest });
      else surplusAt(0);
      const [sizes, surplus, above, aboveRates, pooled, pooledMetric, , freeRates] = sums.values;
      const drift = level > 0 && pooledMetric > 0 ? ((above - count) * top - all * pooled) / pooledMetric : 0;
      return [
        all * sizes + top * (count * level + surplus),
        all * (pooled * drift - all * freeRates - top * aboveRates) +
          top * ((count - above) * drift - (all + top) * aboveRates),
      ];
    };

    // For a dual norm, Moreau's identity turns a ball into a penalty and back, and inverts the weight of a square.
    const scale = radius ?? step * Number(weight ?? curvature);
    if (!curvature && (radius !== undefined) !== direct) {
      amount = scale;
      shrinkBy(amount);
    } else {
      const [constant, slope] = curvature ? [0, direct ? 1 / scale : scale] : [scale, 0];
      const surplusAt = (t: number): [number, number] => {
        const [value, derivative] = shrinkBy(t);
        return [value - constant - slope * t, derivative - slope];
      };
      // With this amount nothing is left.
      amount = findRoot(surplusAt, amount, { least: 0, most: largest / leastRate });
    }
    simd.combine(x, direct ? 0 : 1, x, direct ? 1 : -1, result.address, length);
  };
}

/** Any term's map is that of a penalty, at the amount for which the term has that slope at the result. */
export function mapByShrinking(workspace: Workspace, term: Term, length: number): ProximalMap {
  const { norm, radius = 0, slope, curvature } = term;
  const shrink = norm.shrink as NonNullable<Norm["shrink"]>;
  let amount = 0;
  return (address, step) => {
    const x = workspace.view(address, length);
    if (slope !== undefined) return x.set(shrink(x, step * slope));
    let w = x;
    let last = { t: 0, surplus: norm.value(x) - radius };
    if (!(last.surplus > 0)) return;
    const surplusAt = (t: number): [number, number] => {
      w = shrink(x, t);
      const surplus = norm.value(w) - (curvature ? t / (step * curvature) : radius);
      const secant = (surplus - last.surplus) / (t - last.t);
      last = { t, surplus };
      return [surplus, secant];
    };
    // (x − w)·w = t·‖w‖, which is at most ‖x‖₂²/4.
    const most = curvature ? step * curvature * last.surplus : dot(x, x) / (4 * radius);
    amount = findRoot(surplusAt, amount, { least: 0, most });
    x.set(w);
  };
}
