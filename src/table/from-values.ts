import { describeValue, InputError } from "../errors.js";
import { isList } from "../linalg/rows.js";
import { ColumnBuilder } from "./builder.js";
import { eachField } from "./fields.js";
import { MAX_COLUMNS, type Origin, placeOf, type Table } from "./table.js";

export type Cell = number | string | boolean | bigint | Date | ArrayLike<number> | null | undefined;

/** A table that was read from a file, an array of objects with one for each row, or an object of columns. */
export type TableLike = Table | readonly object[] | { readonly [column: string]: ArrayLike<Cell> };

const IN_CODE: Origin = { source: "the table" };

export function checkColumnCount(count: number, source: string): void {
  if (count > MAX_COLUMNS)
    throw new InputError(
      `${source} has over ${MAX_COLUMNS} columns, which is the limit; use the sparse LIBSVM format`,
      { code: "limit" },
    );
}

/** Past this many cells, a table must fill one in `SPARSEST` of them, since an empty cell takes memory too. */
const MANY_CELLS = 2 ** 24;
const SPARSEST = 50;

export function checkDensity(rows: number, columns: number, filled: number, source: string): void {
  if (rows * columns > Math.max(MANY_CELLS, SPARSEST * filled))
    throw new InputError(
      `${source} has ${rows} rows of ${columns} columns, nearly all of them empty; use the sparse LIBSVM format`,
      { code: "limit" },
    );
}

/** Adds the names of the objects' fields to `known`, and counts their cells. */
export function gatherFields(rows: readonly object[], known: Set<string>): number {
  let filled = 0;
  for (const row of rows)
    eachField(row, (name) => {
      known.add(name);
      filled++;
    });
  return filled;
}

const assembled = (rowCount: number, builders: Iterable<ColumnBuilder>, origin: Origin): Table => ({
  ...origin,
  rowCount,
  columns: Array.from(builders, (builder) => builder.finish()),
});

export const isRow = (row: unknown): row is object => typeof row === "object" && row !== null && !isList(row);

/** A key that a row lacks is an empty cell. */
function tableOfObjects(rows: readonly unknown[], origin = IN_CODE): Table {
  const odd = rows.findIndex((row) => !isRow(row));
  if (odd >= 0)
    throw new InputError(
      `${placeOf(origin, odd)} is ${describeValue(rows[odd])}; ` +
        'give each row as an object, such as {"age": 31, "outcome": "repaid"}',
      { code: "data", row: odd },
    );
  const names = new Set<string>();
  const filled = gatherFields(rows as object[], names);
  checkColumnCount(names.size, origin.source);
  checkDensity(rows.length, names.size, filled, origin.source);
  const builders = new Map(Array.from(names, (name) => [name, new ColumnBuilder(name).extend(rows.length)]));
  for (let row = 0; row < rows.length; row++)
    eachField(rows[row] as object, (name, value) => builders.get(name)?.setValue(row, value));
  return { ...assembled(rows.length, builders.values(), origin), keyed: true };
}

export function tableOfColumns(columns: readonly (readonly [string, unknown])[], origin = IN_CODE): Table {
  checkColumnCount(columns.length, origin.source);
  let rowCount: number | undefined;
  const builders = columns.map(([name, cells]) => {
    if (!isList(cells))
      throw new InputError(
        `column ${describeValue(name)} is ${describeValue(cells)}; give an array for each column, or a single row as [row]`,
      );
    rowCount ??= cells.length;
    if (cells.length !== rowCount)
      throw new InputError(
        `column ${describeValue(name)} has ${cells.length} cells but ${describeValue(columns[0][0])} has ${rowCount}; ` +
          "give every column the same length",
      );
    const builder = new ColumnBuilder(name).extend(rowCount);
    for (let row = 0; row < rowCount; row++) builder.setValue(row, cells[row]);
    return builder;
  });
  return assembled(rowCount ?? 0, builders, origin);
}

export function toTable(input: TableLike): Table {
  if (Array.isArray(input)) return tableOfObjects(input);
  if (typeof input !== "object" || input === null || input instanceof Promise)
    throw new InputError(
      `the table is ${input instanceof Promise ? "a promise" : describeValue(input)}; ` +
        "give an array of objects, an object of columns, or the awaited result of readTable or parseTable",
    );
  if ("rowCount" in input && typeof input.rowCount === "number" && Array.isArray(input.columns)) return input as Table;
  return tableOfColumns(Object.entries(input));
}
