import { dot, largestMagnitude, powerMean, sumOfMagnitudes } from "../../linalg/arrays.js";
import type { Norm } from "../types.js";
import { euclideanMap, polyhedralMap, powerMap } from "./proximal-maps.js";

/** (Σ|x|^power)^(1/power) on vectors of length d, for a power from 1 to ∞. */
export function powerNorm(power: number, d: number): Norm {
  const polyhedral = power === 1 || power === Infinity;
  const flat = d ** (1 / power - 1 / 2);
  return {
    key: `power ${power.toPrecision(12)}`,
    power,
    polyhedral,
    threshold: power === 1 ? () => 1 : undefined,
    proximalMap: polyhedral ? polyhedralMap : power === 2 ? euclideanMap : powerMap,
    sums: polyhedral ? { all: 1 / power, top: 1 - 1 / power, count: 1 } : undefined,
    proximity: () => [Math.min(1, flat), Math.max(1, flat)],
    dual: () => powerNorm(1 / (1 - 1 / power), d),
    value(x) {
      if (power === 1) return sumOfMagnitudes(x);
      if (power === Infinity) return largestMagnitude(x);
      const squares = power === 2 ? dot(x, x) : 0;
      return squares > 1e-280 && squares < Infinity ? Math.sqrt(squares) : powerMean(x.map(Math.abs), undefined, power);
    },
    epigraph(form, x) {
      const magnitudes = form.abs(x);
      if (power === 1) return magnitudes.sum();
      if (power === Infinity) return form.upperBound(magnitudes);
      const size = x.block?.size ?? 1;
      return form.powerMean(power, magnitudes, 1 / size).times(size ** (1 / power));
    },
  };
}

/** The proximity constants of the dual norm. */
export function dualProximity(norm: Norm): [number, number] {
  const [low, high] = norm.proximity();
  return [1 / high, 1 / low];
}
