import { gather, range } from "../linalg/arrays.js";
import type { SparseRows } from "../linalg/rows.js";
import type { Column, Table } from "./table.js";

function sparseRows({ cols, indptr, indices, values }: SparseRows, rows: Int32Array): SparseRows {
  const starts = new Int32Array(rows.length + 1);
  for (const [k, row] of rows.entries()) starts[k + 1] = starts[k] + indptr[row + 1] - indptr[row];
  const entries = Array.from(rows).flatMap((row) => [...range(indptr[row], indptr[row + 1])]);
  return {
    rows: rows.length,
    cols,
    indptr: starts,
    indices: Int32Array.from(entries, (at) => indices[at]),
    values: Float64Array.from(entries, (at) => values[at]),
  };
}

/** Some rows of a table, in the given order. They keep their numbers in the file. */
export function rowsOfTable(table: Table, rows: Int32Array): Table {
  const { columns, lines, indexed } = table;
  const picked = <Item>(list: ArrayLike<Item>) => Array.from(rows, (row) => list[row]);
  const some = ({ numbers, codes, places, vectors, verbatim, ...rest }: Column): Column => ({
    ...rest,
    numbers: gather(numbers, rows),
    codes: codes && rows.map((row) => codes[row]),
    places: typeof places === "object" ? Uint8Array.from(picked(places)) : places,
    vectors: vectors && picked(vectors),
    verbatim: verbatim && picked(verbatim),
  });
  return {
    ...table,
    rowCount: rows.length,
    columns: columns.map(some),
    lines: lines && { ...lines, numbers: picked(lines.numbers) },
    indexed: indexed && sparseRows(indexed, rows),
  };
}
