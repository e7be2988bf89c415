// What numbers and dates share: a value that is filled, centred and scaled, and perhaps a flag for a missing one.
import * as v from "valibot";
import { describeValue, InputError } from "../errors.js";
import type { Table } from "../table/table.js";
import type { Block } from "./blocks.js";
import type { Encoder, Scaling } from "./encoder.js";
import { type Amount, constant, type Expression } from "./expression.js";
import { filledMoments, type Moments } from "./moments.js";
import type { Limits } from "./outliers.js";
import type { AmountPlan } from "./values.js";

export const amountFields = {
  column: v.string(),
  /** Replaces a missing value: the training median, unless that is the only value. */
  fill: v.number(),
  /** The range of the ordinary cells, in a column that had outliers. A value beyond it counts as its nearer end. */
  limits: v.optional(v.tuple([v.number(), v.number()])),
  /** The prepared value is (value − centre)/scale. */
  centre: v.number(),
  scale: v.pipe(v.number(), v.gtValue(0)),
  /** A second prepared column is 1 where the value is missing, and else 0. */
  indicator: v.optional(v.boolean()),
};

export type AmountFeature = v.InferOutput<v.StrictObjectSchema<typeof amountFields, undefined>>;

/** A deviation below this share of the mean is rounding: the column is constant. */
const CONSTANT = 1e-14;

/** The values, clipped to the limits. */
export function clipped(values: Float64Array, limits?: Limits): Float64Array {
  return limits ? values.map((value) => Math.max(limits[0], Math.min(limits[1], value))) : values;
}

/** The summary is of the values within their limits. */
export function fitAmount(
  summary: Moments & Pick<AmountFeature, "column" | "limits" | "indicator">,
  scaling: Scaling,
): AmountFeature {
  const { column, limits, present, missing, median, variance } = summary;
  const indicator = missing > 0 && (scaling.missingIndicators || summary.indicator);
  // In a column such as "1 or empty", the median would erase the only difference that there is.
  const isTick = present > 0 && missing > 0 && variance === 0 && !indicator;
  const fill = isTick ? +(median === 0) : median;
  const { mean, deviation } = filledMoments({ ...summary, median: fill });
  if (!Number.isFinite(deviation))
    throw new InputError(`column ${describeValue(column)} has values too large to square; rescale it`, {
      code: "data",
      column,
    });
  return {
    column,
    fill,
    ...(limits && { limits }),
    centre: scaling.standardise && scaling.centre ? mean : 0,
    scale: scaling.standardise && deviation > CONSTANT * Math.abs(mean) ? deviation : 1,
    ...(indicator && { indicator }),
  };
}

/** `read` gives each row's value, or NaN. */
export const amountEncoder = <Feature extends AmountFeature & AmountPlan>(
  read: (table: Table, feature: Feature) => Float64Array,
): Encoder<Feature> => ({
  inputs: (feature) => [feature],
  width: ({ indicator }) => (indicator ? 2 : 1),
  columns: ({ column, centre, scale, indicator }) => [
    { name: column, column, kind: "amount", centre, scale },
    ...(indicator ? [{ name: `${column} missing`, column, kind: "flag", centre: 0, scale: 1 } as const] : []),
  ],
  encode(feature, table) {
    const { fill, centre, scale, indicator } = feature;
    const cells = clipped(read(table, feature), feature.limits);
    const value: Block = { width: 1, cells, fill, centre, scale };
    if (!indicator) return [value];
    return [value, { width: 1, bins: new Uint8Array(cells.length).map((_, i) => +!Number.isNaN(cells[i])) }];
  },
});

export function amountTerms(
  of: Amount,
  { fill, limits, centre, scale }: AmountFeature,
  w: readonly number[],
): Expression[] {
  const terms: Expression[] = w[0] ? [{ op: "line", of, fill, limits, centre, slope: w[0] / scale }] : [];
  if (w[1]) terms.push({ op: "ifMissing", of, missing: constant(w[1]), present: constant(0) });
  return terms;
}
