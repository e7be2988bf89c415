import { dot } from "../../linalg/arrays.js";
import { upperQuantile } from "../../linalg/order.js";
import type { Affine } from "../form/affine.js";
import type { Form } from "../form/form.js";
import type { Interval, ScalarLoss } from "../types.js";

/**
 * v(z) = max over s in `slopes` of s·(z + shift) − stiffness·(s − centre)²/2: piecewise linear with stiffness 0, and
 * otherwise a parabola that turns into lines where its slope would leave the interval. The interval is finite, or with
 * a stiffness it may be [centre, ∞) or the whole line: `epigraph` has no form for another.
 */
export function quadraticLoss(slopes: Interval, { shift = 0, stiffness = 0, centre = 0 } = {}): ScalarLoss {
  const [low, high] = slopes;
  const linear = stiffness === 0;
  const slope = (z: number) =>
    linear ? (z + shift > 0 ? high : low) : Math.max(low, Math.min(high, centre + (z + shift) / stiffness));
  const conjugate = (s: number) => (stiffness * (s - centre) ** 2) / 2 - shift * s;
  const isParabola = low === -Infinity && high === Infinity;
  const corner = (form: Form, z: Affine) =>
    low === high
      ? z.times(low)
      : form
          .max(z, 0)
          .times(high - low)
          .plus(z, low);

  return {
    strictlyConvex: low === -Infinity,
    quadratic: { shift, stiffness, centre },
    simd: [0, 1 / stiffness, shift, low, high],
    slopes,
    kinks: linear ? [-shift] : undefined,
    slope,
    value: (z) => slope(z) * z - conjugate(slope(z)),
    conjugate,
    conjugateSlope: (s) => stiffness * (s - centre) - shift,
    mean: (losses, p, c) =>
      linear
        ? cornerMean(losses, p, shift - c, low, high)
        : curvedMean(losses, p, shift - c, low, high, stiffness, centre),
    bestShift: linear
      ? (losses, p, mean = 1) => upperQuantile(losses, p, (mean - low) / (high - low)) + shift
      : isParabola
        ? (losses, p, mean = 1) => dot(losses, p) + shift + (centre - mean) * stiffness
        : undefined,
    oceFrom: isParabola ? (mean, meanSlope) => mean - (stiffness * (meanSlope - 1) ** 2) / 2 : undefined,
    sql(z, literal, own) {
      const [argument, excess] = [`(${z} + ${literal(shift)})`, `(${own} - ${literal(centre)})`];
      if (linear) {
        const side = `CASE WHEN ${argument} > 0 THEN ${literal(high)} ELSE ${literal(low)} END`;
        return { slope: side, value: `${own} * ${argument}`, curvature: "0e0", limit: Infinity };
      }
      const free = `${literal(centre)} + ${argument} / ${literal(stiffness)}`;
      const above = low > -Infinity ? `greatest(${literal(low)}, ${free})` : free;
      const inside = [low > -Infinity && `${own} > ${literal(low)}`, high < Infinity && `${own} < ${literal(high)}`];
      const curvature = literal(1 / stiffness);
      return {
        slope: high < Infinity ? `least(${literal(high)}, ${above})` : above,
        value: `${own} * ${argument} - ${literal(stiffness / 2)} * ${excess} * ${excess}`,
        curvature: isParabola
          ? curvature
          : `CASE WHEN ${inside.filter(Boolean).join(" AND ")} THEN ${curvature} ELSE 0e0 END`,
        limit: Infinity,
      };
    },
    epigraph(form, loss) {
      const z = loss.plus(shift);
      if (linear) return corner(form, z);
      if (high === Infinity) return z.times(centre).plus(form.square(z, low === centre), 0.5 / stiffness);
      // The infimal convolution of the parabola and the corner.
      const inner = form.variable(z.block);
      return corner(form, z.minus(inner))
        .plus(inner, centre)
        .plus(form.square(inner), 0.5 / stiffness);
    },
  };
}

function cornerMean(losses: Float64Array, p: Float64Array, shift: number, low: number, high: number): number {
  let above = 0;
  let below = 0;
  for (let i = 0; i < losses.length; i++) {
    const z = losses[i] + shift;
    above += p[i] * (z + Math.abs(z));
    below += p[i] * (z - Math.abs(z));
  }
  return (high * above + low * below) / 2;
}

function curvedMean(
  losses: Float64Array,
  p: Float64Array,
  shift: number,
  low: number,
  high: number,
  stiffness: number,
  centre: number,
): number {
  let mean = 0;
  for (let i = 0; i < losses.length; i++) {
    const z = losses[i] + shift;
    const s = Math.max(low, Math.min(high, centre + z / stiffness));
    mean += p[i] * (s * z - 0.5 * stiffness * (s - centre) * (s - centre));
  }
  return mean;
}

/** v(z) = z + shift */
export const linearLoss = (shift = 0) => quadraticLoss([1, 1], { shift });
