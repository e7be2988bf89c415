import { largest } from "../../linalg/arrays.js";
import { findRoot } from "../../linalg/line-search.js";
import { Vector } from "../../linalg/vector.js";
import type { SmoothRiskMaker } from "./types.js";
import { EQUATION_ROUNDING } from "./types.js";

/** φ* of a divergence, with its two derivatives, each as a function of u. It is finite below `limit`. */
export interface SmoothConjugate {
  readonly limit: number;
  /** φ*′(u), which is the worst distribution's density. */
  density(u: number): number;
  /** φ*(u) and φ*″(u), given that density. */
  value(u: number, density: number): number;
  curvature(density: number): number;
}

/** The worst distribution stays this share inside its radius, and is found to half of that. */
const MARGIN = 2e-9;

/**
 * The minimum over θ and η of θ + η·radius + η·E φ*((L − θ)/η) (Ben-Tal and others, 2013). A least η rounds the tip
 * at which all the largest losses tie.
 */
export const smoothDivergence =
  (conjugate: SmoothConjugate, radius: number): SmoothRiskMaker =>
  ({ workspace, p, width }) => {
    const [gradient, curvature, deviations, response] = Vector.several(workspace, 4, p.length);
    let leastLog = Math.log(0.1 * width);
    // θ is the largest loss plus η·level. Both are kept, as the guesses for the next evaluation.
    let [logPrice, level] = [Math.log(width), 0];
    let [mass, divergence, mean, stiffness, variance, meanDeviation] = [0, 0, 0, 0, 0, 0];

    function sweep(losses: Float64Array, top: number, price: number, at: number): [number, number, number] {
      const [weights, curvatures, own] = [gradient.values, curvature.values, deviations.values];
      let [total, conjugates, moment, second, first, squares] = [0, 0, 0, 0, 0, 0];
      for (let i = 0; i < losses.length; i++) {
        const u = (losses[i] - top) / price - at;
        const density = conjugate.density(u);
        const bend = p[i] * conjugate.curvature(density);
        own[i] = u;
        weights[i] = p[i] * density;
        curvatures[i] = bend / price;
        total += weights[i];
        conjugates += p[i] * conjugate.value(u, density);
        moment += weights[i] * u;
        second += bend;
        first += bend * u;
        squares += bend * u * u;
      }
      [mass, divergence, mean, stiffness] = [total, moment - conjugates, conjugates, second];
      [meanDeviation, variance] = [first / second, squares - (first * first) / second];
      // The logarithm of the mass is nearly linear in the level.
      return [Math.log(total), -second / total, 1e-3 * EQUATION_ROUNDING];
    }

    const gap = () => Math.exp(logPrice) * Math.max(0, (1 - 2 * MARGIN) * radius - divergence);
    return {
      gradient,
      curvature,
      evaluate(given) {
        const losses = given.values;
        const top = largest(losses);
        let known = logPrice;
        const excessAt = (log: number): [number, number, number] => {
          // A change of η moves the best level by this much, to first order.
          const guess = level - Math.max(-1, Math.min(1, log - known)) * meanDeviation;
          const least = -conjugate.limit * (1 - 1e-15);
          level = findRoot(
            (at) => sweep(losses, top, Math.exp(log), at),
            guess > least ? guess : Math.max(0, least / 2),
            1,
            least,
          );
          known = log;
          const excess = Math.log(Math.max(divergence, 1e-300) / (radius * (1 - MARGIN)));
          return [excess, -variance / divergence, MARGIN / 2];
        };
        logPrice = findRoot(excessAt, logPrice, 2, leastLog);
        const own = deviations.values;
        for (let i = 0; i < own.length; i++) own[i] -= meanDeviation;
        response.multiply(curvature, deviations);
        return top + Math.exp(logPrice) * (level + radius + mean);
      },
      hessianProduct(v, out) {
        const price = Math.exp(logPrice);
        out.multiply(curvature, v).add((-price * curvature.dot(v)) / stiffness, curvature);
        if (logPrice > leastLog && variance > 0) out.add((-price * response.dot(v)) / variance, response);
      },
      conjugate: () => (Math.abs(mass - 1) <= EQUATION_ROUNDING && divergence <= radius ? 0 : Infinity),
      error: () => ({ proximal: gap(), gap: gap() }),
      recentre(factor) {
        leastLog -= 2 * Math.log(factor);
      },
    };
  };
