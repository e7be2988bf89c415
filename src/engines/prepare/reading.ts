// The innermost query of every training scan: the columns that are used, each read once.

import type { ColumnPlan, ColumnSummary } from "../../encoders/registry.js";
import { describeValue, InputError } from "../../errors.js";
import { daysOf, numberOf, placeIn, type SqlColumn, withPoints } from "../../formats/sql/cells.js";
import { featureName } from "../../formats/sql/scoring.js";
import { balanced, lookUp, select, sqlDouble, sqlText } from "../../formats/sql/syntax.js";
import type { Row } from "../clients/engine.js";
import type { RemoteTable } from "../remote-table.js";

/** The part that each column plays. */
export interface Roles {
  readonly label: string;
  readonly weights?: string;
  readonly group?: string;
  /** The features, as the sample shows them. */
  readonly rough: readonly ColumnSummary[];
}

/** Stands for NULL among whole numbers. */
const NO_NUMBER = -1e300;
const CHECK_MODULUS = 65521;

/** A column of categories as it is stored, never NULL. Integers stay numbers, which are quicker to compare. */
export function storedValue(table: RemoteTable, name: string): string {
  const column = table.column(name);
  return column.type === "integer"
    ? `coalesce(CAST(${column.sql} AS DOUBLE), ${sqlDouble(NO_NUMBER)})`
    : `coalesce(CAST(${withPoints(column, table.engine.dialect)} AS VARCHAR), '')`;
}

/** A stored value that has come back from the engine, as the text of a cell. */
export const cellOf = (value: Row[number], { type }: SqlColumn) =>
  type !== "integer" ? String(value) : Number(value) === NO_NUMBER ? "" : String(Number(value));

/** Turns the stored values that give these cells into their codes, counted from `first`, and any other into 0. */
export function coded(value: string, { type }: SqlColumn, codeOf: ReadonlyMap<string, number>, first = 0): string {
  const [cells, codes] = [[...codeOf.keys()], Array.from(codeOf.values(), (code) => first + code)];
  const literals = cells.map((cell) =>
    type === "integer" ? sqlDouble(cell ? Number(cell) : NO_NUMBER) : sqlText(cell),
  );
  if (cells.length > 16) return lookUp([0, ...codes].map(String), `coalesce(${placeIn(literals, value)}, 0)`);
  return `CASE ${value} ${literals.map((literal, k) => `WHEN ${literal} THEN ${codes[k]}`).join(" ")} ELSE 0 END`;
}

export function weightOf(table: RemoteTable, name?: string): string {
  return name === undefined ? "1e0" : numberOf(table.column(name), table.engine.dialect);
}

export function checkWeights(table: RemoteTable, name: string | undefined, bad: number): void {
  if (bad > 0)
    throw new InputError(
      `${table.name}, column ${describeValue(name)}: ${bad} weights are missing or negative; give numbers of at least 0`,
    );
}

function featureOf(table: RemoteTable, plan: ColumnPlan, complete: boolean): string {
  const { column, kind } = plan;
  if (kind === "category") return storedValue(table, column);
  const [stored, { dialect }] = [table.column(column), table.engine];
  if (kind === "date") return daysOf(stored, dialect, plan.order);
  return complete && stored.type === "float" ? `CAST(${stored.sql} AS DOUBLE)` : numberOf(stored, dialect);
}

/**
 * The features, `label`, `grp`, `weight`, and two hashes. `id` is the same for rows that differ only in weight. The sum of
 * `checksum` does not depend on the rows' order, and tells whether they have changed.
 * `complete` says which features are known to have no missing value.
 */
export function readRows(
  table: RemoteTable,
  { label, weights, group, rough }: Roles,
  complete: readonly boolean[] = [],
): string {
  const { hash } = table.engine.dialect;
  const list = [
    ...rough.map((plan, f) => `${featureOf(table, plan, complete[f])} AS ${featureName(f)}`),
    `${storedValue(table, label)} AS label`,
    `${group === undefined ? "''" : storedValue(table, group)} AS grp`,
    `${weightOf(table, weights)} AS weight`,
  ];
  // Hashing one mixture of the numbers is far cheaper than hashing each. No factor is a rational multiple of another.
  const [numbers, texts]: string[][] = [[], []];
  const mix = (value: string, scale: number) =>
    numbers.push(`${sqlDouble((2 + Math.sin(numbers.length + 1)) / scale)} * ${value}`);
  const mixLevel = (value: string, column: string) =>
    table.column(column).type === "integer" ? mix(`(greatest(${value}, -1e18) % 1.000003e6)`, 1) : texts.push(value);
  for (const [f, summary] of rough.entries()) {
    if (summary.kind === "category") mixLevel(featureName(f), summary.column);
    else {
      const spread = Math.sqrt(summary.variance) || 1;
      mix(`coalesce(${featureName(f)} - ${sqlDouble(summary.median)}, ${sqlDouble(Math.PI * spread)})`, spread);
    }
  }
  mixLevel("label", label);
  if (group !== undefined) mixLevel("grp", group);
  const identified = select(["*", `${hash(balanced(numbers), texts)} AS id`], `(${select(list, table.from)})`);
  const checksum = weights === undefined ? "id" : `(id + ${hash("coalesce(weight, 0e0)", [])})`;
  return `(${select(["*", `${checksum} % ${CHECK_MODULUS} AS checksum`], `(${identified})`)})`;
}
