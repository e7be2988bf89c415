// A linear model as a query. The export and the engines both score through this file.

import { type Expression, type Read, readKey, readsOf } from "../../encoders/expression.js";
import { allTerms, scoreExpression } from "../../encoders/formula.js";
import type { Feature } from "../../encoders/registry.js";
import type { ModelData } from "../../model/model-data.js";
import { outputsOf } from "../../model/scoring.js";
import type { SqlColumn } from "./cells.js";
import { daysOf } from "./dates.js";
import type { Dialect } from "./dialects/dialect.js";
import { type Scope, sqlOf } from "./expression.js";
import { levelOf } from "./levels.js";
import { checkColumnCount, checkLength } from "./limits.js";
import { numberOf } from "./numbers.js";
import { asDouble, asText, select, sqlName, sqlValue } from "./syntax.js";

interface Linear {
  readonly w: ArrayLike<number>;
  readonly b: number;
}

/** Read f goes into this column: a number or NULL, or else a level's place counted from 1. */
export const featureName = (f: number) => `x${f}`;

export function readCell(read: Read, { dialect, columnOf }: Pick<Scoring, "dialect" | "columnOf">): string {
  if (read.op === "index") throw new Error("a table in an engine has no indices");
  const column = columnOf(read.column);
  if (read.op === "level") return levelOf(column, read.levels, dialect);
  return read.op === "date" ? daysOf(column, read.format, dialect) : numberOf(column, read, dialect);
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
  /** How this table's cells are read, if not as those of the training rows were. */
  readonly adapted?: (read: Read) => Read;
  /** Expressions over the table, which come out as k0, k1 and so on. */
  readonly carried: readonly string[];
}

/** Large cells can overflow a sum, and no label may rest on that. */
function finite(score: string, dialect: Dialect): string {
  const failure = dialect.fail(
    `'a row has the score ' || coalesce(${asText(score)}, 'NaN') || ', as a value is too large'`,
  );
  return `CASE WHEN ${dialect.isFinite(score)} THEN ${asDouble(score)} ELSE ${failure} END`;
}

/** The largest of several scores is a column too, since each class's probability needs it. */
function outputsIn(model: ModelData, dialect: Dialect) {
  const outputs = outputsOf(model);
  const scope = scopeOf([], dialect);
  const isShared = outputs.score.op === "max";
  const named = new Map(isShared ? [[outputs.score, "top_score"]] : []);
  return {
    outputs,
    shared: isShared ? [`${sqlOf(outputs.score, scope)} AS top_score`] : [],
    print: (node: Expression) => sqlOf(node, { ...scope, named }),
  };
}

/** A WITH clause whose last part, `scored`, has the carried columns and each classifier's score as s0, s1 and so on. */
export function scoredRows(model: ModelData, scoring: Scoring): string {
  const { preparation, classifiers } = model;
  const { dialect, from, carried, adapted = (read) => read } = scoring;
  const scope = { ...scopeOf(preparation.features, dialect), plus: "\n    + " };
  const kept = carried.map((_, k) => `k${k}`);
  const { shared } = outputsIn(model, dialect);
  const stages = Object.entries({
    risksvm_cells: [
      ...carried.map((sql, k) => `${sql} AS k${k}`),
      ...scope.reads.map((read, f) => `${readCell(adapted(read), scoring)} AS ${featureName(f)}`),
    ],
    risksvm_sums: [
      ...kept,
      ...(classifiers as Linear[]).map(({ w, b }, k) => `${sqlOf(scoreExpression(preparation, w, b), scope)} AS r${k}`),
    ],
    risksvm_scores: [...kept, ...classifiers.map((_, k) => `${finite(`r${k}`, dialect)} AS s${k}`)],
    scored: ["*", ...shared],
  });
  checkColumnCount(kept.length + Math.max(scope.reads.length, classifiers.length + shared.length), dialect);
  const fence = dialect.fence ? ` ${dialect.fence}` : "";
  return `WITH ${stages.map(([name, list], k) => `${name} AS (\n${select(list, stages[k - 1]?.[0] ?? from)}${fence}\n)`).join(", ")}`;
}

/** The predicted class's place, and the score and probability that `Model.decide` gives, over `scored`. */
export function decisionsOf(model: ModelData, dialect: Dialect) {
  const { outputs, print } = outputsIn(model, dialect);
  const { choice, score, probability } = outputs;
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
    `${scoring.dialect.lookUp(model.label.classes.map(sqlValue), choice)} AS prediction`,
    `${score} AS score`,
    ...(probability ? [`${probability} AS probability`] : []),
  ];
  const carried = keep.map(([, sql]) => sql);
  return checkLength(`${scoredRows(model, { ...scoring, carried })}\n${select(list, "scored")}`, scoring.dialect);
}
