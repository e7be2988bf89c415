// The smooth forms of risks that are made of other functions, by the chain rule.
import {
  dot,
  gather,
  largest,
  largestMagnitude,
  plusScaled,
  scaled,
  scatter,
  smallest,
  sum,
} from "../../linalg/arrays.js";
import { findRoot } from "../../linalg/line-search.js";
import { Vector } from "../../linalg/vector.js";
import { quadraticLoss } from "../scalar/quadratic.js";
import type { Risk, ScalarLoss } from "../types.js";
import { smoothRowLoss } from "./links.js";
import type { SmoothLinkMaker, SmoothRisk, SmoothRiskMaker, SmoothSetting } from "./types.js";
import { EQUATION_ROUNDING, equationAccuracy, NO_ERROR, totalError } from "./types.js";

/** weights·L + constant. The weights are the probabilities by default. */
export const smoothLinear =
  (slope = 1, constant = 0, weights?: Float64Array): SmoothRiskMaker =>
  ({ workspace, p }) => {
    const gradient = Vector.of(workspace, weights ?? p).scale(slope);
    return {
      gradient,
      curvature: Vector.zeros(workspace, p.length),
      evaluate: (losses) => gradient.dot(losses) + constant,
      conjugate: () => -constant,
      error: () => NO_ERROR,
      recentre() {},
    };
  };

/** outer(link(z)), for a monotone outer risk. */
export const smoothComposition =
  (makeOuter: SmoothRiskMaker, makeLink: SmoothLinkMaker): SmoothRiskMaker =>
  (setting) => {
    const link = makeLink(setting);
    const outer = makeOuter({ ...setting, width: link.width });
    const [gradient, curvature] = Vector.several(setting.workspace, 2, link.outputs * setting.p.length);
    const [image, change] = Vector.several(setting.workspace, 2, setting.p.length);
    return {
      gradient,
      curvature,
      evaluate(z) {
        link.evaluate(z);
        const value = outer.evaluate(link.losses);
        link.backward(outer, gradient, curvature);
        return value;
      },
      hessianProduct(v, out) {
        if (outer.hessianProduct) link.forward(v, image);
        outer.hessianProduct?.(image, change);
        link.hessianProduct(outer.gradient, change, v, out);
      },
      // Each row's tangent lies below its loss, which bounds the risk only through a weight that is not negative.
      conjugate: () =>
        smallest(outer.gradient.values) < -1e-14 * outer.gradient.largestMagnitude()
          ? Infinity
          : outer.conjugate() + link.conjugate(outer.gradient),
      worstCase: outer.worstCase,
      error: () => totalError([outer.error(), link.error(outer.gradient)]),
      recentre(factor, enough) {
        link.recentre(outer.gradient, factor, enough);
        outer.recentre(factor, enough);
      },
    };
  };

/** The support function of a set of distributions, whose gradient is the adversary's choice. */
export const smoothSupport =
  (make: SmoothRiskMaker): SmoothRiskMaker =>
  (setting) => {
    const risk = make(setting);
    return { ...risk, worstCase: () => risk.gradient.read() };
  };

/** outer(v(L)), row by row. */
export const smoothAfter = (outer: SmoothRiskMaker, loss: ScalarLoss): SmoothRiskMaker =>
  loss.slopes[0] === 1 && loss.slopes[1] === 1 && loss.value(0) === 0
    ? outer
    : smoothComposition(outer, smoothRowLoss({ loss }));

/** E v(L) */
export const smoothExpectation = (loss: ScalarLoss) =>
  loss.slopes[0] === loss.slopes[1] ? smoothLinear(loss.slopes[0], loss.value(0)) : smoothAfter(smoothLinear(), loss);

/**
 * The minimum over c of mass·c + inner(L − c). With a `condition`, it is the minimum of inner(L − c·row) instead, where c
 * is the multiplier of row·λ = 0, or of row·λ ≤ 0 and then not negative.
 */
