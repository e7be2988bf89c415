// The columns that predict and explain both print: the kept cells, then the decision.

import type { Flag } from "../model/drift/cells.js";
import type { Model } from "../model/model.js";
import { labelText, type ModelData } from "../model/model-data.js";
import type { Table } from "../table/table.js";
import type { Decisions } from "../tasks/predictions.js";
import { quantileNames } from "../tasks/predictions.js";
import { csvCell } from "./csv-cell.js";

export interface Batch {
  readonly table: Table;
  readonly first: boolean;
  readonly kept: readonly { readonly name: string; cell(row: number): string }[];
}

/** "housing: unseen; age: missing" */
export const flagsCell = (flags: readonly Flag[] = []) =>
  csvCell(flags.map(({ column, reason }) => `${column}: ${reason}`).join("; "));

export const probabilityNames = (data: ModelData) =>
  data.label.classes.map((label) => `probability_${labelText(data, label)}`);

export function headerLine(model: Model, kept: readonly string[], more: readonly string[] = []): string {
  const decision = [
    "prediction",
    "score",
    ...(model.data.calibration ? ["probability"] : []),
    ...quantileNames(model.data.label),
  ];
  return `${[...kept.map(csvCell), ...decision, ...more].join(",")}\n`;
}

/** Further columns: their names, and a row's cells with a comma before each. */
interface More {
  readonly names: readonly string[];
  cells(row: number): string;
}

export function decisionCsv(model: Model, { kept, first }: Batch, decisions: Decisions, more?: More): string {
  const { classes, score, probability, amount, quantiles = [] } = decisions;
  const numbers = [score, ...(probability ? [probability] : []), ...quantiles];
  const labels = model.classes.map((label) => csvCell(labelText(model.data, label)));
  const names = kept.map(({ name }) => name);
  let text = first ? headerLine(model, names, more?.names) : "";
  for (let row = 0; row < score.length; row++) {
    for (const column of kept) text += `${csvCell(column.cell(row))},`;
    text += amount ? amount[row] : labels[classes[row]];
    for (const column of numbers) text += `,${column[row]}`;
    text += `${more?.cells(row) ?? ""}\n`;
  }
  return text;
}
