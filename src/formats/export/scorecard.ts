import type { ModelData } from "../../model/model-data.js";
import { scorecardOf } from "../../model/scorecard/scorecard.js";
import { csvCell } from "../csv-cell.js";
import type { ExportOptions } from "./parts.js";

export function toScorecard(data: ModelData, options: ExportOptions): string {
  const { base, bins } = scorecardOf({ data }, options);
  const lines = bins.map(({ column, bin, points }) => `${csvCell(column)},${csvCell(bin)},${points}\n`);
  return `column,bin,points\n(base),,${base}\n${lines.join("")}`;
}