export const smoothOverShift =
  (makeInner: SmoothRiskMaker, mass: number, condition?: { row: Float64Array; exact: boolean }): SmoothRiskMaker =>
  (setting) => {
    const inner = makeInner(setting);
    const [moved, along, response] = Vector.several(setting.workspace, 3, setting.p.length);
    const masses = Vector.of(setting.workspace, setting.p);
    const least = condition?.exact === false ? 0 : -Infinity;
    if (condition) along.assign(condition.row);
    else along.fill(1);
    const range = { least, width: setting.width / (along.largestMagnitude() || 1) };
    const excess = () => inner.gradient.dot(along) - mass;
    const size = () => inner.gradient.absoluteDot(along);
    let [shift, stiffness, lastMean] = [0, 0, 0];
    /** The shift follows the losses to first order. Where that would take it far, it follows only their mean. */
    function guessAt(losses: Vector): number {
      const mean = condition ? 0 : masses.dot(losses);
      const plain = shift + mean - lastMean || mean;
      const predicted = (response.dot(losses) - response.dot(moved)) / stiffness;
      lastMean = mean;
      return shift > least && Math.abs(predicted - plain) < range.width ? predicted : plain;
    }
    return {
      ...inner,
      evaluate(losses) {
        let value = 0;
        const excessAt = (c: number): [number, number, number] => {
          value = mass * c + inner.evaluate(moved.combine(1, losses, -c, along));
          inner.hessianProduct?.(along, response);
          stiffness = response.dot(along);
          return [excess(), -stiffness, equationAccuracy(along.length) * size()];
        };
        shift = findRoot(excessAt, guessAt(losses), range);
        return value;
      },
      hessianProduct(v, out) {
        inner.hessianProduct?.(v, out);
        if (stiffness > 0 && shift > least) out.add(-response.dot(v) / stiffness, response);
      },
      conjugate: () =>
        (shift === least ? excess() : Math.abs(excess())) <= EQUATION_ROUNDING * size()
          ? inner.conjugate() + Math.abs(excess() * shift)
          : Infinity,
    };
  };

/** inner(L − E L) */
export const smoothCentred =
  (makeInner: SmoothRiskMaker): SmoothRiskMaker =>
  (setting) => {
    const inner = makeInner(setting);
    const [moved, ones, gradient] = Vector.several(setting.workspace, 3, setting.p.length);
    const masses = Vector.of(setting.workspace, setting.p);
    const centred = (v: Vector) => moved.combine(1, v, -masses.dot(v), ones);
    ones.fill(1);
    return {
      ...inner,
      gradient,
      evaluate(losses) {
        const value = inner.evaluate(centred(losses));
        gradient.combine(1, inner.gradient, -inner.gradient.dot(ones), masses);
        return value;
      },
      hessianProduct(v, out) {
        inner.hessianProduct?.(centred(v), out);
        out.add(-out.dot(ones), masses);
      },
    };
  };

/** inner on some of the rows, with the probabilities p there. `probed` makes those the adversary's choice. */
export const smoothOnRows =
  (makeInner: SmoothRiskMaker, rows: Int32Array, p: Float64Array, probed: boolean): SmoothRiskMaker =>
  (setting) => {
    const inner = makeInner({ ...setting, p });
    if (rows.length === setting.p.length) return probed ? { ...inner, worstCase: () => p } : inner;
    const [gradient, curvature] = Vector.several(setting.workspace, 2, setting.p.length);
    const [own, product] = Vector.several(setting.workspace, 2, rows.length);
    const gathered = (all: Vector) => own.assign(gather(all.values, rows));
    const spread = (some: Vector, all: Vector) => {
      const [from, to] = [some.values, all.values];
      for (let k = 0; k < rows.length; k++) to[rows[k]] = from[k];
    };
    return {
      ...inner,
      gradient,
      curvature,
      evaluate(losses) {
        const value = inner.evaluate(gathered(losses));
        spread(inner.gradient, gradient);
        spread(inner.curvature, curvature);
        return value;
      },
      hessianProduct(v, out) {
        inner.hessianProduct?.(gathered(v), product);
        spread(product, out.fill(0));
      },
      worstCase() {
        const own = probed ? p : inner.worstCase?.();
        return own && scatter(own, rows, setting.p.length);
      },
    };
  };

