// A linear model as a query. The export and the engines both score through this file.

import { type Expression, type Read, readKey, readsOf } from "../../encoders/expression.js";
import { allTerms, scoreExpression } from "../../encoders/formula.js";
import type { Feature } from "../../encoders/registry.js";
import type { ModelData } from "../../model/model-data.js";
import { outputsOf } from "../../model/scoring.js";
import { daysOf, levelOf, numberOf, type SqlColumn } from "./cells.js";
import type { Dialect } from "./dialects.js";
import { type Scope, sqlOf } from "./expression.js";
import { lookUp, select, sqlName, sqlValue } from "./syntax.js";

interface Linear {
  readonly w: ArrayLike<number>;
  readonly b: number;
}

/** Read f goes into this column: a number or NULL, or else a level's place counted from 1. */
export const featureName = (f: number) => `x${f}`;

function readCell(read: Read, { dialect, columnOf }: Scoring): string {
  if (read.op === "index") throw new Error("a table in an engine has no indices");
  const column = columnOf(read.column);
  if (read.op === "level") return levelOf(column, read.levels, dialect);
  return read.op === "date" ? daysOf(column, dialect, read.format.order) : numberOf(column, dialect);
}

/** The cells that the features read, and the scope in which `featureName` names them. */
export function scopeOf(features: readonly Feature[], dialect: Dialect): Scope & { reads: Read[] } {
  const reads = readsOf(features.flatMap(allTerms));
  const names = new Map(reads.map((read, f) => [readKey(read), featureName(f)]));
  return { reads, dialect, nameOf: (read) => names.get(readKey(read)) as string };
}

export interface Scoring {
  readonly dialect: Dialect;
  readonly from: string;
  readonly columnOf: (name: string) => SqlColumn;
  /** Expressions over the table, which come out as k0, k1 and so on. */
  readonly carried: readonly string[];
}

/** A WITH clause whose last part, `scored`, has the carried columns and each classifier's score as s0, s1 and so on. */
export function scoredRows({ preparation, classifiers }: ModelData, scoring: Scoring): string {
  const { dialect, from, carried } = scoring;
  const scope = { ...scopeOf(preparation.features, dialect), plus: "\n    + " };
  const read = scope.reads.map((one, f) => `${readCell(one, scoring)} AS ${featureName(f)}`);
  const scores = (classifiers as Linear[]).map(
    ({ w, b }, k) => `${sqlOf(scoreExpression(preparation, w, b), scope)} AS s${k}`,
  );
  return (
    `WITH risksvm_features AS (\n${select([...carried.map((sql, k) => `${sql} AS k${k}`), ...read], from)}\n), ` +
    `scored AS (\n${select([...carried.map((_, k) => `k${k}`), ...scores], "risksvm_features")}\n)`
  );
}

/** The predicted class's place, and the score and probability that `Model.decide` gives, over `scored`. */
export function decisionsOf(model: ModelData, dialect: Dialect) {
  const { choice, score, probability } = outputsOf(model);
  const print = (node: Expression) => sqlOf(node, scopeOf([], dialect));
  return { choice: print(choice), score: print(score), probability: probability && print(probability) };
}

/** The query behind `predict`: the kept columns, then prediction, score and probability. */
export function predictionQuery(
  model: ModelData,
  keep: readonly (readonly [name: string, sql: string])[],
  scoring: Omit<Scoring, "carried">,
): string {
  const { choice, score, probability } = decisionsOf(model, scoring.dialect);
  const list = [
    ...keep.map(([name], k) => `k${k} AS ${sqlName(name)}`),
    `${lookUp(model.label.classes.map(sqlValue), choice)} AS prediction`,
    `${score} AS score`,
    ...(probability ? [`${probability} AS probability`] : []),
  ];
  const carried = keep.map(([, sql]) => sql);
  return `${scoredRows(model, { ...scoring, carried })}\n${select(list, "scored")}`;
}
