import { largest, smallest } from "../../linalg/arrays.js";
import { findRoot } from "../../linalg/line-search.js";
import { Vector } from "../../linalg/vector.js";
import { Workspace } from "../../linalg/workspace.js";
import type { UncertaintySet } from "../types.js";
import type { SmoothRiskMaker } from "./types.js";
import { EQUATION_ROUNDING, equationAccuracy } from "./types.js";

/** The π with Σ p_i·φ(π_i/p_i) ≤ radius. Under a distance, each row has a φ of its own. */
export interface Divergence {
  /** The number of φ* in assembly/divergence.ts. */
  readonly family: number;
  readonly radius: number;
  /** An argument of φ* at which any row would have all the mass. */
  readonly largestArgument: number;
  /** One at which a row has next to none. */
  readonly leastArgument: number;
  readonly distance?: { readonly scales: Float64Array; readonly unit: number; readonly power: number };
}

export type DivergenceAround = (p: Float64Array) => Divergence;

/** The worst distribution stays this share inside its radius, and is found to half of that. */
const MARGIN = 2e-9;

/**
 * The minimum over θ and η of θ + η·radius + η·E φ*((L − θ)/η) (Ben-Tal and others, 2013). A least η rounds the tip
 * at which all the largest losses tie. On the tip it is centred on the last distribution, as a Bregman divergence.
 */
