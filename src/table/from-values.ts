import { describeValue, InputError } from "../errors.js";
import { isList } from "../linalg/rows.js";
import { type ArrowTable, arrowColumns, isArrow } from "./arrow.js";
import { ColumnBuilder } from "./builder.js";
import { eachField, type Opens } from "./fields.js";
import { MAX_COLUMNS, type Origin, placeOf, type Table } from "./table.js";

export type Cell = number | string | boolean | bigint | Date | ArrayLike<number> | null | undefined;

/** A table that was read from a file, objects with one for each row, an object of columns, or an Arrow table. */
export type TableLike = Table | ArrowTable | Iterable<object> | { readonly [column: string]: ArrayLike<Cell> };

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
export function gatherFields(rows: readonly object[], known: Set<string>, opens?: Opens): number {
  let filled = 0;
  for (const row of rows)
    eachField(
      row,
      (name) => {
        known.add(name);
        filled++;
      },
      opens,
    );
  return filled;
}

const assembled = (rowCount: number, builders: Iterable<ColumnBuilder>, origin: Origin): Table => ({
  ...origin,
  rowCount,
  columns: Array.from(builders, (builder) => builder.finish()),
});

export const isRow = (row: unknown): row is object => typeof row === "object" && row !== null && !isList(row);

const isTable = (input: object): input is Table =>
  "rowCount" in input && typeof input.rowCount === "number" && "columns" in input && Array.isArray(input.columns);

/** A key that a row lacks is an empty cell. */
function tableOfObjects(rows: readonly unknown[], opens?: Opens, origin = IN_CODE): Table {
  const odd = rows.findIndex((row) => !isRow(row) || isTable(row) || isArrow(row));
  if (odd >= 0)
    throw new InputError(
      `${placeOf(origin, odd)} is ${describeValue(rows[odd])}; ` +
        'give each row as an object, such as {"age": 31, "outcome": "repaid"}, or pass a list of lists to fromMatrix',
      { code: "data", row: odd },
    );
  const names = new Set<string>();
  const filled = gatherFields(rows as object[], names, opens);
  checkColumnCount(names.size, origin.source);
  checkDensity(rows.length, names.size, filled, origin.source);
  const builders = new Map(Array.from(names, (name) => [name, new ColumnBuilder(name).extend(rows.length)]));
  for (let row = 0; row < rows.length; row++)
    eachField(rows[row] as object, (name, value) => builders.get(name)?.setValue(row, value), opens);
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

/** Nested fields that `opens` declines cost nothing, whatever they hold. */
export function toTable(input: TableLike, opens?: Opens): Table {
  const isLate = input instanceof Promise || Symbol.asyncIterator in Object(input);
  if (typeof input !== "object" || input === null || isLate)
    throw new InputError(
      `the table is ${isLate ? "a promise or a stream" : describeValue(input)}; ` +
        "give an array of objects, an object of columns, or the awaited result of readTable or parseTable",
    );
  if (isTable(input)) return input;
  if (isArrow(input)) return tableOfColumns(arrowColumns(input, input.schema.fields));
  if (!(Symbol.iterator in input)) return tableOfColumns(Object.entries(input));
  const answers = new Map<string, boolean>();
  const opensOnce: Opens = (path) =>
    answers.get(path) ?? (answers.set(path, opens?.(path) ?? true).get(path) as boolean);
  return tableOfObjects(Array.from(input), opensOnce);
}
