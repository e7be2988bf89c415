// A column of numbers.
import * as v from "valibot";
import { numberFormatSchema } from "../table/formats.js";
import { listed } from "../table/names.js";
import { numbersOf } from "../table/number-column.js";
import type { Table } from "../table/table.js";
import { amountEncoder, amountFields, amountTerms, fitAmount } from "./amount.js";
import type { Fitter, Printer } from "./encoder.js";
import type { Amount } from "./expression.js";
import { type Moments, momentsOf } from "./moments.js";

export const numberSchema = v.strictObject({
  kind: v.literal("number"),
  ...amountFields,
  format: v.optional(numberFormatSchema),
});

type NumberFeature = v.InferOutput<typeof numberSchema>;
export type NumberPlan = Pick<NumberFeature, "kind" | "column" | "format">;

export const readNumbers = (table: Table, { column, format }: NumberPlan) => numbersOf(table, column, format);
export const numberRead = ({ column, format }: NumberPlan): Amount => ({ op: "number", column, format });

export const numberEncoder = amountEncoder<NumberFeature>(readNumbers);

export const numberFitter: Fitter<NumberPlan, NumberPlan & Moments, NumberFeature> = {
  summarise: (plan, sample) => ({ ...plan, ...momentsOf(readNumbers(sample.table, plan), sample) }),
  fit: ({ format, ...summary }, scaling) => ({
    kind: "number",
    ...fitAmount(summary, scaling),
    ...(format && { format }),
  }),
};

export const numberPrinter: Printer<NumberFeature> = {
  noun: "the numbers",
  terms: (feature, w) => amountTerms(numberRead(feature), feature, w),
  account(features) {
    const scaled = features.some(({ centre, scale }) => centre !== 0 || scale !== 1);
    const names = features.map(({ column }) => column);
    return ["Numbers", `${listed(names, 6)}; ${scaled ? "standardised" : "not scaled"}`];
  },
};
