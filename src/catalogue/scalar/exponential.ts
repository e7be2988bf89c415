import { largest } from "../../linalg/arrays.js";
import type { ScalarLoss } from "../types.js";

/** s·ln s, continued to 0. */
export const entropyTerm = (s: number) => (s > 0 ? s * Math.log(s) : 0);

/** Added to a density inside a logarithm, so that a density of 0 has a finite slope. */
export const SOFTNESS = 1e-16;

/** A larger exponent could overflow in a sum. */
const LARGEST_EXPONENT = 300;
export const cappedExpSql = (power: string) => `exp(least(${LARGEST_EXPONENT}e0, ${power}))`;

/** v(z) = (exp(rate·z) − offset)/rate */
export function exponentialLoss(rate: number, offset: 0 | 1): ScalarLoss {
  const exp = offset ? Math.expm1 : Math.exp;
  const mean = (losses: Float64Array, p: Float64Array, shift: number) => {
    let sum = 0;
    for (let i = 0; i < losses.length; i++) sum += p[i] * exp(rate * (losses[i] - shift));
    return sum / rate;
  };
  return {
    strictlyConvex: true,
    entropyRate: rate,
    simd: [1, rate, offset, 0, Infinity],
    slopes: [0, Infinity],
    mean,
    value: (z) => exp(rate * z) / rate,
    slope: (z) => Math.exp(rate * z),
    conjugate: (s) => (entropyTerm(s) - s + offset) / rate,
    conjugateSlope: (s) => Math.log(s + SOFTNESS) / rate,
    bestShift(losses, p, slope = 1) {
      // Measured from the largest loss, no exponential overflows.
      const top = largest(losses);
      let sum = 0;
      for (let i = 0; i < losses.length; i++) sum += p[i] * Math.exp(rate * (losses[i] - top));
      return top + Math.log(sum / slope) / rate;
    },
    oceFrom: (_, meanSlope) => (Math.log(meanSlope) + 1 - offset) / rate,
    sql: (z, literal, slope) => ({
      slope: cappedExpSql(`${literal(rate)} * ${z}`),
      value: `(${slope} - ${literal(offset)}) / ${literal(rate)}`,
      curvature: `${literal(rate)} * ${slope}`,
      limit: LARGEST_EXPONENT / rate,
    }),
    conjugateSql: (s, literal) =>
      `(CASE WHEN ${s} > 0 THEN ${s} * ln(${s}) ELSE 0e0 END - ${s} + ${literal(offset)}) / ${literal(rate)}`,
    epigraph(form, z) {
      const power = form.variable(z.block);
      form.cone(0, power, 1, z.times(rate));
      return power.minus(offset).times(1 / rate);
    },
  };
}
