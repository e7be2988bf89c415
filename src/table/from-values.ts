import { describeValue, InputError } from "../errors.js";
import { isList } from "../linalg/rows.js";
import { ColumnBuilder } from "./builder.js";
import { cellError, MAX_COLUMNS, type Origin, placeOf, type Table } from "./table.js";

export type Cell = number | string | boolean | bigint | Date | null | undefined;

/** A table that was read from a file, an array of objects with one for each row, or an object of columns. */
export type TableLike = Table | readonly object[] | { readonly [column: string]: ArrayLike<Cell> };

const IN_CODE: Origin = { source: "the table" };

function setCell(builder: ColumnBuilder, row: number, value: unknown, origin: Origin): void {
  if (builder.setValue(row, value)) return;
  const complaint = `the cell is ${describeValue(value)}; give a number, a text, a boolean, a date or null`;
  throw cellError(origin, builder, row, complaint);
}

export function checkColumnCount(count: number, source: string): void {
  if (count > MAX_COLUMNS)
    throw new InputError(`${source} has over ${MAX_COLUMNS} columns, which is the limit; use the sparse LIBSVM format`);
}

const assembled = (rowCount: number, builders: Iterable<ColumnBuilder>, origin: Origin): Table => ({
  ...origin,
  rowCount,
  columns: Array.from(builders, (builder) => builder.finish()),
});

/** A key that a row lacks is an empty cell. */
function tableOfObjects(rows: readonly unknown[], origin = IN_CODE): Table {
  const builders = new Map<string, ColumnBuilder>();
  for (let row = 0; row < rows.length; row++) {
    const cells = rows[row];
    if (typeof cells !== "object" || cells === null || isList(cells))
      throw new InputError(
        `${placeOf(origin, row)} is ${describeValue(cells)}; ` +
          'give each row as an object, such as {"age": 31, "outcome": "repaid"}',
      );
    for (const [name, value] of Object.entries(cells)) {
      let builder = builders.get(name);
      if (!builder) {
        checkColumnCount(builders.size + 1, origin.source);
        builder = new ColumnBuilder(name).extend(rows.length);
        builders.set(name, builder);
      }
      setCell(builder, row, value, origin);
    }
  }
  return assembled(rows.length, builders.values(), origin);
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
    for (let row = 0; row < rowCount; row++) setCell(builder, row, cells[row], origin);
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
