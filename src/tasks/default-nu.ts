// The ν of a preset that was given none.

import { hinge, l2, type Spec, squared } from "../catalogue/index.js";
import type { Sample } from "../catalogue/types.js";
import { dot, largest } from "../linalg/arrays.js";
import { rounded } from "../linalg/rounding.js";
import type { Steps } from "../linalg/steps.js";
import { quietly } from "../linalg/steps.js";
import { readSample } from "../problem/sample.js";
import { solveInSteps } from "../solver/solve.js";
import type { Data } from "../solver/types.js";
import { largestNu, type NuRange, usefulNuInSteps } from "../solver/useful-nu.js";

/** The range's lower end is needed only roughly, and what is found is never below the true one. */
const TOLERANCE = 1e-2;
/** From this many columns on, the linear program for the lower end can cost more than the fit. */
const MANY_COLUMNS = 1000;

/** Among many classes, past twice the share of all but the largest class, raising its intercept wins without end. */
function largestJointNu({ y, p }: Sample, intercept: boolean): number {
  const shares = new Float64Array(largest(y) + 1);
  for (let i = 0; i < y.length; i++) shares[y[i]] += p[i];
  return Math.min(1, intercept ? 2 * (1 - largest(shares)) : 1);
}

/** The useful range, or a good part of it. */
export function* rangeOf(data: Data, spec: Spec, timeLimit: number): Steps<NuRange> {
  const deadline = Date.now() + 1000 * timeLimit;
  const sample = readSample(data);
  const { signs, nonnegative, intercept = true } = spec;
  const max = spec.loss ? largestJointNu(sample, intercept) : largestNu(sample, { intercept });
  // This kernel parts any distinct rows, so there is no lower end to find, but a small ν would overfit.
  if (spec.kernel?.type === "rbf" || spec.kernels) return { min: max / 3, max };
  if (spec.loss || sample.inputColumns >= MANY_COLUMNS) {
    // The lower end is the least mean hinge loss, so that of any classifier is safe.
    const weight = 1 / sample.y.length;
    const steps = solveInSteps(
      data,
      { loss: spec.loss, risk: hinge(1), regularizer: [squared(l2(), weight)], signs, nonnegative, intercept },
      { tolerance: TOLERANCE, timeLimit },
    );
    const result = yield* quietly(steps);
    const min = "w" in result ? result.objective - (weight / 2) * dot(result.w, result.w) : max;
    if (spec.loss || min < max / 2 || Date.now() >= deadline) return { min: Math.min(min, max), max };
  }
  return yield* usefulNuInSteps(data, spec, { tolerance: TOLERANCE, deadline });
}

/**
 * A ν with few digits, a quarter of the way up the range. Near the top, a model sees little but the class means. After
 * `timeLimit` seconds, the part of the range that is known by then must do.
 */
export function* defaultNu(data: Data, spec: Spec, timeLimit = Infinity): Steps<number> {
  const { min, max } = yield* rangeOf(data, spec, timeLimit);
  const nu = min + (max - min) / 4;
  const candidates = [2, 3, 4].map((digits) => rounded(nu, digits));
  return candidates.find((short) => Math.abs(short - nu) <= (max - min) / 10) ?? nu;
}
