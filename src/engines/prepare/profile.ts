// One scan for all that the preparation needs: the classes, the groups, each category's levels and each number's moments.
import { describeValue, InputError } from "../../errors.js";
import { featureName } from "../../formats/sql/scoring.js";
import { select, sqlDouble } from "../../formats/sql/syntax.js";
import { type Label, type Labelling, labelKey, labellingFrom } from "../../learn/labels.js";
import type { CategorySummary, NumericSummary } from "../../learn/preparation/summaries.js";
import { categoriesOf } from "../../learn/table/cells.js";
import { tableOfColumns } from "../../learn/table/from-values.js";
import type { Row } from "../clients/engine.js";
import type { RemoteTable } from "../remote-table.js";
import { cellOf, checkWeights, coded, type Roles, readRows } from "./reading.js";

export type FeatureProfile =
  /** `distance` is the mean absolute difference from the median. */
  | (NumericSummary & { readonly missingRows: number; readonly distance: number })
  /** `code` is the level's place among the sorted levels, counted from 1. `counts` are the rows of each level. */
  | (CategorySummary & { readonly code: string; readonly counts: readonly number[] });

/** Of the rows of positive weight. A stratum is one class within one group: class + classes·group. */
export interface Profile {
  readonly labelling: Labelling;
  readonly groups: number;
  /** A row's stratum, in SQL. */
  readonly stratum: string;
  /** For each stratum. */
  readonly weights: Float64Array;
  readonly counts: Float64Array;
  readonly checksum: number;
  /** The medians are still the sample's. */
  readonly features: readonly FeatureProfile[];
  /** The missing values of each feature, in rows of any weight. */
  readonly missing: readonly number[];
}

/** The sum of column j. */
export const total = (rows: readonly Row[], j: number) => rows.reduce((sum, row) => sum + Number(row[j] ?? 0), 0);

/** Spellings merge into levels by the rules for a table in memory. */
export const levelsOf = (cells: readonly string[]) => categoriesOf(tableOfColumns([["cells", cells]]), "cells");

export function refuseEmptyLabels(table: RemoteTable, column: string, rows: number): void {
  if (rows > 0)
    throw new InputError(
      `${table.name}, column ${describeValue(column)}: the label is NULL or empty in ${rows} row${rows > 1 ? "s" : ""}; ` +
        "fill it in, or use a view without those rows",
    );
}

function labellingOf(
  table: RemoteTable,
  column: string,
  cells: readonly string[],
  weights: readonly number[],
  positive?: Label,
) {
  const { levels, codes } = levelsOf(cells);
  const totals = levels.map(() => 0);
  for (const [i, code] of codes.entries()) totals[code] += weights[i];
  const numeric = levels.every((level) => String(Number(level)) === level && Number.isFinite(Number(level)));
  const typed = (level: string) =>
    table.column(column).type === "boolean" ? level === "true" : numeric ? Number(level) : level;
  return labellingFrom(
    column,
    levels.map((level, k) => ({ label: typed(level), weight: totals[k] })),
    positive,
  );
}

function numericProfile(rough: NumericSummary, rows: readonly Row[], at: number, table: RemoteTable): FeatureProfile {
  const [missingRows, missing, first, second, absolute] = [0, 1, 2, 3, 4].map((k) => total(rows, at + k));
  if (!Number.isFinite(second))
    throw new InputError(
      `${table.name}, column ${describeValue(rough.column)}: a value is infinite or too large to square; correct it`,
    );
  const present = missingRows === total(rows, ROWS) ? 0 : total(rows, WEIGHT) - missing;
  const shift = present && first / present;
  return {
    ...rough,
    missingRows,
    distance: present && absolute / present,
    missing,
    present,
    mean: rough.median + shift,
    variance: present && Math.max(0, second / present - shift ** 2),
  };
}

