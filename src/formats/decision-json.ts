// Predictions as JSON Lines. Unlike CSV, these need no guard against formulas, so kept cells are exact.
import { describeValue, InputError } from "../errors.js";
import type { Prediction } from "../model/prediction.js";
import { columnOf } from "../table/table.js";
import type { Batch } from "./decision-csv.js";

const OWN_KEYS = ["prediction", "score", "probabilities", "flags"];

export function decisionJsonLines({ table, kept }: Batch, predictions: readonly Prediction[]): string {
  const fields = kept.map(({ name, cell }) => {
    if (OWN_KEYS.includes(name))
      throw new InputError(
        `the kept column ${describeValue(name)} has the name of an output; rename it, or write CSV`,
        {
          field: "keep",
        },
      );
    const { numbers, mark, valueType } = columnOf(table, name);
    // The cells of a text file are all texts.
    const isNumber = (row: number) => !mark && !valueType && !Number.isNaN(numbers[row]);
    return (row: number) => [name, isNumber(row) ? Number(cell(row)) : cell(row) || null];
  });
  const lines = predictions.map(({ label, ...others }, row) =>
    JSON.stringify({ ...Object.fromEntries(fields.map((field) => field(row))), prediction: label, ...others }),
  );
  return lines.map((line) => `${line}\n`).join("");
}
