import type { ScalarLoss } from "../types.js";
import { cappedExpSql, entropyTerm, SOFTNESS } from "./exponential.js";

const softplus = (z: number) => Math.max(z, 0) + Math.log1p(Math.exp(-Math.abs(z)));

/** v(z) = ln(1 + exp(rate·z)) */
export const softplusLoss = (rate: number): ScalarLoss => ({
  strictlyConvex: true,
  entropyRate: rate,
  simd: [2, rate, 0, 0, rate],
  slopes: [0, rate],
  mean(losses, p, shift) {
    let sum = 0;
    for (let i = 0; i < losses.length; i++) sum += p[i] * softplus(rate * (losses[i] - shift));
    return sum;
  },
  value: (z) => softplus(rate * z),
  slope: (z) => rate / (1 + Math.exp(-rate * z)),
  conjugate: (s) => entropyTerm(s / rate) + entropyTerm(1 - s / rate),
  conjugateSlope: (s) => Math.log((s + SOFTNESS) / (Math.max(rate - s, 0) + SOFTNESS)) / rate,
  sql: (z, literal, slope) => ({
    slope: `${literal(rate)} / (1 + ${cappedExpSql(`${literal(-rate)} * ${z}`)})`,
    value: `greatest(${literal(rate)} * ${z}, 0e0) + ln(1 + exp(-abs(${literal(rate)} * ${z})))`,
    curvature: `${slope} * (${literal(rate)} - ${slope})`,
    limit: Infinity,
  }),
  epigraph(form, z) {
    // exp(−bound) + exp(rate·z − bound) ≤ 1
    const [bound, share] = [form.variable(z.block), form.variable(z.block)];
    form.cone(0, share, 1, bound.times(-1));
    form.cone(0, share.times(-1).plus(1), 1, z.times(rate).minus(bound));
    return bound;
  },
});
