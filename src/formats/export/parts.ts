// The parts of a model that not every format can carry.
import { isCurved } from "../../encoders/curve.js";

import { type Expression, type Read, readsOf } from "../../encoders/expression.js";
import { allTerms, hasFormula } from "../../encoders/formula.js";
import { featuresOf, inTableOrder, layoutOf, preparedColumns } from "../../encoders/preparation.js";
import { byKind, encoderOf, printerOf } from "../../encoders/registry.js";
import { InputError, type Wording, worded } from "../../errors.js";
import type { ModelData } from "../../model/model-data.js";
import type { ScorecardOptions } from "../../model/scorecard/scorecard.js";
import { listed } from "../../table/names.js";
import type { DialectName } from "../sql/dialects/index.js";

export const OPTIONAL_PARTS = ["probabilities", "labels", "missing", "limits"] as const;

export interface ExportOptions extends ScorecardOptions {
  /** Parts to leave out: the probabilities, the labels' spelling, the values that replace missing ones, or the limits on outliers. */
  readonly without?: readonly (typeof OPTIONAL_PARTS)[number][];
  /** For `sql`: the engine (duckdb by default), the table to score ("data" by default), and columns to pass through. */
  readonly dialect?: DialectName;
  readonly table?: string;
  readonly keep?: readonly string[];
}

export function refuse(
  format: string,
  part: string,
  remedy: Wording = "export it as js, which carries everything",
): never {
  throw new InputError((option) => `the ${format} format cannot carry ${part}; ${worded(remedy, option)}`, {
    code: "unsupported",
  });
}

export const linearClassifiers = (model: ModelData, format: string) =>
  model.classifiers.map((one) =>
    "kernel" in one ? refuse(format, "this model's kernel", "export it as js, onnx or libsvm") : one,
  );

/** The model without any text whose words all have the weight 0, as a sparse fit leaves them. */
export function withoutUnusedText(model: ModelData): ModelData {
  const { preparation, classifiers } = model;
  const unused = layoutOf(preparation).filter(
    ({ feature, start, width }) =>
      !hasFormula(feature) &&
      classifiers.every((one) => "w" in one && !one.w.slice(start, start + width).some(Boolean)),
  );
  if (unused.length === 0) return model;
  const isKept = (_: number, j: number) => unused.every(({ start, width }) => j < start || j >= start + width);
  const features = preparation.features.filter((own) => unused.every(({ feature }) => feature !== own));
  return {
    ...model,
    preparation: { ...preparation, features },
    classifiers: classifiers.map((one) => ("w" in one ? { ...one, w: one.w.filter(isKept) } : one)),
    explanation: undefined,
  };
}

/** Refuses the features that have no formula, or whose terms the format cannot print. */
export function checkTerms(
  { preparation }: ModelData,
  format: string,
  prints: (terms: Expression[]) => boolean,
  remedy?: string,
): void {
  for (const own of byKind(featuresOf(preparation)).reverse()) {
    const unfit = own.filter((feature) => !hasFormula(feature) || !prints(allTerms(feature)));
    if (unfit.length === 0) continue;
    const names = [
      ...new Set(unfit.flatMap((feature) => encoderOf(feature).inputs(feature)).map(({ column }) => column)),
    ];
    const part = printerOf(own[0]).noun + (names.length > 0 ? ` of ${listed(names)}` : "");
    if (isCurved(own[0]) && remedy)
      refuse(format, part, (option) => `${remedy}, or tune a straight model with ${option("curves", false)}`);
    refuse(format, part, hasFormula(own[0]) ? remedy : undefined);
  }
}

export const WITH_PREPARATION = "export it as sql or js, which include the preparation";

/** `readsIn`, for a format whose input is a matrix of numbers. */
export function numericReads(model: ModelData, format: string): Read[] {
  const areNumbers = (terms: Expression[]) => readsOf(terms).every(({ op }) => op === "number" || op === "index");
  return readsIn(model, format, areNumbers);
}

/** What each input column holds. */
export function readsIn(
  model: ModelData,
  format: string,
  prints: (terms: Expression[]) => boolean = () => true,
): Read[] {
  checkTerms(model, format, prints, WITH_PREPARATION);
  const reads = readsOf(featuresOf(model.preparation).flatMap(allTerms));
  return inTableOrder(model.preparation, reads, (read) => ("column" in read ? read.column : read.vector));
}

/** w and b for columns in their original units. */
export function unscaled({ preparation }: ModelData, { w, b }: { w: readonly number[]; b: number }) {
  const columns = preparedColumns(preparation);
  const plain = w.map((value, j) => value / columns[j].scale);
  return { w: plain, b: plain.reduce((total, value, j) => total + value * columns[j].centre, b) };
}
