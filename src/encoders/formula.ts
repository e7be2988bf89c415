// A linear score as an expression.
import { constant, type Expression, sumOf } from "./expression.js";
import { layoutOf, type Preparation } from "./preparation.js";
import { type AnyFeature, encoderOf, printerOf } from "./registry.js";

export const hasFormula = (feature: AnyFeature) => "terms" in printerOf(feature);

function termsOf(feature: AnyFeature, w: readonly number[]): Expression[] {
  const terms = printerOf(feature).terms?.(feature, w);
  if (!terms) throw new Error(`a ${feature.kind} feature has no formula`);
  return terms;
}

/** w·x − b, without the features whose weights are all 0. */
export function scoreExpression(preparation: Preparation, weights: ArrayLike<number>, b: number): Expression {
  const w = Array.from(weights);
  const terms = layoutOf(preparation).flatMap(({ feature, start, width }) => {
    const own = w.slice(start, start + width);
    return own.some(Boolean) ? termsOf(feature, own) : [];
  });
  return { op: "sum", of: [...terms, constant(-b)] };
}

/** Terms that between them hold every read of the feature, in order. */
export const allTerms = (feature: AnyFeature) => termsOf(feature, new Array(encoderOf(feature).width(feature)).fill(1));

/** Each prepared column of a feature by itself. */
export function columnExpressions(feature: AnyFeature): Expression[] {
  const width = encoderOf(feature).width(feature);
  const all = allTerms(feature);
  if (all.length === width && all.every(({ op }) => op === "line")) return all;
  return Array.from({ length: width }, (_, j) => {
    const terms = termsOf(feature, new Array(width).fill(0).fill(1, j, j + 1));
    return terms.length === 1 ? terms[0] : sumOf(...terms);
  });
}
