// What is decided once about how a column spells its values. A model records it, as plain JSON.
import * as v from "valibot";
import { DATE_PATTERNS, type DatePatternName } from "./dates.js";

/** Cells that the user named as missing, besides `MISSING_WORDS`. One that is a number matches by its value. */
const missing = v.optional(v.array(v.string()));

/** A cell is read by `numberPattern`. */
export const numberFormatSchema = v.strictObject({
  /** Left out for a point in a kind of file that has no other mark, which says nothing about other kinds. */
  decimal: v.optional(v.picklist([".", ","])),
  /** The currency, % or other unit beside the numbers. */
  unit: v.optional(v.string()),
  /** No value was beyond ±1, so that 7% can only mean 0.07. */
  fractions: v.optional(v.literal(true)),
  missing,
});

export const dateFormatSchema = v.strictObject({
  /** Those of `DATE_PATTERNS` that the column has. */
  patterns: v.optional(v.array(v.picklist(Object.keys(DATE_PATTERNS) as DatePatternName[]))),
  order: v.optional(v.picklist(["dmy", "mdy"])),
  /**
   * A year of two digits is among the hundred from this one, which is 1969 if left out. It is null if the dates span
   * too long a time to tell.
   */
  firstYear: v.optional(v.nullable(v.pipe(v.number(), v.integer(), v.minValue(0)))),
  missing,
});

export type NumberFormat = v.InferOutput<typeof numberFormatSchema>;
export type DateFormat = v.InferOutput<typeof dateFormatSchema>;
