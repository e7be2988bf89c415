// What a model keeps of its training rows in order to notice that new ones differ.
import * as v from "valibot";

const numbers = v.array(v.number());
const pair = v.tuple([v.number(), v.number()]);

/** `shares[k]` of the filled cells lie from `edges[k − 1]` up to, but not at, `edges[k]`. */
const histogram = { edges: numbers, shares: numbers };

export const referenceSchema = v.strictObject({
  /** The size of the sample behind the shares. */
  rows: v.number(),
  columns: v.array(
    v.strictObject({
      column: v.string(),
      /** The share of empty cells. */
      missing: v.number(),
      /** Of numbers and dates, without the outliers. */
      range: v.optional(pair),
      /** The share of the rows that were outliers. */
      outliers: v.optional(v.number()),
      /** Of numbers: the first and last decile of the magnitudes other than 0. */
      sizes: v.optional(pair),
      /** Of categories: the share of new rows that can be expected to have an unseen level (Good and Turing). */
      unseen: v.optional(v.number()),
      /** Of categories: the commonest levels, in place of `edges`. The last share is that of all others. */
      levels: v.optional(v.array(v.string())),
      edges: v.optional(histogram.edges),
      shares: v.optional(histogram.shares),
    }),
  ),
  /** Of each row's highest score, before any `shifts`. */
  score: v.optional(v.strictObject({ rows: v.number(), ...histogram })),
});

export type Reference = v.InferOutput<typeof referenceSchema>;
export type ColumnReference = Reference["columns"][number];
