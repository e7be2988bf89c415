import { numbersOf } from "../table/number-column.js";
import { cellError, columnOf, type Table } from "../table/table.js";
import type { Labelling } from "./labels.js";

/** A column of row weights, or of exposures. */
export function rowWeights(table: Table, name: string, what = "weight"): Float64Array {
  const weights = numbersOf(table, name);
  const bad = weights.findIndex((weight) => !(weight >= 0));
  if (bad < 0) return weights;
  const found = Number.isNaN(weights[bad]) ? "missing" : weights[bad];
  throw cellError(table, columnOf(table, name), bad, `the ${what} is ${found}; give a number of at least 0`);
}

/** What multiplies each row's amount, if the label has an exposure. */
export const exposureOf = ({ exposure }: Labelling, table: Table) =>
  exposure !== undefined && table.rowCount > 0 ? rowWeights(table, exposure, "exposure") : undefined;