/** What a sum and a maximum share: the parts, added up with weights that the caller sets. */
function mixture(makers: readonly SmoothRiskMaker[], weights: Float64Array, setting: SmoothSetting) {
  const parts = makers.map((make) => make(setting));
  const [gradient, curvature, product] = Vector.several(setting.workspace, 3, setting.p.length);
  const risk: SmoothRisk = {
    gradient,
    curvature,
    evaluate: (losses) => mix(Float64Array.from(parts, (part) => part.evaluate(losses))),
    hessianProduct(v, out) {
      out.fill(0);
      for (const [k, part] of parts.entries()) {
        if (!part.hessianProduct || weights[k] < 1e-14) continue;
        part.hessianProduct(v, product);
        out.add(weights[k], product);
      }
    },
    conjugate: () =>
      parts.reduce((total, part, k) => (weights[k] > 0 ? total + weights[k] * part.conjugate() : total), 0),
    worstCase: () =>
      parts.reduce<Float64Array | undefined>((total, part, k) => {
        const own = part.worstCase?.();
        return own ? plusScaled(total ?? new Float64Array(own.length), weights[k], own) : total;
      }, undefined),
    error: () =>
      totalError(
        parts.map((part) => part.error()),
        weights,
      ),
    recentre(factor, enough) {
      for (const [k, part] of parts.entries()) part.recentre(factor, enough / weights[k]);
    },
  };
  function mix(values: Float64Array): number {
    gradient.fill(0);
    curvature.fill(0);
    for (const [k, part] of parts.entries()) {
      gradient.add(weights[k], part.gradient);
      curvature.add(weights[k], part.curvature);
    }
    return dot(weights, values);
  }
  return { risk, parts, mix };
}

/** Σ weights_k·R_k(L) */
export const smoothSum =
  (makers: readonly SmoothRiskMaker[], weights: Float64Array): SmoothRiskMaker =>
  (setting) =>
    mixture(makers, weights, setting).risk;

/** A centre is at least this, so that a part that has lost all its weight can regain it. */
const LEAST_CENTRE = 1e-8;

/** max_k R_k(L), rounded to t·ln Σ_k centre_k·exp(R_k/t). */
export const smoothMaximum =
  (makers: readonly SmoothRiskMaker[]): SmoothRiskMaker =>
  (setting) => {
    const weights = new Float64Array(makers.length);
    const { risk, parts, mix } = mixture(makers, weights, setting);
    let centres = weights.map(() => 1 / makers.length);
    let [values, temperature, value] = [weights.slice(), 0, 0];
    const gap = () => largest(values) - dot(weights, values);
    /** How far each part may truly lie above the largest smooth value. Rounding can hide the largest part, which then has no weight. */
    const hidden = () => values.map((own, k) => Math.max(0, own + parts[k].error().gap - largest(values)));
    return {
      ...risk,
      evaluate(losses) {
        values = Float64Array.from(parts, (part) => part.evaluate(losses));
        temperature ||= 0.1 * (largestMagnitude(values) || setting.width);
        const top = largest(values);
        const powers = values.map((own, k) => centres[k] * Math.exp((own - top) / temperature));
        weights.set(scaled(powers, 1 / sum(powers)));
        value = top + temperature * Math.log(sum(powers));
        mix(values);
        return value;
      },
      hessianProduct(v, out) {
        risk.hessianProduct?.(v, out);
        const mean = risk.gradient.dot(v);
        for (const [k, { gradient }] of parts.entries())
          out.add((weights[k] * (gradient.dot(v) - mean)) / temperature, gradient);
      },
      error: () =>
        totalError([
          risk.error(),
          {
            proximal: Math.abs(dot(weights, values) - value),
            gap:
              gap() +
              dot(
                weights.map((weight) => 1 - weight),
                hidden(),
              ),
          },
        ]),
      recentre(factor, enough) {
        const excesses = hidden();
        for (const [k, part] of parts.entries()) part.recentre(factor, excesses[k] > enough ? 0 : enough / weights[k]);
        centres = weights.map((weight) => Math.max(weight, LEAST_CENTRE));
        if (gap() > enough) temperature /= Math.sqrt(factor);
      },
    };
  };

/** All the makers, if every risk has one. */
export const smoothParts = (risks: readonly Risk[]) =>
  risks.every(({ smoothed }) => smoothed) ? risks.map(({ smoothed }) => smoothed as SmoothRiskMaker) : undefined;

/** The mean of the largest losses that fill a mass. */
export const smoothTail = (mass: number) => smoothOverShift(smoothExpectation(quadraticLoss([0, 1 / mass])), 1);

/** The largest loss, which is any tail lighter than one row. */
export const smoothLargest: SmoothRiskMaker = (setting) => {
  const least = smallest(setting.p);
  const tail = smoothTail(least / 2)({ ...setting, width: setting.width / Math.sqrt(least) });
  // The tail's own gap counts every loss above the cut in full.
  let gap = 0;
  return {
    ...tail,
    evaluate(losses) {
      const value = tail.evaluate(losses);
      gap = Math.max(0, largest(losses.values) - tail.gradient.dot(losses));
      return value;
    },
    error: () => ({ proximal: tail.error().proximal, gap }),
    recentre: (factor, enough) => tail.recentre(gap > enough ? factor : 1, 0),
  };
};
