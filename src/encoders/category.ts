// A column of categories: one 0/1 column for each level.
import * as v from "valibot";
import { describeValue, InputError } from "../errors.js";
import { byCodePoint, categoriesOf, levelKey } from "../table/cells.js";
import { listed } from "../table/names.js";
import type { Table } from "../table/table.js";
import type { Encoder, Fitter, OnNotice, Printer } from "./encoder.js";
import { counted, few } from "./wording.js";

const MAX_LEVELS = 100_000;

/** Levels are matched by `levelKey`. "" is the empty cell, and an unseen level gives zeros. */
export const categorySchema = v.strictObject({
  kind: v.literal("category"),
  column: v.string(),
  levels: v.array(v.string()),
});

type CategoryFeature = v.InferOutput<typeof categorySchema>;
type CategoryPlan = Pick<CategoryFeature, "kind" | "column">;

export interface CategorySummary extends CategoryPlan {
  /** One spelling for each `levelKey`, in any order. */
  readonly levels: readonly string[];
}

export function checkLevelCount(column: string, count: number): void {
  if (count > MAX_LEVELS)
    throw new InputError(
      (option) =>
        `column ${describeValue(column)} has ${count} categories, and the limit is ${MAX_LEVELS}; ` +
        `group the rare ones, or leave the column out with ${option("ignore")}`,
      { code: "limit", column },
    );
}

const levelPlaces = new WeakMap<readonly string[], Map<string, number>>();

/** Each row's place among the levels, or their number for an unseen one. */
export function placesOf(table: Table, column: string, known: readonly string[], onNotice?: OnNotice): Int32Array {
  const { levels, codes } = categoriesOf(table, column);
  const places = levelPlaces.get(known) ?? new Map(known.map((level, k) => [levelKey(level), k]));
  levelPlaces.set(known, places);
  const matches = Int32Array.from(levels, (level) => places.get(levelKey(level)) ?? known.length);
  for (const level of onNotice ? levels.filter((_, k) => matches[k] === known.length).slice(0, 5) : [])
    onNotice?.(
      `column ${describeValue(column)} has ${level ? describeValue(level) : "empty cells"}, ` +
        "unseen in training; there the column adds nothing to the score",
    );
  const bins = new Int32Array(codes.length);
  for (let row = 0; row < bins.length; row++) bins[row] = matches[codes[row]];
  return bins;
}

export const categoryEncoder: Encoder<CategoryFeature> = {
  inputs: ({ column }) => [column],
  width: ({ levels }) => levels.length,
  columns: ({ column, levels }) =>
    levels.map((level) => {
      const name = level ? `${column}=${level}` : `${column} missing`;
      return { name, column, kind: "flag", centre: 0, scale: 1 };
    }),
  encode: ({ column, levels }, table, onNotice) => [
    { width: levels.length, bins: placesOf(table, column, levels, onNotice) },
  ],
};

export const categoryFitter: Fitter<CategoryPlan, CategorySummary, CategoryFeature> = {
  summarise(plan, { table, rows }) {
    const { levels, codes } = categoriesOf(table, plan.column);
    const seen = new Uint8Array(levels.length);
    for (let i = 0; i < rows.length; i++) seen[codes[rows[i]]] = 1;
    return { ...plan, levels: levels.filter((_, k) => seen[k]) };
  },
  fit({ column, levels }) {
    checkLevelCount(column, levels.length);
    return { kind: "category", column, levels: levels.toSorted(byCodePoint) };
  },
};

export const categoryPrinter: Printer<CategoryFeature> = {
  noun: "the categories",
  terms: ({ column, levels }, w) => [{ op: "lookup", of: { op: "level", column, levels }, values: [0, ...w] }],
  account: (features) => [
    "Categories",
    few(features.map(({ column, levels }) => `${listed([column])} (${counted(levels.length, "level")})`)),
  ],
};
