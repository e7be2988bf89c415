// A column of dates, as the days since 1970-01-01 in UTC.
import * as v from "valibot";
import { datesOf } from "../table/date-column.js";
import { dateFormatSchema } from "../table/formats.js";
import { listed } from "../table/names.js";
import type { Table } from "../table/table.js";
import { amountEncoder, amountFields, amountTerms, fitAmount } from "./amount.js";
import type { Fitter, Printer } from "./encoder.js";
import type { Amount } from "./expression.js";
import { type Moments, momentsOf } from "./moments.js";
import { few } from "./wording.js";

export const dateSchema = v.strictObject({
  kind: v.literal("date"),
  ...amountFields,
  format: v.optional(dateFormatSchema),
  order: v.optional(v.picklist(["dmy", "mdy"])),
});

type DateFeature = v.InferOutput<typeof dateSchema>;
export type DatePlan = Pick<DateFeature, "kind" | "column" | "order" | "format">;

export const readDates = (table: Table, { column, order, format }: DatePlan) =>
  datesOf(table, column, format ?? { order });
export const dateRead = ({ column, order, format = { order } }: DatePlan): Amount => ({ op: "date", column, format });

export const dateEncoder = amountEncoder<DateFeature>(readDates);

export const dateFitter: Fitter<DatePlan, DatePlan & Moments, DateFeature> = {
  summarise: (plan, sample) => ({ ...plan, ...momentsOf(readDates(sample.table, plan), sample) }),
  fit: ({ order, format, ...summary }, scaling) => ({
    kind: "date",
    ...fitAmount(summary, scaling),
    ...(order && { order }),
    ...(format && { format }),
  }),
};

export const datePrinter: Printer<DateFeature> = {
  noun: "the dates",
  terms: (feature, w) => amountTerms(dateRead(feature), feature, w),
  account(features) {
    const names = features.map(({ column, order }) => listed([column]) + (order ? ` (${order})` : ""));
    return ["Dates", `${few(names)}; as days since 1970`];
  },
};
