// The parts of a model that not every format can carry.

import { type NumericFeature, preparedColumns } from "../../encoders/preparation.js";
import { InputError } from "../../errors.js";
import type { ModelData } from "../../model/model-data.js";
import { listed } from "../../table/names.js";
import type { DialectName } from "../sql/dialects.js";

export const OPTIONAL_PARTS = ["probabilities", "labels", "missing"] as const;

export interface ExportOptions {
  /** Parts to leave out: the probabilities, the labels' spelling, or the values that replace missing ones. */
  readonly without?: readonly (typeof OPTIONAL_PARTS)[number][];
  /** For `sql`: the engine (duckdb by default), the table to score ("data" by default), and columns to pass through. */
  readonly dialect?: DialectName;
  readonly table?: string;
  readonly keep?: readonly string[];
}

export function refuse(format: string, part: string, remedy = "export it as js, which carries everything"): never {
  throw new InputError(`the ${format} format cannot carry ${part}; ${remedy}`);
}

export const linearClassifiers = (model: ModelData, format: string) =>
  model.classifiers.map((one) =>
    "kernel" in one ? refuse(format, "this model's kernel", "export it as js, onnx or libsvm") : one,
  );

/** The features, for a format whose input is a matrix of numbers. */
export function numericFeatures({ preparation }: ModelData, format: string): NumericFeature[] {
  const remedy = "export it as sql or js, which include the preparation";
  const parts = { category: "the categories", date: "the dates", indicator: "the missing-value indicators" };
  for (const [kind, part] of Object.entries(parts)) {
    const found = preparation.features.filter((one) => one.kind === kind || (kind === "indicator" && kind in one));
    if (found.length > 0) refuse(format, `${part} of ${listed(found.map(({ column }) => column))}`, remedy);
  }
  return preparation.features as NumericFeature[];
}

/** w and b for columns in their original units. */
export function unscaled({ preparation }: ModelData, { w, b }: { w: readonly number[]; b: number }) {
  const columns = preparedColumns(preparation);
  const plain = w.map((value, j) => value / columns[j].scale);
  return { w: plain, b: plain.reduce((total, value, j) => total + value * columns[j].centre, b) };
}
