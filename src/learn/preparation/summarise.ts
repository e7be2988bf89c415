// Column summaries of a table in memory.
import { gather, scaled } from "../../linalg/arrays.js";
import { upperQuantile } from "../../linalg/order.js";
import { categoriesOf } from "../table/cells.js";
import type { Table } from "../table/table.js";
import { valuesOf } from "./apply.js";
import type { ColumnPlan, ColumnSummary } from "./summaries.js";

function moments(values: Float64Array, weights: Float64Array | undefined) {
  // Measuring from the first value keeps a constant column's mean exact.
  const origin = values[0];
  let present = 0;
  let total = 0;
  for (let i = 0; i < values.length; i++) {
    const weight = weights ? weights[i] : 1;
    present += weight;
    total += weight * (values[i] - origin);
  }
  const mean = origin + total / present;
  let squares = 0;
  for (let i = 0; i < values.length; i++) squares += (weights ? weights[i] : 1) * (values[i] - mean) ** 2;
  const median =
    (upperQuantile(values, weights, present / 2) - upperQuantile(scaled(values, -1), weights, present / 2)) / 2;
  return { present, mean, variance: squares / present, median };
}

/** `rows` are those of positive weight; `weights` covers the whole table. */
export function summarise(table: Table, plan: ColumnPlan, rows: Int32Array, weights?: Float64Array): ColumnSummary {
  const { kind } = plan;
  if (kind === "category") {
    const { levels, codes } = categoriesOf(table, plan.column);
    const seen = new Uint8Array(levels.length);
    for (const row of rows) seen[codes[row]] = 1;
    return { ...plan, kind, levels: levels.filter((_, k) => seen[k]) };
  }
  const values = valuesOf(table, plan);
  const present = rows.filter((row) => !Number.isNaN(values[row]));
  let missing = 0;
  for (const row of rows) if (Number.isNaN(values[row])) missing += weights ? weights[row] : 1;
  if (present.length === 0) return { ...plan, kind, missing, present: 0, mean: 0, variance: 0, median: 0 };
  return { ...plan, kind, missing, ...moments(gather(values, present), weights && gather(weights, present)) };
}
