// A column of categories: one 0/1 column for each level.

import * as v from "valibot";
import { describeValue, InputError } from "../errors.js";
import { rounded } from "../linalg/rounding.js";
import { byCodePoint, categoriesOf } from "../table/cells.js";
import { listed } from "../table/names.js";
import { counted, few } from "../wording.js";
import type { Encoder, Fitter, Printer } from "./encoder.js";
import { placesOf, truthOf } from "./levels.js";

const MAX_LEVELS = 100_000;

export const categorySchema = v.strictObject({
  kind: v.literal("category"),
  column: v.string(),
  /** "" is the empty cell. */
  levels: v.array(v.string()),
  /** Of the training weight. They are the prepared columns of an unseen level, which are else all 0. */
  shares: v.optional(v.array(v.number())),
});

type CategoryFeature = v.InferOutput<typeof categorySchema>;
type CategoryPlan = Pick<CategoryFeature, "kind" | "column">;

export interface CategorySummary extends CategoryPlan {
  /** One spelling for each `levelKey`, in any order. */
  readonly levels: readonly string[];
  /** The weight of each. */
  readonly weights: readonly number[];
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

export const categoryEncoder: Encoder<CategoryFeature> = {
  inputs: (feature) => [feature],
  width: ({ levels }) => levels.length,
  columns: ({ column, levels }) =>
    levels.map((level) => {
      const name = level ? `${column}=${level}` : `${column} missing`;
      return { name, column, kind: "flag", centre: 0, scale: 1 };
    }),
  encode: ({ column, levels, shares }, table) => [
    { width: levels.length, bins: placesOf(table, column, levels), average: shares },
  ],
};

/** The levels with their weights. Where all say yes or no, each answer is one level, in its commonest spelling. */
function merged({ levels, weights }: CategorySummary): [level: string, weight: number][] {
  const all = levels.map((level, k): [string, number] => [level, weights[k]]);
  if (levels.some((level) => level && truthOf(level) < 0)) return all;
  const byTruth = new Map<number, [string, number]>();
  for (const [level, weight] of all.sort(([a, light], [b, heavy]) => light - heavy || byCodePoint(a, b)))
    byTruth.set(truthOf(level), [level, weight + (byTruth.get(truthOf(level))?.[1] ?? 0)]);
  return [...byTruth.values()];
}

export const categoryFitter: Fitter<CategoryPlan, CategorySummary, CategoryFeature> = {
  summarise(plan, { table, rows, weights }) {
    const { levels, codes } = categoriesOf(table, plan.column);
    const totals = new Float64Array(levels.length);
    for (let i = 0; i < rows.length; i++) totals[codes[rows[i]]] += weights ? weights[rows[i]] : 1;
    return { ...plan, levels: levels.filter((_, k) => totals[k]), weights: Array.from(totals.filter(Boolean)) };
  },
  fit(summary) {
    const { column } = summary;
    checkLevelCount(column, summary.levels.length);
    const sorted = merged(summary).sort(([a], [b]) => byCodePoint(a, b));
    const total = sorted.reduce((sum, [, weight]) => sum + weight, 0);
    const shares = sorted.map(([, weight]) => rounded(weight / total, 12));
    return { kind: "category", column, levels: sorted.map(([level]) => level), shares };
  },
};

export const categoryPrinter: Printer<CategoryFeature> = {
  noun: "the categories",
  terms({ column, levels, shares = [] }, w) {
    const average = shares.reduce((total, share, k) => total + share * w[k], 0);
    return [{ op: "lookup", of: { op: "level", column, levels }, values: [average, ...w] }];
  },
  describe: (features) => [
    "Categories",
    few(features.map(({ column, levels }) => `${listed([column])} (${counted(levels.length, "level")})`)),
  ],
};
