// A column of numbers.
import * as v from "valibot";
import { numberFormatSchema } from "../table/formats.js";
import { listed } from "../table/names.js";
import { numbersOf } from "../table/number-column.js";
import { type Column, columnOf, type Table } from "../table/table.js";
import { amountEncoder, amountFields, amountTerms, clipped, fitAmount } from "./amount.js";
import type { Fitter, Printer } from "./encoder.js";
import type { Amount } from "./expression.js";
import { truthOf } from "./levels.js";
import { type Moments, momentsOf } from "./moments.js";

export const numberSchema = v.strictObject({
  kind: v.literal("number"),
  ...amountFields,
  format: v.optional(numberFormatSchema),
  /** Every value was 0 or 1, so that false and true, or no and yes, can stand for them. */
  binary: v.optional(v.literal(true)),
});

type NumberFeature = v.InferOutput<typeof numberSchema>;
export type NumberPlan = Pick<NumberFeature, "kind" | "column" | "format" | "binary" | "limits" | "indicator">;

/** A fit reads each column several times, and again in every fold. */
const lastRead = new WeakMap<Column, { table: Table; format: NumberPlan["format"]; values: Float64Array }>();

export function readNumbers(table: Table, { column, format, binary }: NumberPlan): Float64Array {
  const cells = columnOf(table, column);
  if (binary && cells.words.length > 0) {
    const words = cells.words.map((word) => (truthOf(word) < 0 ? word : String(truthOf(word))));
    return numbersOf({ ...table, columns: [{ ...cells, words }] }, column, format);
  }
  const last = lastRead.get(cells);
  if (last?.table === table && last.format === format) return last.values;
  const values = numbersOf(table, column, format);
  lastRead.set(cells, { table, format, values });
  return values;
}

export const numberRead = ({ column, format, binary }: NumberPlan): Amount => ({
  op: "number",
  column,
  format,
  binary,
});

export const numberEncoder = amountEncoder<NumberFeature>(readNumbers);

export const numberFitter: Fitter<NumberPlan, NumberPlan & Moments, NumberFeature> = {
  summarise: (plan, sample) => ({
    ...plan,
    ...momentsOf(clipped(readNumbers(sample.table, plan), plan.limits), sample),
  }),
  fit: ({ format, binary, ...summary }, scaling) => ({
    kind: "number",
    ...fitAmount(summary, scaling),
    ...(format && { format }),
    ...(binary && { binary }),
  }),
};

export const numberPrinter: Printer<NumberFeature> = {
  noun: "the numbers",
  terms: (feature, w) => amountTerms(numberRead(feature), feature, w),
  describe(features) {
    const scaled = features.some(({ centre, scale }) => centre !== 0 || scale !== 1);
    const names = features.map(({ column }) => column);
    return ["Numbers", `${listed(names, 6)}; ${scaled ? "standardised" : "not scaled"}`];
  },
};
