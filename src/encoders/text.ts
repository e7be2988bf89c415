// A column of free text, as TF-IDF: each term weighs (1 + ln count)·idf, in rows of unit length.
import * as v from "valibot";
import { byCodePoint } from "../table/cells.js";
import { listed } from "../table/names.js";
import { columnOf, isEmpty, once } from "../table/table.js";
import { counted, few } from "../wording.js";
import type { DriftStatistic, Encoder, Fitter, Printer } from "./encoder.js";
import { termsOf } from "./terms.js";

/** A term of one row teaches nothing about the next, and may be somebody's name. */
const FEWEST_ROWS = 2;
const COMMON_ROWS = 10;
const MOST_TERMS = 200_000;

export const textSchema = v.strictObject({
  kind: v.literal("text"),
  column: v.string(),
  /** Words and pairs of words. Any other term is passed over. */
  terms: v.array(v.string()),
  /** For each term, 1 + ln((1 + rows)/(1 + the rows that have it)). */
  idf: v.array(v.pipe(v.number(), v.gtValue(0))),
});

export type TextFeature = v.InferOutput<typeof textSchema>;
export type TextPlan = Pick<TextFeature, "kind" | "column">;

export interface TextSummary extends TextPlan {
  readonly weight: number;
  /** The terms that recur, each with the weight of its rows. */
  readonly found: readonly (readonly [term: string, weight: number])[];
}

const placesOf = once((terms: readonly string[]) => new Map(terms.map((term, j) => [term, j])));

export const textEncoder: Encoder<TextFeature> = {
  inputs: (feature) => [feature],
  width: ({ terms }) => terms.length,
  columns: ({ column, terms }) =>
    terms.map((word) => ({ name: `${column}: ${word}`, column, word, kind: "basis", centre: 0, scale: 1 })),
  encode({ column, terms, idf }, table) {
    const { idOf, codes, starts, ids, counts } = termsOf(columnOf(table, column));
    const places = new Int32Array(idOf.size).fill(-1);
    // From the smaller side, so that scoring one row does not cost a pass over the vocabulary.
    if (idOf.size < terms.length) for (const [term, id] of idOf) places[id] = placesOf(terms).get(term) ?? -1;
    else for (const [j, term] of terms.entries()) places[idOf.get(term) ?? idOf.size] = j;
    const most = codes.reduce((total, t) => total + starts[t + 1] - starts[t], 0);
    const [indptr, indices, values] = [new Int32Array(codes.length + 1), new Int32Array(most), new Float64Array(most)];
    const weights = new Float64Array(terms.length);
    let end = 0;
    for (let row = 0; row < codes.length; row++) {
      let squares = 0;
      for (let k = starts[codes[row]]; k < starts[codes[row] + 1]; k++) {
        const j = places[ids[k]];
        if (j < 0) continue;
        weights[j] = (1 + Math.log(counts[k])) * idf[j];
        squares += weights[j] ** 2;
        indices[end++] = j;
      }
      indices.subarray(indptr[row], end).sort();
      for (let k = indptr[row]; k < end; k++) values[k] = weights[indices[k]] / Math.sqrt(squares);
      indptr[row + 1] = end;
    }
    const width = terms.length;
    const filled = { indices: indices.subarray(0, end), values: values.subarray(0, end) };
    return [{ width, entries: { rows: codes.length, cols: width, indptr, ...filled } }];
  },
};

export const textFitter: Fitter<TextPlan, TextSummary, TextFeature> & DriftStatistic<TextFeature> = {
  summarise(plan, { table, rows, weights }) {
    const { idOf, codes, starts, ids } = termsOf(columnOf(table, plan.column));
    const [rowCounts, totals] = [new Int32Array(idOf.size), new Float64Array(idOf.size)];
    let weight = 0;
    for (const row of rows) {
      const own = weights ? weights[row] : 1;
      weight += own;
      for (let k = starts[codes[row]]; k < starts[codes[row] + 1]; k++) {
        rowCounts[ids[k]]++;
        totals[ids[k]] += own;
      }
    }
    // Weights count as rows do on average, so that their scale does not matter.
    const found: [string, number][] = [];
    for (const [term, id] of idOf)
      if (rowCounts[id] >= FEWEST_ROWS) found.push([term, (totals[id] * rows.length) / weight]);
    return { ...plan, weight: rows.length, found };
  },
  fit({ column, weight, found }) {
    const common = found.length > MOST_TERMS ? found.toSorted(([a, m], [b, n]) => n - m || byCodePoint(a, b)) : found;
    // In the order of first use, the terms would spell out the first texts.
    const kept = common.slice(0, MOST_TERMS).sort(([a], [b]) => (a < b ? -1 : 1));
    const idf = kept.map(([, own]) => Math.round(1000 * (1 + Math.log((1 + weight) / (1 + own)))) / 1000);
    return { kind: "text", column, terms: kept.map(([term]) => term), idf };
  },
  /** The share of a text's words that are common ones. Rarer terms would fit the training rows better than any others. */
  statistic({ column, terms, idf }, table) {
    const cells = columnOf(table, column);
    const { idOf, codes, starts, ids } = termsOf(cells);
    const most = idf.reduce((a, b) => Math.max(a, b), 0) - Math.log((1 + COMMON_ROWS) / (1 + FEWEST_ROWS));
    const [words, common] = [new Uint8Array(idOf.size), new Uint8Array(idOf.size)];
    for (const [term, id] of idOf) {
      if (term.includes(" ")) continue;
      words[id] = 1;
      common[id] = +(idf[placesOf(terms).get(term) ?? -1] <= most);
    }
    return Float64Array.from(codes, (t, row) => {
      const count = (marks: Uint8Array) =>
        ids.subarray(starts[t], starts[t + 1]).reduce((total, id) => total + marks[id], 0);
      return isEmpty(cells, row) ? Number.NaN : count(common) / Math.max(1, count(words));
    });
  },
};

export const textPrinter: Printer<TextFeature> = {
  noun: "the words",
  describe: (features) => [
    "Text",
    `${few(features.map(({ column, terms }) => `${listed([column])} (${counted(terms.length, "term")})`))}; words and pairs of words, as TF-IDF`,
  ],
};
