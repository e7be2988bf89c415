// What the solver's scans need to know of each feature.

import type { AmountFeature } from "../../encoders/amount.js";
import { filledMoments } from "../../encoders/moments.js";
import type { Feature } from "../../encoders/registry.js";
import { lookUp, sqlDouble } from "../../formats/sql/syntax.js";
import type { FeatureProfile } from "../prepare/profile.js";

export interface FeatureStatistics {
  /** The feature as the solver sees it. */
  readonly feature: Feature;
  /** The root mean square of each of its prepared columns. */
  readonly columnNorms: readonly number[];
  /** How unusual a row is in this feature, in SQL. Its mean is about the number of prepared columns. */
  readonly leverage: string;
  /** A small whole number that tells low values from high ones, in SQL. */
  readonly half: string;
}

/** Past this many mean distances, a deviation is the work of a few outliers, and hides the merely large values. */
const HEAVY_TAIL = 2;

/** `x` is the feature's column in the query. */
export function statisticsOf(
  given: Feature,
  found: FeatureProfile,
  x: string,
  rows: number,
  centred: boolean,
): FeatureStatistics {
  if (found.kind === "category") {
    const shares = found.counts.map((count) => count / rows);
    const leverage = lookUp([0, ...shares.map((share) => 1 / share)].map(sqlDouble), x);
    return { feature: given, columnNorms: shares.map(Math.sqrt), leverage, half: x };
  }
  const feature = given as Feature & AmountFeature;
  const { mean, deviation: own } = filledMoments({ ...found, median: feature.fill });
  const deviation = own || feature.scale;
  const missing = found.missingRows / rows;
  const value = missing ? `coalesce(${x}, ${sqlDouble(feature.fill)})` : x;
  const offset = `(${value} - ${sqlDouble(mean)})`;
  const isHeavy = found.distance > 0 && Math.sqrt(found.variance) > HEAVY_TAIL * found.distance;
  const leverages = [
    `${offset} * ${offset} * ${sqlDouble(deviation ** -2)}`,
    isHeavy && `abs(${value} - ${sqlDouble(found.median)}) / ${sqlDouble(found.distance)}`,
    feature.indicator &&
      lookUp(
        [1 - missing, missing].map((share) => sqlDouble(share && 0.5 / share)),
        `CAST(${x} IS NULL AS INTEGER)`,
      ),
  ];
  return {
    feature: centred ? ({ ...feature, centre: mean } as Feature) : feature,
    columnNorms: [
      Math.hypot(deviation, centred ? 0 : mean) / feature.scale,
      ...(feature.indicator ? [Math.sqrt(missing)] : []),
    ],
    leverage: leverages.filter(Boolean).join(" + "),
    half: `CASE WHEN ${x} > ${sqlDouble(found.median)} THEN 1 ELSE 0 END`,
  };
}
