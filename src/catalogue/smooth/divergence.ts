import { largest, smallest } from "../../linalg/arrays.js";
import { findRoot } from "../../linalg/line-search.js";
import { Vector } from "../../linalg/vector.js";
import { Workspace } from "../../linalg/workspace.js";
import type { SmoothRiskMaker } from "./types.js";
import { EQUATION_ROUNDING } from "./types.js";

/** φ* of a divergence, by its number in assembly/divergence.ts. */
export interface SmoothConjugate {
  readonly family: number;
  /** φ′, the u at which the worst distribution has a given density. */
  slope(density: number): number;
}

/** The worst distribution stays this share inside its radius, and is found to half of that. */
const MARGIN = 2e-9;

/**
 * The minimum over θ and η of θ + η·radius + η·E φ*((L − θ)/η) (Ben-Tal and others, 2013). A least η rounds the tip
 * at which all the largest losses tie.
 */
export const smoothDivergence =
  ({ family, slope }: SmoothConjugate, radius: number): SmoothRiskMaker =>
  ({ workspace, p, width }) => {
    const [losses, gradient, curvature, response] = Vector.several(workspace, 4, p.length);
    const [masses, sums] = [Vector.of(workspace, p), Vector.zeros(workspace, 6)];
    const outputs = { weights: gradient, curvatures: curvature, arguments: response, sums };
    const rows = workspace.record("Reweighting", { family, count: p.length, p: masses, losses, ...outputs });
    // No row has more than all the mass.
    const leastLevel = -slope(Math.min(1e15, 1 / smallest(p)));
    let leastLog = Math.log(0.1 * width);
    // θ is the largest loss plus η·level. Both are kept, as the guesses for the next evaluation.
    let [logPrice, meanArgument, level] = [Number.NaN, 0, 0];
    let [mass, divergence, conjugates, stiffness, variance, centre, excess] = [0, 0, 0, 0, 0, 0, 0];

    function sweep(top: number, log: number, at: number): [number, number, number] {
      workspace.simd.reweight(rows, top, Math.exp(log), at);
      const [values, total, moment, curvatures, first, second] = sums.values;
      [conjugates, mass, divergence, stiffness] = [values, total, moment - values, curvatures];
      [centre, variance] = [first / stiffness, second - (first * first) / stiffness];
      // The divergence once the level is right, to first order. While that is far off, so may the level be.
      const settled = divergence - centre * (mass - 1);
      excess = Math.log(Math.max(settled, 1e-300) / (radius * (1 - MARGIN)));
      const isFinal = Math.abs(excess) <= MARGIN / 2 || (log === leastLog && excess < 0);
      const slack = isFinal ? 0 : 0.1 * Math.min(1, Math.abs(excess)) * Math.min(1, radius, Math.abs(settled));
      // The logarithm of the mass is nearly linear in the level.
      return [Math.log(mass), -stiffness / mass, Math.max(slack, 1e-3 * EQUATION_ROUNDING)];
    }

    const gap = () => Math.exp(logPrice) * Math.max(0, (1 - 2 * MARGIN) * radius - divergence);
    return {
      gradient,
      curvature,
      evaluate(given) {
        const [top, mean] = [largest(losses.assign(given).values), masses.dot(losses)];
        // A small radius makes the risk the mean plus about √(2·radius) standard deviations.
        if (Number.isNaN(logPrice))
          logPrice = Math.log(Math.max(0, response.multiply(losses, losses).dot(masses) - mean ** 2) / radius) / 2;
        // The risk lies between the mean plus η·radius and the largest loss.
        const most = Math.max(leastLog, Math.log(Math.max(0, top - mean) / radius));
        let known = Math.min(most, Math.max(leastLog, logPrice));
        level = (mean - top) / Math.exp(known) - meanArgument;
        const excessAt = (log: number): [number, number, number] => {
          // To first order, a change of η scales every u about their centre.
          const guess = (level + centre) * Math.exp(known - log) - centre;
          const least = Math.max(leastLevel, (mean - top) / Math.exp(log));
          const found = findRoot((at) => sweep(top, log, at), guess || 0, { least, most: 0 });
          [known, level] = [log, found];
          return [excess, -variance / divergence, MARGIN / 2];
        };
        logPrice = findRoot(excessAt, known, { least: leastLog, most });
        const price = Math.exp(logPrice);
        meanArgument = (mean - top) / price - level;
        curvature.scale(1 / price);
        response.multiply(curvature).add(-centre, curvature);
        return top + price * (level + radius + conjugates);
      },
      hessianProduct(v, out) {
        const price = Math.exp(logPrice);
        out.multiply(curvature, v).add((-price * curvature.dot(v)) / stiffness, curvature);
        if (logPrice > leastLog && variance > 0) out.add((-price * response.dot(v)) / variance, response);
      },
      conjugate: () => (Math.abs(mass - 1) <= EQUATION_ROUNDING && divergence <= radius ? 0 : Infinity),
      error: () => ({ proximal: gap(), gap: gap() }),
      recentre(factor, enough) {
        // There is no centre to renew, so only a narrower tip can help.
        if (gap() > enough) leastLog -= 2 * Math.log(Math.max(2, factor));
      },
    };
  };

/** The same minimum with nothing rounded. Any θ and η bound it from above, so an error is on the safe side. */
export function divergenceSupport(conjugate: SmoothConjugate, radius: number, z: Float64Array, p: Float64Array) {
  const top = largest(z);
  const range = top - smallest(z);
  if (!(range > 0 && range < Infinity)) return top;
  const workspace = Workspace.acquire();
  try {
    const risk = smoothDivergence(conjugate, radius)({ workspace, p, width: 1e-15 / Math.max(1, radius) });
    const scaled = Vector.of(workspace, z);
    const { values } = scaled;
    for (let i = 0; i < values.length; i++) values[i] = (values[i] - top) / range;
    return top + range * Math.min(0, risk.evaluate(scaled));
  } finally {
    workspace.release();
  }
}
