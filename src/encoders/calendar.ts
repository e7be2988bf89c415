// The cycles of a date column: a 0/1 column for each weekday, month or hour, in UTC.

import * as v from "valibot";
import { DAY } from "../table/dates.js";
import { dateFormatSchema } from "../table/formats.js";
import { listed } from "../table/names.js";
import type { Table } from "../table/table.js";
import { few } from "../wording.js";
import { type DatePlan, dateRead, readDates } from "./date.js";
import type { Encoder, Fitter, Printer } from "./encoder.js";
import { constant, type Expression, sumOf, times } from "./expression.js";
import { extentOf } from "./outliers.js";

const LEVELS = {
  weekday: "Mon Tue Wed Thu Fri Sat Sun".split(" "),
  month: "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" "),
  hour: Array.from({ length: 24 }, (_, hour) => `${hour}:00`),
};
type Part = keyof typeof LEVELS;

/** A missing date gives zeros. */
export const calendarSchema = v.strictObject({
  kind: v.literal("calendar"),
  column: v.string(),
  format: dateFormatSchema,
  part: v.picklist(Object.keys(LEVELS) as Part[]),
});

type CalendarFeature = v.InferOutput<typeof calendarSchema>;

/** In days. A whole hour that was rounded down on its way to a double must not fall into the hour before. */
const NUDGE = 1e-9;

function placeOf(part: Part, days: number): number {
  const date = new Date(Math.floor((days + NUDGE) * DAY));
  return part === "weekday" ? (date.getUTCDay() + 6) % 7 : part === "month" ? date.getUTCMonth() : date.getUTCHours();
}

const datePlanOf = ({ column, format }: CalendarFeature): DatePlan => ({ kind: "date", column, format });

export const calendarEncoder: Encoder<CalendarFeature> = {
  inputs: (feature) => [datePlanOf(feature)],
  width: ({ part }) => LEVELS[part].length,
  columns: ({ column, part }) =>
    LEVELS[part].map((level) => ({ name: `${column} ${part}=${level}`, column, kind: "flag", centre: 0, scale: 1 })),
  encode(feature, table) {
    const days = readDates(table, datePlanOf(feature));
    const width = LEVELS[feature.part].length;
    const bins = new Uint8Array(days.length).map((_, i) =>
      Number.isNaN(days[i]) ? width : placeOf(feature.part, days[i]),
    );
    return [{ width, bins }];
  },
};

/** The parts that a column has come round to again. Before that they would only repeat its trend. */
export function calendarPlans(table: Table, plan: DatePlan): CalendarFeature[] {
  const { column, format, limits } = plan;
  const days = readDates(table, plan).filter((value) => !Number.isNaN(value));
  const { low, high } = extentOf(limits ? Float64Array.from(limits) : days);
  const varies = (part: Part) => days.some((value) => placeOf(part, value) !== placeOf(part, days[0]));
  const hasDays = days.some((value) => new Date(value * DAY).getUTCDate() !== 1);
  const parts = { weekday: high - low >= 13 && hasDays, month: high - low >= 1.5 * 365, hour: true };
  return (Object.keys(LEVELS) as Part[])
    .filter((part) => parts[part] && varies(part))
    .map((part) => ({ kind: "calendar", column, format, part }));
}

export const calendarFitter: Fitter<CalendarFeature, CalendarFeature, CalendarFeature> = {
  summarise: (plan) => plan,
  fit: (plan) => plan,
};

const floor = (of: Expression): Expression => ({ op: "floor", of });
/** ⌊(factor·n + offset)/divisor⌋ of a whole number n. The half keeps a rounded quotient off the whole numbers. */
const quotient = (n: Expression, factor: number, offset: number, divisor: number) =>
  floor(sumOf(times(factor / divisor, n), constant((offset + 0.5) / divisor)));
/** The day within a period of `length`/4 days, from the day within the periods. */
const within = (n: Expression, length: number) =>
  sumOf(n, times(-1, quotient(quotient(n, 4, 3, length), length, 0, 4)));

/** By arithmetic alone, which every engine does alike. The month, from March, is by Neri and Schneider (2022). */
function termOf(part: Part, days: Expression, w: readonly number[]): Expression {
  const time = sumOf(days, constant(NUDGE));
  const day = floor(time);
  if (part === "hour") return { op: "lookup", of: floor(times(24, sumOf(time, times(-1, day)))), values: w };
  if (part === "weekday")
    return { op: "lookup", of: sumOf(day, constant(3), times(-7, quotient(day, 1, 3, 7))), values: w };
  const dayOfYear = within(within(sumOf(day, constant(719_468)), 146_097), 1461);
  return { op: "lookup", of: quotient(dayOfYear, 5, 2, 153), values: [...w.slice(2), ...w.slice(0, 2)] };
}

export const calendarPrinter: Printer<CalendarFeature> = {
  noun: "the dates",
  terms(feature, w) {
    const of = dateRead(datePlanOf(feature));
    return [{ op: "ifMissing", of, missing: constant(0), present: termOf(feature.part, of, w) }];
  },
  describe: (features) => ["Date parts", few(features.map(({ column, part }) => `the ${part} of ${listed([column])}`))],
};
