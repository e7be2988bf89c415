// The support functions that take no cone program, each with its smooth form.

import { dot, largest, plusScaled, scaled, sum } from "../../linalg/arrays.js";
import { upperQuantile } from "../../linalg/order.js";
import { smoothLargest, smoothLinear, smoothSum, smoothTail } from "../smooth/combinators.js";
import type { DivergenceAround } from "../smooth/divergence.js";
import { divergenceSupport, smoothDivergence } from "../smooth/divergence.js";
import type { SmoothRiskMaker } from "../smooth/types.js";
import type { UncertaintySet } from "../types.js";

export type DirectSupport = Pick<UncertaintySet, "withSupport" | "smoothed" | "kinks">;

/** From a rule that gives the worst distribution. */
export const attainedAt =
  (worst: (z: Float64Array, p: Float64Array) => Float64Array): NonNullable<DirectSupport["withSupport"]> =>
  (p, use) =>
    use((z) => {
      const distribution = worst(z, p);
      return { value: dot(distribution, z), distribution };
    });

/** Pours a mass into the rows with the largest z, each up to its room. Rows that tie share what is left. */
function filled(z: Float64Array, rooms: Float64Array, mass: number, result = new Float64Array(z.length)) {
  const cut = upperQuantile(z, rooms, mass);
  const poured = new Float64Array(z.length);
  let tied = 0;
  for (let i = 0; i < z.length; i++) {
    poured[i] = rooms[i] * +(z[i] > cut);
    tied += rooms[i] * +(z[i] === cut);
  }
  const share = (mass - sum(poured)) / (tied || 1);
  for (let i = 0; i < z.length; i++) result[i] += poured[i] + share * rooms[i] * +(z[i] === cut);
  return result;
}

/** Adds a mass to the row with the largest z. */
function onLargest(z: Float64Array, mass: number, distribution: Float64Array = new Float64Array(z.length)) {
  distribution[Math.max(0, z.indexOf(largest(z)))] += mass;
  return distribution;
}

export const anyDistribution: DirectSupport = {
  withSupport: attainedAt((z) => onLargest(z, 1)),
  smoothed: smoothLargest,
  kinks: (z) => [largest(z)],
};

/** Σ|π − p| ≤ radius. The adversary moves a mass of half the radius from the least losses to the largest one. */
export function totalVariation(radius: number): DirectSupport {
  if (radius >= 2) return anyDistribution;
  const [moved, kept] = [radius / 2, 1 - radius / 2];
  return {
    withSupport: attainedAt((z, p) => onLargest(z, moved, filled(z, p, kept))),
    smoothed: smoothSum([smoothLargest, smoothTail(kept)], Float64Array.of(moved, kept)),
    kinks: (z, p) => [largest(z), upperQuantile(z, p, kept)],
  };
}

/** |π_i − p_i| ≤ scales_i. Each row gives up what it can, and that mass goes to the largest losses. */
export function box(scales: Float64Array): DirectSupport {
  function around(p: Float64Array) {
    const [given, rooms] = [new Float64Array(p.length), new Float64Array(p.length)];
    for (let i = 0; i < p.length; i++) {
      given[i] = Math.min(p[i], scales[i]);
      rooms[i] = given[i] + Math.min(1, scales[i]);
    }
    return { least: plusScaled(p, -1, given), rooms, mass: sum(given) };
  }
  return {
    withSupport(p, use) {
      const { least, rooms, mass } = around(p);
      return attainedAt((z) => filled(z, rooms, mass, least.slice()))(p, use);
    },
    smoothed(setting) {
      const { least, rooms, mass } = around(setting.p);
      const [fixed, total] = [smoothLinear(1, 0, least), sum(rooms)];
      const tail: SmoothRiskMaker = (own) => smoothTail(mass / total)({ ...own, p: scaled(rooms, 1 / total) });
      return (mass > 0 ? smoothSum([fixed, tail], Float64Array.of(1, mass)) : fixed)(setting);
    },
  };
}

export const withinDivergence = (around: DivergenceAround): DirectSupport => ({
  withSupport: divergenceSupport(around),
  smoothed: smoothDivergence(around),
});
