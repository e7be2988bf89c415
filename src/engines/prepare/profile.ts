// One scan for all that the preparation needs: the classes, the groups, each category's levels and each number's moments.

import type { CategorySummary } from "../../encoders/category.js";
import type { Moments } from "../../encoders/moments.js";
import type { AmountPlan } from "../../encoders/values.js";
import { describeValue, InputError } from "../../errors.js";
import { featureName } from "../../formats/sql/scoring.js";
import { asText, select, sqlDouble } from "../../formats/sql/syntax.js";
import { classCodes, findLabelling, type Labelling } from "../../tasks/labels.js";
import type { TableOptions } from "../../tasks/options.js";
import { counted } from "../../wording.js";
import type { Row } from "../clients/engine.js";
import type { RemoteTable } from "../remote-table.js";
import { codesByValue, levelsOf, miniatureOf, type Tally } from "./levels.js";
import { cellOf, checkWeights, coded, type Roles, readRows } from "./reading.js";

type NumericSummary = AmountPlan & Moments;

export type AmountProfile = NumericSummary & {
  readonly missingRows: number;
  /** The mean absolute difference from the median. */
  readonly distance: number;
  readonly low: number;
  readonly high: number;
};

export type FeatureProfile =
  | AmountProfile
  /** `code` is the level's place among the sorted levels, counted from 1. `counts` are the rows of each level. */
  | (CategorySummary & { readonly code: string; readonly counts: readonly number[] });

/** Of the rows of positive weight. A stratum is one class within one group: class + classes·group. */
export interface Profile {
  /** Only of classes. Other rows are all of one class. */
  readonly labelling?: Labelling;
  readonly classes: number;
  /** Of the amounts, if the label has them. */
  readonly leastAmount: number;
  /** For each unit of any exposure, among the rows that have a weight. */
  readonly largestAmount: number;
  readonly groups: number;
  /** A row's stratum, in SQL. */
  readonly stratum: string;
  /** For each stratum. */
  readonly weights: Float64Array;
  readonly counts: Float64Array;
  readonly checksum: number;
  /** The medians are the sample's, until `prepare` has found those that matter. */
  readonly features: readonly FeatureProfile[];
  /** The missing values of each feature, in rows of any weight. */
  readonly missing: readonly number[];
}

/** The sum of column j. */
export const total = (rows: readonly Row[], j: number) => rows.reduce((sum, row) => sum + Number(row[j] ?? 0), 0);

/** The first columns of the result of a scan by label and group. */
export const [LABEL, GROUP, KEY, ROWS, WEIGHT] = [0, 1, 2, 3, 4];

export const talliesOf = (rows: readonly Row[], j: number) =>
  rows.map((row): Tally => [String(row[j]), Number(row[ROWS]), Number(row[WEIGHT])]);

export const emptyLabels = (table: RemoteTable, column: string, count: number) =>
  new InputError(
    `${table.name}, column ${describeValue(column)}: the label is NULL or empty in ${counted(count, "row")}; ` +
      "fill it in, or use a view without those rows",
    { code: "data", column },
  );

export function refuseEmptyLabels(table: RemoteTable, column: string, rows: readonly Row[]): void {
  const isEmpty = (row: Row) => !cellOf(String(row[LABEL]), table.column(column))?.trim();
  const count = total(rows.filter(isEmpty), ROWS);
  if (count > 0) throw emptyLabels(table, column, count);
}

/** The groups, and the code of each stored value. Without a column, all rows are one group. */
export const groupsOf = (table: RemoteTable, column: string | undefined, rows: readonly Row[]) =>
  column === undefined ? { levels: [""], codeOf: new Map([["", 0]]) } : levelsOf(table, column, talliesOf(rows, GROUP));

function numericProfile(sampled: NumericSummary, rows: readonly Row[], at: number, table: RemoteTable): FeatureProfile {
  const [missingRows, missing, first, second, absolute] = [0, 1, 2, 3, 4].map((k) => total(rows, at + k));
  if (!Number.isFinite(second))
    throw new InputError(
      `${table.name}, column ${describeValue(sampled.column)}: a value is infinite or too large to square; correct it`,
      { code: "data", column: sampled.column },
    );
  const present = missingRows === total(rows, ROWS) ? 0 : total(rows, WEIGHT) - missing;
  const shift = present && first / present;
  return {
    ...sampled,
    missingRows,
    low: rows.reduce((low, row) => Math.min(low, Number(row[at + 5] ?? low)), Infinity),
    high: rows.reduce((high, row) => Math.max(high, Number(row[at + 6] ?? high)), -Infinity),
    distance: present && absolute / present,
    missing,
    present,
    mean: sampled.median + shift,
    variance: present && Math.max(0, second / present - shift ** 2),
  };
}

function categoryProfile(
  sampled: CategorySummary,
  rows: readonly Row[],
  at: number,
  table: RemoteTable,
  name: string,
): FeatureProfile {
  const column = table.column(sampled.column);
  const found = rows.flatMap((row) => Object.entries<number>(JSON.parse(String(row[at]))));
  const { levels, counts, codeOf } = levelsOf(
    table,
    sampled.column,
    found.map(([value, count]) => [value, count, count]),
  );
  return { ...sampled, levels, counts, weights: counts, code: coded(name, column, codeOf, 1) };
}