function categoryProfile(
  rough: CategorySummary,
  rows: readonly Row[],
  at: number,
  table: RemoteTable,
  name: string,
): FeatureProfile {
  const column = table.column(rough.column);
  const found = new Map<string, number>();
  for (const row of rows)
    for (const [value, count] of Object.entries<number>(JSON.parse(String(row[at]))))
      found.set(cellOf(value, column), (found.get(cellOf(value, column)) ?? 0) + count);
  const cells = [...found.keys()];
  const { levels, codes } = levelsOf(cells);
  const counts = levels.map(() => 0);
  for (const [k, cell] of cells.entries()) counts[codes[k]] += found.get(cell) as number;
  return {
    ...rough,
    levels,
    counts,
    code: coded(
      name,
      column,
      cells,
      codes.map((code) => code + 1),
    ),
  };
}

/** The first columns of the scan's result. */
const [LABEL, GROUP, SIGN, ROWS, WEIGHT, CHECKSUM, FEATURES] = [0, 1, 2, 3, 4, 5, 6];

export async function profileOf(table: RemoteTable, roles: Roles, positive?: Label): Promise<Profile> {
  const sums = roles.rough.map((summary, f) => {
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
    ];
  });
  const sign = "CASE WHEN weight > 0 THEN 1 WHEN weight = 0 THEN 0 ELSE -1 END";
  const list = ["label", "grp", sign, "count(*)", "sum(weight)", "sum(checksum)", ...sums.flat()];
  const all = await table.scan(`${select(list, readRows(table, roles))} GROUP BY 1, 2, 3`);

  const labelColumn = table.column(roles.label);
  const labelOf = (row: Row) => cellOf(row[LABEL], labelColumn);
  refuseEmptyLabels(
    table,
    roles.label,
    total(
      all.filter((row) => labelOf(row).trim() === ""),
      ROWS,
    ),
  );
  checkWeights(
    table,
    roles.weights,
    total(
      all.filter((row) => row[SIGN] === -1),
      ROWS,
    ),
  );
  const rows = all.filter((row) => row[SIGN] === 1);
  if (!Number.isFinite(total(rows, WEIGHT))) throw new InputError(`${table.name} has an infinite weight; correct it`);
  const labelling = labellingOf(
    table,
    roles.label,
    rows.map(labelOf),
    rows.map((row) => Number(row[WEIGHT])),
    positive,
  );
  const classKeys = labelling.classes.map(labelKey);
  const labels = [...new Set(rows.map(labelOf))];
  const classes = labels.map((cell) => classKeys.indexOf(labelKey(cell)));

  const groupColumn = roles.group === undefined ? undefined : table.column(roles.group);
  const groupOf = (row: Row) => (groupColumn ? cellOf(row[GROUP], groupColumn) : "");
  const groupCells = [...new Set(rows.map(groupOf))];
  const groups = levelsOf(groupCells);
  const offsets = groups.codes.map((code) => code * classKeys.length);
  const weights = new Float64Array(classKeys.length * groups.levels.length);
  const counts = weights.slice();
  for (const row of rows) {
    const stratum = classes[labels.indexOf(labelOf(row))] + offsets[groupCells.indexOf(groupOf(row))];
    weights[stratum] += Number(row[WEIGHT]);
    counts[stratum] += Number(row[ROWS]);
  }

  const startOf = (f: number) => FEATURES + sums.slice(0, f).flat().length;
  const features = roles.rough.map((rough, f) =>
    rough.kind === "category"
      ? categoryProfile(rough, rows, startOf(f), table, featureName(f))
      : numericProfile(rough, rows, startOf(f), table),
  );
  const missing = roles.rough.map(({ kind }, f) => (kind === "category" ? 0 : total(all, startOf(f))));
  const stratum =
    coded("label", labelColumn, labels, classes) +
    (groupColumn ? ` + ${coded("grp", groupColumn, groupCells, offsets)}` : "");
  return {
    labelling,
    groups: groups.levels.length,
    stratum,
    weights,
    counts,
    checksum: total(rows, CHECKSUM),
    features,
    missing,
  };
}
