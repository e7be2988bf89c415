// A linear model as a query. The export and the engines both score through this file.

import { type Amount, type Expression, type Read, readKey, readsOf } from "../../encoders/expression.js";
import { allTerms, scoreExpression } from "../../encoders/formula.js";
import type { Feature } from "../../encoders/registry.js";
import type { ModelData } from "../../model/model-data.js";
import { outputsOf } from "../../model/scoring.js";
import { quantileNames } from "../../tasks/predictions.js";
import { probabilityNames } from "../decision-csv.js";
import { cellFailure, type SqlColumn } from "./cells.js";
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

/** The cell that multiplies a predicted amount, if there is one. */
const exposureOf = ({ label }: ModelData): Amount[] =>
  label.exposure === undefined ? [] : [{ op: "number", column: label.exposure }];

/** All that a model reads of a row. */
export const readsOfModel = (model: ModelData): Read[] => [
  ...readsOf(model.preparation.features.flatMap(allTerms)),
  ...exposureOf(model),
];

function checkedExposure(value: string, { column }: Amount, dialect: Dialect): string {
  const text = `coalesce(${asText(value)}, '')`;
  const failure = cellFailure(
    { name: column, sql: value },
    dialect,
    "is no exposure; give a number of at least 0",
    text,
  );
  return `CASE WHEN ${value} >= 0 THEN ${value} ELSE ${failure} END`;
}

/** A model's outputs in SQL. Those that each class needs are worked out first, as the `shared` columns. */
function outputsIn(model: ModelData, dialect: Dialect) {
  const outputs = outputsOf(model);
  const named = new Map<Expression, string>();
  const print = (node: Expression) => sqlOf(node, { ...scopeOf([], dialect), named });
  const candidates = outputs.score.op === "max" ? { top_score: outputs.score, top_chance: outputs.probability } : {};
  const shared = Object.entries(candidates).flatMap(([name, node]) => {
    if (!node) return [];
    const column = `${print(node)} AS ${name}`;
    named.set(node, name);
    return [[`risksvm_${name}`, ["*", column]] as const];
  });
  return { outputs, shared, print };
}

/** A WITH clause whose last part, `scored`, has the carried columns and each classifier's score as s0, s1 and so on. */
export function scoredRows(model: ModelData, scoring: Scoring): string {
  const { preparation, classifiers } = model;
  const { dialect, from, carried, adapted = (read) => read } = scoring;
  const scope = { ...scopeOf(preparation.features, dialect), plus: "\n    + " };
  const kept = carried.map((_, k) => `k${k}`);
  const cells = readsOfModel(model).map((read, f) => `${readCell(adapted(read), scoring)} AS ${featureName(f)}`);
  const sums = [
    ...(classifiers as Linear[]).map(({ w, b }) => sqlOf(scoreExpression(preparation, w, b), scope)),
    ...exposureOf(model).map((read) => checkedExposure(featureName(scope.reads.length), read, dialect)),
  ];
  const { shared } = outputsIn(model, dialect);
  checkColumnCount(kept.length + Math.max(cells.length, sums.length + shared.length), dialect);
  const stages = [
    ["risksvm_cells", [...carried.map((sql, k) => `${sql} AS k${k}`), ...cells]],
    ["risksvm_sums", [...kept, ...sums.map((sql, k) => `${sql} AS r${k}`)]],
    ["risksvm_scores", [...kept, ...sums.map((_, k) => `${finite(`r${k}`, dialect)} AS s${k}`)]],
    ...shared,
  ] as const;
  const fence = dialect.fence ? ` ${dialect.fence}` : "";
  const parts = stages.map(
    ([name, list], k) =>
      `${k === stages.length - 1 ? "scored" : name} AS (\n${select(list, stages[k - 1]?.[0] ?? from)}${fence}\n)`,
  );
  return `WITH ${parts.join(", ")}`;
}

/** What `Model.decide` gives, over `scored`. `choice` is the predicted class's place. */
export function decisionsOf(model: ModelData, dialect: Dialect) {
  const { outputs, print } = outputsIn(model, dialect);
  const { amount, probability, probabilities = [], quantiles = {} } = outputs;
  const choice = print(outputs.choice);
  return {
    choice,
    prediction: amount ? finite(print(amount), dialect) : dialect.lookUp(model.label.classes.map(sqlValue), choice),
    score: print(outputs.score),
    probability: probability && print(probability),
    probabilities: probabilities.map(print),
    quantiles: Object.values(quantiles).map(print),
  };
}

/** The query behind `predict`: the kept columns, the decision, and if `eachClass` is set the probability of each class. */
export function predictionQuery(
  model: ModelData,
  keep: readonly (readonly [name: string, sql: string])[],
  scoring: Omit<Scoring, "carried">,
  eachClass = false,
): string {
  const { prediction, score, probability, probabilities, quantiles } = decisionsOf(model, scoring.dialect);
  const list = [
    ...keep.map(([name], k) => `k${k} AS ${sqlName(name)}`),
    `${prediction} AS prediction`,
    `${score} AS score`,
    ...(probability ? [`${probability} AS probability`] : []),
    ...quantileNames(model.label).map((name, k) => `${quantiles[k]} AS ${sqlName(name)}`),
    ...(eachClass ? probabilityNames(model).map((name, k) => `${probabilities[k]} AS ${sqlName(name)}`) : []),
  ];
  const carried = keep.map(([, sql]) => sql);
  return checkLength(`${scoredRows(model, { ...scoring, carried })}\n${select(list, "scored")}`, scoring.dialect);
}
