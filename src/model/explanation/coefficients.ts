import { isCurved } from "../../encoders/curve.js";
import { layoutOf, preparedColumns } from "../../encoders/preparation.js";
import { InputError } from "../../errors.js";
import type { Label } from "../../tasks/labels.js";
import { outputNames } from "../../tasks/predictions.js";
import type { ModelData } from "../model-data.js";
import { type Curve, curvesOf } from "./curves.js";

export interface Coefficient {
  /** "income", "housing=rent" or "income missing". */
  readonly name: string;
  /** The rise in the score for one more of the column's own unit (a day, for dates), or for having the level. */
  readonly coefficient: number;
  /** The deviation of its term over the training rows, which is comparable between columns. */
  readonly importance: number;
}

/** The score of `class` is `intercept` plus each coefficient times its column, in original units. */
export interface Coefficients {
  readonly class: Label;
  readonly intercept: number;
  /** Without those that are 0. */
  readonly terms: readonly Coefficient[];
  /** In a curved model, these add to the score too. */
  readonly curves?: readonly Curve[];
}

/** The w of each classifier. */
export function linearWeights({ classifiers }: ModelData): (readonly number[])[] {
  return classifiers.map((classifier) => {
    if ("w" in classifier && classifier.w) return classifier.w;
    throw new InputError(
      "a kernel model has no coefficient for each column; train a linear one to explain its scores",
      { code: "unsupported" },
    );
  });
}

/** The class that classifier k speaks for, or the name of its amount. */
export const classOfClassifier = ({ label }: ModelData, k: number): Label => outputNames(label)[k];

export function coefficientsOf(data: ModelData): Coefficients[] {
  const columns = preparedColumns(data.preparation);
  const ofCurves = layoutOf(data.preparation).flatMap(({ feature, width }) => new Array(width).fill(isCurved(feature)));
  return linearWeights(data).map((w, k) => {
    let intercept = -data.classifiers[k].b;
    const terms: Coefficient[] = [];
    for (const [j, { name, centre, scale }] of columns.entries()) {
      if (w[j] === 0 || ofCurves[j]) continue;
      intercept -= (w[j] * centre) / scale;
      const importance = Math.abs(w[j]) * (data.explanation?.deviations?.[j] ?? 1);
      terms.push({ name, coefficient: w[j] / scale, importance });
    }
    return {
      class: classOfClassifier(data, k),
      intercept,
      terms: terms.sort((a, b) => b.importance - a.importance),
      ...(ofCurves.includes(true) && { curves: curvesOf(data.preparation, w) }),
    };
  });
}