const [CHECKSUM, LEAST, LARGEST, UNLABELLED, UNEXPOSED, FEATURES] = [5, 6, 7, 8, 9, 10];

function classesOf(
  table: RemoteTable,
  label: string | undefined,
  rows: readonly Row[],
  { positive, categorical }: TableOptions,
) {
  if (label === undefined) return { classOf: new Map([["", 0]]), code: "0" };
  const { miniature, weights, rowOf } = miniatureOf(table, label, talliesOf(rows, LABEL));
  const labelling = findLabelling(miniature, label, weights, positive, categorical);
  const classOf = codesByValue(rowOf, classCodes(miniature, labelling));
  return { labelling, classOf, code: coded("label", table.column(label), classOf) };
}

function checkAmounts(table: RemoteTable, { amount, exposure }: Roles, unlabelled: number, unexposed: number): void {
  if (amount && unlabelled > 0) throw emptyLabels(table, amount.column, unlabelled);
  if (exposure && unexposed > 0)
    throw new InputError(
      `${table.name}, column ${describeValue(exposure.column)}: ${unexposed} exposures are missing, negative, ` +
        "or 0 beside an amount above 0; correct them",
      { code: "data", column: exposure.column },
    );
}

export async function profileOf(table: RemoteTable, roles: Roles, options: TableOptions): Promise<Profile> {
  const sums = roles.sampled.map((summary, f) => {
    const x = featureName(f);
    if (summary.kind === "category") return [table.engine.dialect.counts(x)];
    // Moments about a value near the mean lose no digits.
    const offset = `(${x} - ${sqlDouble(summary.median)})`;
    return [
      `count(*) - count(${x})`,
      `sum(CASE WHEN ${x} IS NULL THEN weight END)`,
      `sum(weight * ${offset})`,
      `sum(weight * ${offset} * ${offset})`,
      `sum(weight * abs${offset})`,
      `min(${x})`,
      `max(${x})`,
    ];
  });
  // A row without exposure counts for the preparation, but tells the solver nothing.
  const unexposed = roles.exposure ? "WHEN weight > 0 AND exposure = 0 THEN 2 " : "";
  const sign = `CASE ${unexposed}WHEN weight > 0 THEN 1 WHEN weight = 0 THEN 0 ELSE -1 END`;
  const ofAmounts = [
    roles.amount ? "min(amount)" : "0",
    roles.amount ? `max(CASE WHEN weight > 0 THEN amount${roles.exposure ? " / nullif(exposure, 0)" : ""} END)` : "0",
    roles.amount ? "count(*) - count(amount)" : "0",
    roles.exposure
      ? "count(*) - count(CASE WHEN exposure > 0 OR exposure = 0 AND (amount = 0 OR weight = 0) THEN 1 END)"
      : "0",
  ];
  const own = [asText("label"), asText("grp"), sign, "count(*)", "sum(weight)", "sum(checksum)", ...ofAmounts];
  const all = await table.scan(`${select([...own, ...sums.flat()], readRows(table, roles))} GROUP BY label, grp, 3`);

  if (roles.label !== undefined) refuseEmptyLabels(table, roles.label, all);
  checkWeights(
    table,
    roles.weights?.column,
    total(
      all.filter((row) => row[KEY] === -1),
      ROWS,
    ),
  );
  const weighed = all.filter((row) => Number(row[KEY]) > 0);
  const rows = all.filter((row) => row[KEY] === 1);
  if (!Number.isFinite(total(rows, WEIGHT)))
    throw new InputError(`${table.name} has an infinite weight; correct it`, { code: "data" });
  checkAmounts(table, roles, total(weighed, UNLABELLED), total(all, UNEXPOSED));
  const { labelling, classOf, code } = classesOf(table, roles.label, rows, options);
  const classes = labelling?.classes.length ?? 1;
  const groups = groupsOf(table, roles.group, rows);
  const weights = new Float64Array(classes * groups.levels.length);
  const counts = weights.slice();
  for (const row of rows) {
    const stratum = Number(classOf.get(String(row[LABEL]))) + classes * Number(groups.codeOf.get(String(row[GROUP])));
    weights[stratum] += Number(row[WEIGHT]);
    counts[stratum] += Number(row[ROWS]);
  }

  const startOf = (f: number) => FEATURES + sums.slice(0, f).flat().length;
  const features = roles.sampled.map((sampled, f) =>
    sampled.kind === "category"
      ? categoryProfile(sampled, weighed, startOf(f), table, featureName(f))
      : numericProfile(sampled, weighed, startOf(f), table),
  );
  const missing = roles.sampled.map(({ kind }, f) => (kind === "category" ? 0 : total(all, startOf(f))));
  const stratum =
    code +
    (roles.group === undefined ? "" : ` + ${classes} * ${coded("grp", table.column(roles.group), groups.codeOf)}`);
  return {
    labelling,
    classes,
    leastAmount: Math.min(...rows.map((row) => Number(row[LEAST]))),
    largestAmount: Math.max(...rows.map((row) => Number(row[LARGEST]))),
    groups: groups.levels.length,
    stratum,
    weights,
    counts,
    checksum: total(rows, CHECKSUM),
    features,
    missing,
  };
}
