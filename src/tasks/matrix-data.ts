// A table of numbers as the data of `solve`, with nothing prepared.

import { entriesOf, fitIndexed } from "../encoders/indexed.js";
import { InputError } from "../errors.js";
import type { Data } from "../solver/types.js";
import { numbersOf } from "../table/number-column.js";
import { type Column, cellError, columnOf, type Table } from "../table/table.js";

export interface MatrixColumns {
  /** The last of the other columns by default. */
  readonly label?: string;
  readonly weights?: string;
  readonly offset?: string;
  readonly ignore?: readonly string[];
}

const REMEDY = "solve takes numbers as they are, so correct it, leave the column out, or use train";

/** Also tells what the columns of x are: their names, or the first index of a LIBSVM file. */
export function dataOf(table: Table, { ignore = [], ...names }: MatrixColumns): { data: Data; columns: object } {
  const { rowCount: rows, indexed } = table;
  const named = (name?: string) => (name === undefined ? undefined : columnOf(table, name));
  const [weights, offset] = [named(names.weights), named(names.offset)];
  const taken = [weights, offset, ...ignore.map(named)];
  const others = table.columns.filter((column) => !taken.includes(column));
  const label = named(names.label) ?? others.at(-1);
  const features = others.filter((column) => column !== label);
  if (!label || (features.length === 0 && !indexed))
    throw new InputError(`${table.source} needs a column of labels and at least one other`, { code: "data" });

  function numbers(column: Column): Float64Array {
    const values = numbersOf(table, column.name, undefined, REMEDY);
    const missing = values.findIndex(Number.isNaN);
    if (missing >= 0) throw cellError(table, column, missing, `the number is missing; ${REMEDY}`);
    return values;
  }
  const rest = { y: numbers(label), weights: weights && numbers(weights), offset: offset && numbers(offset) };
  if (indexed) {
    const indices = fitIndexed(table, indexed);
    const columns = indices.only ? { indices: indices.only } : { firstIndex: indices.first };
    return { data: { x: entriesOf(indices, table), ...rest }, columns };
  }
  const cols = features.length;
  const values = new Float64Array(rows * cols);
  for (const [j, own] of features.map(numbers).entries()) for (let i = 0; i < rows; i++) values[i * cols + j] = own[i];
  return { data: { x: { rows, cols, values }, ...rest }, columns: { columns: features.map(({ name }) => name) } };
}
