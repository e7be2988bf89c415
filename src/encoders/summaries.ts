// All that a preparation needs to know of the training rows. A SQL engine can compute the same.
import { describeValue, InputError } from "../errors.js";
import { byCodePoint } from "../table/cells.js";
import type { DateOrder } from "../table/dates.js";
import type { Feature, Preparation } from "./preparation.js";

export const MAX_LEVELS = 100_000;

/** A column that is learned from. */
export interface ColumnPlan {
  readonly column: string;
  readonly kind: Feature["kind"];
  readonly order?: DateOrder;
}

/** Weighted by the row weights, never the class weights. Rows of weight 0 do not count. */
export interface NumericSummary extends ColumnPlan {
  readonly kind: "number" | "date";
  /** The weight of the rows that have a value, and of those that do not. */
  readonly present: number;
  readonly missing: number;
  /** Of the values present; all 0 if there are none. The variance is the population's. */
  readonly mean: number;
  readonly variance: number;
  /** The mean of the two middle values, where half of the weight falls between them. */
  readonly median: number;
}

export interface CategorySummary extends ColumnPlan {
  readonly kind: "category";
  /** One spelling for each `levelKey`, with "" for empty cells, in any order. */
  readonly levels: readonly string[];
}

export type ColumnSummary = NumericSummary | CategorySummary;

export interface Scaling {
  readonly standardise: boolean;
  /** Without an intercept, centring would change the problem. */
  readonly centre: boolean;
  readonly missingIndicators: boolean;
}

/** A deviation below this share of the mean is rounding: the column is constant. */
const CONSTANT = 1e-14;

export function checkLevelCount(column: string, count: number): void {
  if (count > MAX_LEVELS)
    throw new InputError(
      `column ${describeValue(column)} has ${count} categories, and the limit is ${MAX_LEVELS}; ` +
        "group the rare ones, or leave the column out with --ignore",
    );
}

/** The moments after the missing values have become the median. */
export function filledMoments({ present, missing, median, mean, variance }: NumericSummary) {
  const share = missing / (present + missing);
  const offset = median - mean;
  return { mean: mean + share * offset, deviation: Math.sqrt((1 - share) * (variance + share * offset ** 2)) };
}

function featureFrom(summary: ColumnSummary, scaling: Scaling): Feature {
  const { column } = summary;
  if (summary.kind === "category") {
    checkLevelCount(column, summary.levels.length);
    return { kind: "category", column, levels: summary.levels.toSorted(byCodePoint) };
  }
  const { missing, median } = summary;
  const { mean, deviation } = filledMoments(summary);
  if (!Number.isFinite(deviation))
    throw new InputError(`column ${describeValue(column)} has values too large to square; rescale it`);
  return {
    kind: summary.kind,
    column,
    fill: median,
    centre: scaling.standardise && scaling.centre ? mean : 0,
    scale: scaling.standardise && deviation > CONSTANT * Math.abs(mean) ? deviation : 1,
    ...(scaling.missingIndicators && missing > 0 && { indicator: true }),
    ...(summary.order && { order: summary.order }),
  };
}

export const preparationFrom = (summaries: readonly ColumnSummary[], scaling: Scaling): Preparation => ({
  features: summaries.map((summary) => featureFrom(summary, scaling)),
});
