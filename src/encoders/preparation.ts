// How a table's columns become the solver's, as plain JSON.
import * as v from "valibot";

const numeric = {
  column: v.string(),
  /** Replaces a missing value: the training median. */
  fill: v.number(),
  /** The prepared value is (value − centre)/scale. */
  centre: v.number(),
  scale: v.pipe(v.number(), v.gtValue(0)),
  /** A second prepared column is 1 where the value is missing, and else 0. */
  indicator: v.optional(v.boolean()),
};
const count = v.pipe(v.number(), v.integer(), v.minValue(0));

export const preparationSchema = v.strictObject({
  features: v.array(
    v.variant("kind", [
      v.strictObject({ kind: v.literal("number"), ...numeric }),
      /** The value is the days since 1970-01-01 in UTC. */
      v.strictObject({ kind: v.literal("date"), ...numeric, order: v.optional(v.picklist(["dmy", "mdy"])) }),
      /** One 0/1 column for each level, matched by `levelKey`. "" is the empty cell; an unseen level gives zeros. */
      v.strictObject({ kind: v.literal("category"), column: v.string(), levels: v.array(v.string()) }),
    ]),
  ),
  /** For a LIBSVM file, in place of `features`. Prepared column j is the index `first` + j, or `only[j]`. */
  indexed: v.optional(
    v.strictObject({
      first: v.picklist([0, 1]),
      count,
      only: v.optional(v.array(count)),
      /** Divisors. Sparse columns are never centred. */
      scales: v.optional(v.array(v.pipe(v.number(), v.gtValue(0)))),
    }),
  ),
});

export type Preparation = v.InferOutput<typeof preparationSchema>;
export type Feature = Preparation["features"][number];
export type NumericFeature = Exclude<Feature, { kind: "category" }>;
export type IndexedFeatures = NonNullable<Preparation["indexed"]>;

/** One of the solver's columns. Its value is (original − centre)/scale. */
export interface PreparedColumn {
  /** "income", "housing=rent", "income missing", or a LIBSVM index. */
  readonly name: string;
  /** The table's column behind it. */
  readonly column: string;
  readonly kind: "number" | "date" | "level" | "indicator";
  readonly level?: string;
  readonly centre: number;
  readonly scale: number;
}

export const featureWidth = (feature: Feature) =>
  feature.kind === "category" ? feature.levels.length : feature.indicator ? 2 : 1;

/** The number of prepared columns. */
export const widthOf = ({ features, indexed }: Preparation) =>
  indexed?.count ?? features.reduce((total, feature) => total + featureWidth(feature), 0);

/** The prepared columns, in order. */
export function preparedColumns({ features, indexed }: Preparation): PreparedColumn[] {
  if (indexed)
    return Array.from({ length: indexed.count }, (_, j) => {
      const name = String(indexed.only?.[j] ?? indexed.first + j);
      return { name, column: name, kind: "number", centre: 0, scale: indexed.scales?.[j] ?? 1 };
    });
  return features.flatMap((feature): PreparedColumn[] => {
    const { column } = feature;
    const flag = { column, centre: 0, scale: 1 };
    if (feature.kind === "category")
      return feature.levels.map((level) => ({
        name: level ? `${column}=${level}` : `${column} missing`,
        kind: "level",
        level,
        ...flag,
      }));
    const { kind, centre, scale } = feature;
    const value = { name: column, column, kind, centre, scale };
    return feature.indicator ? [value, { name: `${column} missing`, kind: "indicator", ...flag }] : [value];
  });
}
