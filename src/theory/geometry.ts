// The dual solution as geometry: the paper's section 5.1.
import { isTranslationInvariant } from "../catalogue/families.js";
import { powerNorm } from "../catalogue/norms/power.js";
import type { Spec } from "../catalogue/spec.js";
import { InputError } from "../errors.js";
import { plusScaled, scaled, sumOfMagnitudes } from "../linalg/arrays.js";
import { readSample } from "../problem/sample.js";
import type { Data, Outcome } from "../solver/types.js";
import { checkedDual, marginProblem } from "./inputs.js";
import { sumOfRows } from "./rows.js";

export interface NearestPoints {
  /** The means of the two classes under `weights`. */
  readonly positive: Float64Array;
  readonly negative: Float64Array;
  /** μ = 2λ, which adds up to 1 over each class. */
  readonly weights: Float64Array;
  /** In the dual of the first term's norm, or in l2 if there is no term. */
  readonly distance: number;
}

/** For `cvar`, the nearest points of the two classes' convex hulls, reduced to the weights μ_i ≤ 2·p_i/ν. */
export function nearestPoints(data: Data, spec: Spec, { dual }: Pick<Outcome, "dual">): NearestPoints {
  const { objective, hasIntercept, sample } = marginProblem(data, spec);
  if (!isTranslationInvariant(objective.risk.traits) || !hasIntercept)
    throw new InputError(
      "nearest points need an intercept and a translation invariant risk, such as cvar; oce(risk) makes any risk one",
    );
  const weights = scaled(checkedDual(dual, sample), 2);
  if (sumOfMagnitudes(weights) === 0) throw new InputError("dual is all zeros; give the result of a bounded problem");
  const meanOf = (label: number) =>
    sumOfRows(
      data.x,
      weights.map((weight, i) => (data.y[i] === label ? weight : 0)),
    );
  const [positive, negative] = [meanOf(1), meanOf(-1)];
  const norm = objective.regularizer.terms[0]?.norm.dual() ?? powerNorm(2, positive.length);
  return { positive, negative, weights, distance: norm.value(plusScaled(positive, -1, negative)) };
}

/** The rows whose λ is not 0: those that hold the classifier in place. */
export function supportVectors(data: Data, result: Pick<Outcome, "dual"> & { gap?: number }): number[] {
  const sample = readSample(data);
  const dual = checkedDual(result.dual, sample);
  // At a gap g, a row clear of the margin keeps a share of about g of its weight, and a support vector about 1.
  const least = Math.sqrt(Math.max(1e-12, Math.min(1e-4, result.gap ?? 0))) * sumOfMagnitudes(dual);
  return Array.from(sample.kept).filter((row, k) => Math.abs(dual[row]) > least * sample.p[k]);
}
