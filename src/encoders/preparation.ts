// How a table's columns become the solver's, as plain JSON.
import * as v from "valibot";
import { isCurved } from "./curve.js";
import type { Input, PreparedColumn } from "./encoder.js";
import { indexedSchema } from "./indexed.js";
import { type AnyFeature, encoderOf, featureSchema } from "./registry.js";

export const preparationSchema = v.strictObject({
  features: v.pipe(
    v.array(featureSchema),
    v.check((all) => all.every((one, f) => f === 0 || isCurved(one) || !isCurved(all[f - 1])), "curves and pairs last"),
  ),
  /** With curves, which come last among the features: the columns in the order that the table had them. */
  columns: v.optional(v.array(v.string())),
  /** For a LIBSVM file, in place of `features`. */
  indexed: v.optional(indexedSchema),
});

export type Preparation = v.InferOutput<typeof preparationSchema>;

export const featuresOf = ({ features, indexed }: Preparation): readonly AnyFeature[] =>
  indexed ? [{ kind: "indexed", ...indexed }] : features;

/** Things that follow the features, in the order of the table's columns. */
export function inTableOrder<T>({ columns }: Preparation, items: T[], columnOf: (item: T) => string | undefined): T[] {
  const places = new Map<string | undefined, number>(columns?.map((column, place) => [column, place]));
  return columns ? items.toSorted((a, b) => Number(places.get(columnOf(a))) - Number(places.get(columnOf(b)))) : items;
}

/** The table's columns that are read, each once. */
export function inputsOf(preparation: Preparation): Input[] {
  const { features } = preparation;
  const inputs = new Map<string, Input>();
  for (const input of features.flatMap((one) => encoderOf(one).inputs(one)))
    if (!inputs.has(input.column)) inputs.set(input.column, input);
  return inTableOrder(preparation, [...inputs.values()], ({ column }) => column);
}

/** Each feature, with the place of its first prepared column and their number. */
export function layoutOf(preparation: Preparation) {
  let end = 0;
  return featuresOf(preparation).map((feature) => {
    const [start, width] = [end, encoderOf(feature).width(feature)];
    end += width;
    return { feature, start, width };
  });
}

/** The number of prepared columns. */
export const widthOf = (preparation: Preparation) =>
  layoutOf(preparation).reduce((total, { width }) => total + width, 0);

/** The prepared columns, in order. */
export const preparedColumns = (preparation: Preparation): PreparedColumn[] =>
  featuresOf(preparation).flatMap((feature) => encoderOf(feature).columns(feature));
