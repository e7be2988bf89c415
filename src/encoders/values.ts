// A column of numbers or of dates, for an encoder that takes either.
import type { Table } from "../table/table.js";
import { type DatePlan, dateRead, readDates } from "./date.js";
import type { Input } from "./encoder.js";
import { type NumberPlan, numberRead, readNumbers } from "./number.js";

export type AmountPlan = NumberPlan | DatePlan;

export const isAmount = (input: Input): input is AmountPlan => input.kind === "number" || input.kind === "date";

/** NaN stands for a missing value. The result may be the table's own array. */
export const valuesOf = (table: Table, plan: AmountPlan) =>
  plan.kind === "date" ? readDates(table, plan) : readNumbers(table, plan);

export const readOf = (plan: AmountPlan) => (plan.kind === "date" ? dateRead(plan) : numberRead(plan));
