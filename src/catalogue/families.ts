// The shapes that most risks share.

import { dot, largestMagnitude, plusScaled, powerMean, scaled, smallest } from "../linalg/arrays.js";
import { minimiseOnLine } from "../linalg/line-search.js";
import type { Affine } from "./form/affine.js";
import { onBlock } from "./form/affine.js";
import type { Form } from "./form/form.js";
import { linearLoss, quadraticLoss } from "./scalar/quadratic.js";
import { conjugatesAt } from "./scalar/targets.js";
import {
  smoothCentred,
  smoothComposition,
  smoothExpectation,
  smoothLinear,
  smoothOverShift,
  smoothSum,
} from "./smooth/combinators.js";
import { smoothRowLoss } from "./smooth/links.js";
import { smoothPowerMean } from "./smooth/power-mean.js";
import type { Risk, RiskTraits, RowLoss, ScalarLoss } from "./types.js";

export const isTranslationInvariant = ({ mass }: RiskTraits) => Math.abs(mass[0] - 1) + Math.abs(mass[1] - 1) < 1e-12;

export const DEVIATION = { monotone: false, distributional: true, mass: [0, 0], floor: 0 } as const;

/** The traits of a risk of which nothing else is known. */
export const ONLY_CONVEX: RiskTraits = {
  monotone: false,
  homogeneous: false,
  polyhedral: false,
  distributional: false,
  mass: [-Infinity, Infinity],
  floor: -Infinity,
};

function traitsOf({ quadratic, slopes, kinks, conjugate }: ScalarLoss): RiskTraits {
  return {
    monotone: slopes[0] >= 0,
    homogeneous: quadratic?.stiffness === 0 && quadratic.shift === 0,
    polyhedral: kinks !== undefined,
    kinked: kinks !== undefined && slopes[0] < slopes[1],
    distributional: true,
    mass: slopes,
    floor: slopes[0] <= 0 ? 0 - conjugate(0) : -Infinity,
  };
}

/** F(L) = E v(L) */
export function expectation(loss: ScalarLoss): Risk {
  const { kinks } = loss;
  return {
    traits: traitsOf(loss),
    separable: { loss, oce: false },
    value: (losses, p) => loss.mean(losses, p, 0),
    subgradient: (losses, p) => losses.map((z, i) => p[i] * loss.slope(z)),
    kinks: kinks && (() => kinks),
    epigraph: (form, losses, p) => loss.epigraph(form, losses).sum(p),
    smoothed: smoothExpectation(loss),
  };
}

/** A bound on each row's loss, on the block of z. */
export function rowLossEpigraph({ loss, targets }: RowLoss, form: Form, z: Affine): Affine {
  const bound = loss.epigraph(form, z);
  if (!targets) return bound;
  return bound.plus(z.times(onBlock(targets, z.block)), -1).plus(onBlock(conjugatesAt(loss, targets), z.block));
}

/** The mean of the rows' own losses. */
export function meanRowLoss({ loss, targets }: RowLoss): Risk {
  const plain = expectation(loss);
  if (!targets) return plain;
  const unknown = { monotone: false, homogeneous: false, distributional: false, mass: [-Infinity, Infinity] } as const;
  return {
    traits: { ...plain.traits, ...unknown, floor: 0 },
    separable: { loss, targets, oce: false },
    value(z, p) {
      const conjugates = conjugatesAt(loss, targets);
      let total = 0;
      for (let i = 0; i < z.length; i++) total += p[i] * (loss.value(z[i]) + conjugates[i] - targets[i] * z[i]);
      return total;
    },
    subgradient: (z, p) => z.map((value, i) => p[i] * (loss.slope(value) - targets[i])),
    epigraph: (form, z, p) => rowLossEpigraph({ loss, targets }, form, z).sum(p),
    smoothed: smoothComposition(smoothLinear(), smoothRowLoss({ loss, targets })),
  };
}

/** F(L) = min over c of mass·c + E v(L − c). `mass` lies strictly between the extreme slopes. */
function optimisedExpectation(loss: ScalarLoss, mass: 0 | 1, bestShift = loss.bestShift): Risk {
  const { kinks } = loss;
  const objective = (losses: Float64Array, p: Float64Array, c: number) => mass * c + loss.mean(losses, p, c);
  const shiftOf =
    bestShift ??
    ((losses, p) => minimiseOnLine((c) => objective(losses, p, c), dot(losses, p), largestMagnitude(losses) || 1).at);
  return {
    traits: { ...traitsOf(loss), ...(mass === 0 ? DEVIATION : { mass: [1, 1], floor: -Infinity }) },
    value: (losses, p) => objective(losses, p, shiftOf(losses, p)),
    kinks: kinks && ((losses, p) => kinks.map((kink) => kink + shiftOf(losses, p))),
    epigraph(form, losses, p) {
      const shift = form.variable();
      return loss.epigraph(form, losses.minus(shift)).sum(p).plus(shift, mass);
    },
    smoothed: smoothOverShift(smoothExpectation(loss), mass),
  };
}

/** F(L) = min over c of c + E v(L − c), the paper's (9). The slopes of v must reach 1. */
export function certaintyEquivalent(loss: ScalarLoss): Risk {
  // If 1 is an extreme slope, c runs off and leaves the mean.
  if (loss.slopes.includes(1)) return expectation(linearLoss(0 - loss.conjugate(1)));
  return { ...optimisedExpectation(loss, 1), separable: { loss, oce: true } };
}

/** D(L) = min over c of E v(L − c). `centre` gives the best c, where that has a closed form. */
export const deviation = (loss: ScalarLoss, centre?: ScalarLoss["bestShift"]): Risk =>
  optimisedExpectation({ ...loss, bestShift: centre }, 0);

/** F(L) = E L + t·D(L), which is monotone up to t = limit(least probability). */
export function meanPlus(t: number, spread: Risk, probabilities: Float64Array, limit: (q: number) => number): Risk {
  if (t === 0) return expectation(linearLoss());
  const { subgradient, distortion } = spread;
  return {
    traits: { ...spread.traits, monotone: t <= limit(smallest(probabilities)), mass: [1, 1], floor: -Infinity },
    value: (losses, p, evaluate) => dot(losses, p) + t * evaluate(spread, losses, p),
    subgradient: subgradient && ((losses, p) => plusScaled(p, t, subgradient(losses, p))),
    distortion: distortion && ((mass) => mass + t * distortion(mass)),
    kinks: spread.kinks,
    smoothed: spread.smoothed && smoothSum([smoothLinear(), spread.smoothed], Float64Array.of(1, t)),
    epigraph: (form, losses, p) => losses.sum(p).plus(spread.epigraph(form, losses, p), t),
  };
}

/** D(L) = (E (L − E L)₊^power)^(1/power) */
export function semiDeviation(power: number): Risk {
  return {
    traits: { ...DEVIATION, homogeneous: true, polyhedral: power === 1 },
    value: (losses, p) => powerMean(scaled(losses, 1, -dot(losses, p)), p, power),
    smoothed: smoothCentred(power === 1 ? smoothExpectation(quadraticLoss([0, 1])) : smoothPowerMean(power, false)),
    kinks: power === 1 ? (losses, p) => [dot(losses, p)] : undefined,
    epigraph(form, losses, p) {
      const mean = form.variable();
      form.require(losses.sum(p), mean);
      return form.powerMean(power, losses.minus(mean), p);
    },
  };
}
