// A linear model as a query. The export and the engines both score through this file.

import { type Feature, featureWidth } from "../../encoders/preparation.js";
import type { ModelData } from "../../model/model-data.js";
import { daysOf, levelOf, numberOf, type SqlColumn } from "./cells.js";
import type { Dialect } from "./dialects.js";
import { balanced, lookUp, select, sqlDouble, sqlName, sqlValue } from "./syntax.js";

interface Linear {
  readonly w: ArrayLike<number>;
  readonly b: number;
}

/** Feature f is read once into this column: a number or NULL, or else a level's place counted from 1. */
export const featureName = (f: number) => `x${f}`;

function readFeature(feature: Feature, column: SqlColumn, dialect: Dialect) {
  if (feature.kind === "category") return levelOf(column, feature.levels, dialect);
  return feature.kind === "date" ? daysOf(column, dialect, feature.order) : numberOf(column, dialect);
}

/** The prepared columns of a numeric feature, before scaling: its value less the centre, and its indicator. */
export function centredTerms(
  feature: Exclude<Feature, { kind: "category" }>,
  name: string,
  dialect: Dialect,
): string[] {
  const value = `(${dialect.orElse(name, sqlDouble(feature.fill))} - ${sqlDouble(feature.centre)})`;
  return feature.indicator ? [value, `CASE WHEN ${name} IS NULL THEN 1e0 ELSE 0e0 END`] : [value];
}

/** w·x − b, over the columns that `featureName` names. */
export function scoreOf(features: readonly Feature[], { w, b }: Linear, dialect: Dialect, operator?: string): string {
  let j = 0;
  const terms = features.flatMap((feature, f) => {
    const own = Array.from({ length: featureWidth(feature) }, () => w[j++]);
    if (!own.some(Boolean)) return [];
    if (feature.kind === "category") return [lookUp([0, ...own].map(sqlDouble), featureName(f))];
    return centredTerms(feature, featureName(f), dialect).map(
      (term, k) => `${sqlDouble(own[k] / (k ? 1 : feature.scale))} * ${term}`,
    );
  });
  return `${balanced(terms, operator)} - ${sqlDouble(b)}`;
}

export interface Scoring {
  readonly dialect: Dialect;
  readonly from: string;
  readonly columnOf: (name: string) => SqlColumn;
  /** Expressions over the table, which come out as k0, k1 and so on. */
  readonly carried: readonly string[];
}

/** A WITH clause whose last part, `scored`, has the carried columns and each classifier's score as s0, s1 and so on. */
export function scoredRows({ preparation: { features }, classifiers }: ModelData, scoring: Scoring): string {
  const { dialect, from, columnOf, carried } = scoring;
  const read = features.map(
    (feature, f) => `${readFeature(feature, columnOf(feature.column), dialect)} AS ${featureName(f)}`,
  );
  const scores = (classifiers as Linear[]).map((one, k) => `${scoreOf(features, one, dialect, "\n    + ")} AS s${k}`);
  return (
    `WITH risksvm_features AS (\n${select([...carried.map((sql, k) => `${sql} AS k${k}`), ...read], from)}\n), ` +
    `scored AS (\n${select([...carried.map((_, k) => `k${k}`), ...scores], "risksvm_features")}\n)`
  );
}

/** The predicted class's place, and the score and probability that `Model.decide` gives, over `scored`. */
export function decisionsOf({ classifiers, calibration }: ModelData) {
  const scores = classifiers.map((_, k) => `s${k}`);
  const binary = scores.length === 1;
  const score = binary ? "s0" : `greatest(${scores.join(", ")})`;
  const choose = (values: readonly string[]) =>
    binary
      ? `CASE WHEN s0 >= 0 THEN ${values[1]} ELSE ${values[0]} END`
      : `CASE ${score} ${scores.map((one, k) => `WHEN ${one} THEN ${values[k]}`).join(" ")} END`;
  if (!calibration) return { choose, score };
  const [slope, offset] = [calibration.slope, calibration.offset].map(sqlDouble);
  // Past 700 the exponential overflows, which some engines refuse.
  const odds = binary
    ? ["1e0", `exp(least(7e2, -(${slope} * s0 + ${offset})))`]
    : scores.map((one) => `exp(${slope} * (${one} - ${score}))`);
  return { choose, score, probability: `1e0 / ${balanced(odds)}` };
}

/** The query behind `predict`: the kept columns, then prediction, score and probability. */
export function predictionQuery(
  model: ModelData,
  keep: readonly (readonly [name: string, sql: string])[],
  scoring: Omit<Scoring, "carried">,
): string {
  const { choose, score, probability } = decisionsOf(model);
  const list = [
    ...keep.map(([name], k) => `k${k} AS ${sqlName(name)}`),
    `${choose(model.label.classes.map(sqlValue))} AS prediction`,
    `${score} AS score`,
    ...(probability ? [`${probability} AS probability`] : []),
  ];
  const carried = keep.map(([, sql]) => sql);
  return `${scoredRows(model, { ...scoring, carried })}\n${select(list, "scored")}`;
}
