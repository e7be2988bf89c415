// The innermost query of every training scan: the columns that are used, each read once.

import type { Amount } from "../../encoders/expression.js";
import type { ColumnSummary, Scalar } from "../../encoders/registry.js";
import { readOf } from "../../encoders/values.js";
import { describeValue, InputError } from "../../errors.js";
import type { SqlColumn } from "../../formats/sql/cells.js";
import { featureName, readCell } from "../../formats/sql/scoring.js";
import { asDouble, asText, balanced, lookUp, placeIn, select, sqlDouble, sqlText } from "../../formats/sql/syntax.js";
import type { RemoteTable } from "../remote-table.js";

/** The part that each column plays. */
export interface Roles {
  /** A label of classes, or else one of amounts. Anomalies learn from neither. */
  readonly label?: string;
  readonly amount?: Amount;
  readonly exposure?: Amount;
  readonly weights?: Amount;
  readonly group?: string;
  /** The features, as the sample shows them. */
  readonly sampled: readonly Scalar<ColumnSummary>[];
}

/** Stands for NULL among whole numbers. */
const NO_NUMBER = "-9223372036854775807";
const CHECK_MODULUS = 65521;

/** A column of categories as it is stored, never NULL. Integers stay numbers, which are quicker to compare. */
export function storedValue(table: RemoteTable, name: string): string {
  const { sql, type } = table.column(name);
  return type === "integer" ? `coalesce(CAST(${sql} AS BIGINT), ${NO_NUMBER})` : `coalesce(${asText(sql)}, '')`;
}

/** The cell behind a stored value that has come back as text. */
export const cellOf = (stored: string, { type }: SqlColumn) =>
  stored === (type === "integer" ? NO_NUMBER : "") ? null : stored;

/** Turns stored values into their codes, counted from `first`, and any other into 0. */
export function coded(value: string, { type }: SqlColumn, codeOf: ReadonlyMap<string, number>, first = 0): string {
  const codes = Array.from(codeOf.values(), (code) => first + code);
  const literals = Array.from(codeOf.keys(), (stored) =>
    type === "integer" ? String(BigInt(stored)) : sqlText(stored),
  );
  if (codes.length > 16) return lookUp([0, ...codes].map(String), `coalesce(${placeIn(literals, value)}, 0)`);
  return `CASE ${value} ${literals.map((literal, k) => `WHEN ${literal} THEN ${codes[k]}`).join(" ")} ELSE 0 END`;
}

export const amountOf = (table: RemoteTable, read: Amount) =>
  readCell(read, { dialect: table.engine.dialect, columnOf: table.column });

export const weightOf = (table: RemoteTable, read?: Amount) => (read ? amountOf(table, read) : "1e0");

export function checkWeights(table: RemoteTable, name: string | undefined, bad: number): void {
  if (bad > 0)
    throw new InputError(
      `${table.name}, column ${describeValue(name)}: ${bad} weights are missing or negative; give numbers of at least 0`,
      { code: "data", column: name },
    );
}

function featureOf(table: RemoteTable, plan: Scalar<ColumnSummary>, complete: boolean): string {
  if (plan.kind === "category") return storedValue(table, plan.column);
  const { sql, type } = table.column(plan.column);
  const value = complete && type === "float" && !plan.format?.missing ? asDouble(sql) : amountOf(table, readOf(plan));
  if (!plan.limits) return value;
  const [low, high] = plan.limits.map(sqlDouble);
  const clipped = (x: string) => `CASE WHEN ${x} < ${low} THEN ${low} WHEN ${x} > ${high} THEN ${high} ELSE ${x} END`;
  return type === "text" ? table.engine.dialect.bind("_x", value, clipped("_x")) : clipped(value);
}

/**
 * The features, `label`, `grp`, `weight`, any `amount`, `exposure` and `extra` columns, and two hashes. `id` is the same
 * for rows that differ only in weight. The sum of `checksum` does not depend on the rows' order, and tells whether they
 * have changed. `complete` says which features are known to have no missing value.
 */
export function readRows(
  table: RemoteTable,
  { label, amount, exposure, weights, group, sampled }: Roles,
  complete: readonly boolean[] = [],
  extra: readonly string[] = [],
): string {
  const { hash } = table.engine.dialect;
  const list = [
    ...sampled.map((plan, f) => `${featureOf(table, plan, complete[f])} AS ${featureName(f)}`),
    `${label === undefined ? "''" : storedValue(table, label)} AS label`,
    ...(amount ? [`${amountOf(table, amount)} AS amount`] : []),
    ...(exposure ? [`${amountOf(table, exposure)} AS exposure`] : []),
    ...extra,
    `${group === undefined ? "''" : storedValue(table, group)} AS grp`,
    `${weightOf(table, weights)} AS weight`,
  ];
  // Hashing one mixture of the numbers is far cheaper than hashing each. No factor is a rational multiple of another.
  const [numbers, texts]: string[][] = [[], []];
  const mix = (value: string, scale: number) =>
    numbers.push(`${sqlDouble((2 + Math.sin(numbers.length + 1)) / scale)} * ${value}`);
  const mixLevel = (value: string, column: string) =>
    table.column(column).type === "integer" ? mix(`(${value} % 1000003)`, 1) : texts.push(value);
  for (const [f, summary] of sampled.entries()) {
    if (summary.kind === "category") mixLevel(featureName(f), summary.column);
    else {
      const spread = Math.sqrt(summary.variance) || 1;
      mix(`coalesce(${featureName(f)} - ${sqlDouble(summary.median)}, ${sqlDouble(Math.PI * spread)})`, spread);
    }
  }
  if (label !== undefined) mixLevel("label", label);
  if (group !== undefined) mixLevel("grp", group);
  // An amount's size is not known here, so it is hashed by itself.
  const id = [...(amount ? ["amount"] : []), ...(exposure ? ["exposure"] : [])].reduce(
    (inner, name) =>
      hash(`CAST(${inner} % ${2 ** 50} + ${hash(`coalesce(${name}, 0e0)`, [])} % ${2 ** 50} AS DOUBLE)`, []),
    hash(balanced(numbers), texts),
  );
  const identified = select(["*", `${id} AS id`], `(${select(list, table.from)})`);
  const checksum = weights === undefined ? "id" : `(id + ${hash("coalesce(weight, 0e0)", [])})`;
  return `(${select(["*", `${checksum} % ${CHECK_MODULUS} AS checksum`], `(${identified})`)})`;
}

/** The columns of `readRows` that every pass of the solver needs, besides the features and `id`. */
export const carriedBy = ({ amount, exposure }: Roles, { stratum }: { readonly stratum: string }) => [
  `${stratum} AS stratum`,
  "weight",
  "checksum",
  ...(amount ? ["amount"] : []),
  ...(exposure ? ["exposure"] : []),
];
