// The first rows of a table, and what training would make of each column. This runs in the worker.

import { rowNumber } from "../../report/words.js";
import { kindOf } from "../../table/kinds.js";
import { type Table, textAt } from "../../table/table.js";
import { type TrainingSet, trainingSetOf } from "../../tasks/training-set.js";
import { counted } from "../../wording.js";
import { type Facts, optionsOf, roleOptions, TARGET } from "./fields.js";
import { type Problem, problemOf } from "./problem.js";
import type { Setup } from "./state.js";

/** Some rows and columns of a table, as text. */
export interface Excerpt {
  readonly columns: readonly string[];
  /** `number` is the row's own in its file. */
  readonly rows: readonly { readonly row: number; readonly number: number; readonly cells: readonly string[] }[];
}

export interface Preview extends Facts {
  readonly summary: string;
  readonly excerpt: Excerpt;
  /** For each column of the excerpt: its kind, or why it is left out. */
  readonly kinds: readonly { readonly kind: string; readonly reason?: string }[];
  /** The share of the rows in the positive class, if there are two. */
  readonly rate?: number;
  /** Why the table cannot be trained on as it is set up. */
  readonly problem?: Problem;
}

export const FIRST_ROWS = 5;
const FIRST_COLUMNS = 200;
/** Below this share, few rows are likelier to be positive than not. */
const RARE = 0.2;

/** The cell that a problem points to is always among them. */
export function excerptOf(table: Table, fault: Pick<Problem, "row" | "column"> = {}): Excerpt {
  const columns = table.columns.filter(({ name }, j) => j < FIRST_COLUMNS || name === fault.column);
  const first = Array.from({ length: Math.min(FIRST_ROWS, table.rowCount) }, (_, row) => row);
  return {
    columns: columns.map(({ name }) => name),
    rows: [...new Set([...first, fault.row ?? []].flat())].map((row) => ({
      row,
      number: rowNumber(table, row),
      cells: columns.map((column) => textAt(column, row)),
    })),
  };
}

function sizeOf({ rowCount, columns, indexed }: Table): string {
  const width = indexed ? `features up to index ${indexed.cols - 1}` : counted(columns.length, "column");
  return `${counted(rowCount, "row")}, ${width}`;
}

export function previewOf(table: Table, { values, roles }: Setup, onNotice?: (notice: string) => void): Preview {
  let set: TrainingSet | undefined;
  let problem: Problem | undefined;
  try {
    set = trainingSetOf(table, { ...optionsOf(TARGET, values), ...roleOptions(roles), onNotice });
  } catch (error) {
    problem = problemOf(error);
  }
  const classes = set?.labelling.classes.map(String) ?? [];
  const plans = new Map(set?.plans.map(({ column, kind }) => [column, kind]));
  const reasons = new Map(set?.ignored.map(({ column, reason }) => [column, reason]));
  const excerpt = excerptOf(table, problem);
  const rate =
    set?.options.task === "classification" && classes.length === 2
      ? set.truth.filter(Boolean).length / table.rowCount
      : undefined;
  return {
    summary: sizeOf(table),
    columns: table.columns.map(({ name }) => name),
    classes,
    inferred: {
      task: set?.options.task,
      label: set?.labelling.column ?? (problem?.options.includes("task") ? problem.column : undefined),
      positive: classes[1],
      rule: Number(rate) < RARE ? "recall" : undefined,
    },
    excerpt,
    kinds: excerpt.columns.map((name) => ({ kind: plans.get(name) ?? kindOf(table, name), reason: reasons.get(name) })),
    rate,
    problem,
  };
}