export const smoothDivergence =
  (around: DivergenceAround): SmoothRiskMaker =>
  ({ workspace, p, width }) => {
    const { family, radius, largestArgument, leastArgument, distance } = around(p);
    const [losses, gradient, curvature, response, centres, moved] = Vector.several(workspace, 6, p.length);
    const [masses, sums] = [Vector.of(workspace, p), Vector.zeros(workspace, 6)];
    const outputs = { weights: gradient, curvatures: curvature, arguments: response, sums };
    const shape = { family, unit: 0, power: 0, ...distance, scales: Vector.of(workspace, distance?.scales ?? []) };
    const rows = workspace.record("Reweighting", { ...shape, count: p.length, p: masses, losses, ...outputs });
    let leastLog = Math.log(0.1 * width);
    // θ is the largest loss plus η·level. Both are kept, as the guesses for the next evaluation.
    let [logPrice, meanArgument, level, lastMean, top, proximal] = [Number.NaN, 0, 0, 0, 0, 0];
    let [mass, divergence, conjugates, stiffness, variance, centre, excess] = [0, 0, 0, 0, 0, 0, 0];

    function sweep(log: number, at: number): [number, number, number] {
      workspace.simd.reweight(rows, top, Math.exp(log), at);
      const [values, total, moment, curvatures, first, second] = sums.values;
      [conjugates, mass, divergence, stiffness] = [values, total, moment - values, curvatures];
      [centre, variance] = [first / stiffness, second - (first * first) / stiffness];
      // The divergence once the level is right, to first order. While that is far off, so may the level be.
      const settled = divergence - centre * (mass - 1);
      excess = Math.log(Math.max(settled, 1e-300) / (radius * (1 - MARGIN)));
      const isFinal = Math.abs(excess) <= MARGIN / 2 || (log === leastLog && excess < 0);
      const room = Math.min(1, radius, Math.abs(settled)) / Math.max(1, Math.abs(centre));
      const slack = isFinal ? 0 : 0.1 * Math.min(1, Math.abs(excess)) * room;
      // The logarithm of the mass is nearly linear in the level.
      return [Math.log(mass), -stiffness / mass, Math.max(slack, equationAccuracy(p.length))];
    }

    /** Moves the guesses to first order, if the losses have moved little. */
    function follow(given: Vector, mean: number): void {
      const price = Math.exp(logPrice);
      const rise = logPrice > leastLog ? (response.dot(given) - response.dot(losses)) / variance : 0;
      const drift = (curvature.dot(given) - curvature.dot(losses)) / stiffness - centre * rise;
      const change = (mean - lastMean) / price - drift;
      if (!(Math.abs(rise) + Math.abs(change) < 0.3)) return;
      logPrice += Math.log1p(rise);
      meanArgument = (meanArgument + change) / (1 + rise);
    }

    /** E φ* at the centres, if there are any. */
    let centred: number | undefined;
    function gap(): number {
      const [price, least] = [Math.exp(logPrice), Math.exp(leastLog)];
      if (centred === undefined) return price * Math.max(0, (1 - 2 * MARGIN) * radius - divergence);
      const change = moved.combine(least / price, losses, -least, centres);
      return Math.max(0, largest(change.values) - gradient.dot(change));
    }
    return {
      gradient,
      curvature,
      evaluate(plain) {
        const given = centred === undefined ? plain : moved.combine(1, plain, Math.exp(leastLog), centres);
        const mean = masses.dot(given);
        follow(given, mean);
        lastMean = mean;
        top = largest(losses.assign(given).values);
        // θ is above this.
        const bottom = distance ? smallest(losses.values) : mean;
        // A small radius makes the risk the mean plus about √(2·radius) standard deviations. A distance has u near 1.
        const spread = () => Math.max(0, response.multiply(losses, losses).dot(masses) - mean ** 2);
        if (Number.isNaN(logPrice)) logPrice = Math.log(spread() / (distance ? 1 : radius)) / 2;
        // The risk lies between the mean plus η·radius and the largest loss.
        const most = Math.max(leastLog, Math.log(Math.max(0, top - mean) / radius));
        let known = Math.min(most, Math.max(leastLog, logPrice));
        level = (mean - top) / Math.exp(known) - meanArgument;
        const excessAt = (log: number): [number, number, number] => {
          // To first order, a change of η scales every u about their centre.
          const guess = (level + centre) * Math.exp(known - log) - centre;
          const least = Math.max(-largestArgument, (bottom - top) / Math.exp(log) - MARGIN);
          const found = findRoot((at) => sweep(log, at), guess || 0, { least, most: MARGIN });
          [known, level] = [log, found];
          return [excess, -variance / divergence, MARGIN / 2];
        };
        logPrice = findRoot(excessAt, known, { least: leastLog, most });
        const price = Math.exp(logPrice);
        meanArgument = (mean - top) / price - level;
        curvature.scale(1 / price);
        response.multiply(curvature).add(-centre, curvature);
        const value = top + price * (level + radius + conjugates);
        if (centred === undefined) return value;
        const rounded = value - Math.exp(leastLog) * (radius + centred);
        proximal = Math.max(0, gradient.dot(plain) - rounded);
        return rounded;
      },
      hessianProduct(v, out) {
        const price = Math.exp(logPrice);
        out.multiply(curvature, v).add((-price * curvature.dot(v)) / stiffness, curvature);
        if (logPrice > leastLog && variance > 0) out.add((-price * response.dot(v)) / variance, response);
      },
      conjugate: () => (Math.abs(mass - 1) <= EQUATION_ROUNDING && divergence <= radius ? 0 : Infinity),
      error: () => ({ proximal: centred === undefined ? gap() : proximal, gap: gap() }),
      recentre(factor, enough) {
        const [isWide, isOnTip] = [gap() > enough, logPrice <= leastLog];
        const [own, kept, rate] = [losses.values, centres.values, Math.exp(-logPrice)];
        for (let i = 0; isOnTip && i < own.length; i++)
          kept[i] = Math.max(leastArgument, (own[i] - top) * rate - level);
        // A centre does most of the work, and a narrow tip slows the steps. Once the radius binds, the tip is only in the way.
        if (isOnTip) leastLog -= isWide ? Math.log(factor) / 4 : 0;
        else if (centred !== undefined) leastLog -= Math.log(4);
        centred = isOnTip ? conjugates : undefined;
      },
    };
  };

/** The same minimum with nothing rounded. Any θ and η bound it from above, so an error is on the safe side. */
export const divergenceSupport =
  (around: DivergenceAround): NonNullable<UncertaintySet["withSupport"]> =>
  (p, use) => {
    const workspace = Workspace.acquire();
    try {
      const divergence = around(p);
      const risk = smoothDivergence(() => divergence)({ workspace, p, width: 1e-15 / Math.max(1, divergence.radius) });
      const scaled = Vector.zeros(workspace, p.length);
      return use((z) => {
        const top = largest(z);
        const range = top - smallest(z);
        if (!(range > 0 && range < Infinity)) return { value: top, distribution: p };
        const { values } = scaled;
        for (let i = 0; i < values.length; i++) values[i] = (z[i] - top) / range;
        return { value: top + range * Math.min(0, risk.evaluate(scaled)), distribution: risk.gradient.values };
      });
    } finally {
      workspace.release();
    }
  };
