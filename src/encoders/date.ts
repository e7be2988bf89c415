// A column of dates, as the days since 1970-01-01 in UTC.
import * as v from "valibot";
import { datesOf } from "../table/date-column.js";
import { dateFormatSchema } from "../table/formats.js";
import { listed } from "../table/names.js";
import type { Table } from "../table/table.js";
import { few } from "../wording.js";
import { amountEncoder, amountFields, amountTerms, clipped, fitAmount } from "./amount.js";
import type { Fitter, Printer } from "./encoder.js";
import type { Amount } from "./expression.js";
import { type Moments, momentsOf } from "./moments.js";

export const dateSchema = v.strictObject({
  kind: v.literal("date"),
  ...amountFields,
  format: dateFormatSchema,
  /** That of `format`, for programs that look for it here. */
  order: v.optional(v.picklist(["dmy", "mdy"])),
});

type DateFeature = v.InferOutput<typeof dateSchema>;
export type DatePlan = Pick<DateFeature, "kind" | "column" | "format" | "limits">;

export const readDates = (table: Table, { column, format }: DatePlan) => datesOf(table, column, format);
export const dateRead = ({ column, format }: DatePlan): Amount => ({ op: "date", column, format });

export const dateEncoder = amountEncoder<DateFeature>(readDates);

export const dateFitter: Fitter<DatePlan, DatePlan & Moments, DateFeature> = {
  summarise: (plan, sample) => ({ ...plan, ...momentsOf(clipped(readDates(sample.table, plan), plan.limits), sample) }),
  fit: ({ format, ...summary }, scaling) => ({
    kind: "date",
    ...fitAmount(summary, scaling),
    format,
    ...(format.order && { order: format.order }),
  }),
};

export const datePrinter: Printer<DateFeature> = {
  noun: "the dates",
  terms: (feature, w) => amountTerms(dateRead(feature), feature, w),
  describe(features) {
    const names = features.map(({ column, order }) => listed([column]) + (order ? ` (${order})` : ""));
    return ["Dates", `${few(names)}; as days since 1970`];
  },
};
