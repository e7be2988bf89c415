// Some rows of a table in an engine, as the table that memory would have made of them. All decisions on columns are
// then made by memory's own code.
import type { SqlColumn } from "../formats/sql/cells.js";
import { provesOrder } from "../formats/sql/dates.js";
import { provesMark } from "../formats/sql/numbers.js";
import { asDouble, asText, balanced, select, sqlDouble } from "../formats/sql/syntax.js";
import { ColumnBuilder } from "../table/builder.js";
import { markEvidence, orderEvidence } from "../table/evidence.js";
import { kindOf } from "../table/kinds.js";
import { type Column, columnOf, type Table } from "../table/table.js";
import type { Row } from "./clients/engine.js";
import type { RemoteTable } from "./remote-table.js";

/** Enough to show what a column is. */
export const SAMPLE_ROWS = 5000;

/** The value of a typed cell that has come as text. A long id stays a text, since a double cannot hold it. */
function typed(cell: string, { type }: SqlColumn, single: boolean) {
  if (type === "boolean") return cell === "true";
  const value = Number(cell);
  if (type === "float") return /inf/i.test(cell) ? cell : single ? Math.fround(value) : value;
  return type === "integer" && Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : cell;
}

/** Each row has the cells of the named columns, cast to text. */
export function tableOfCells(
  table: RemoteTable,
  names: readonly string[],
  rows: readonly Row[],
  source: string,
): Table {
  const columns = names.map(table.column).map((column, j) => {
    const { mark, rowNames, type } = table.stored(column.name);
    const builder = new ColumnBuilder(column.name, mark).extend(rows.length);
    builder.single = type === "float" || type === "real";
    for (const [i, { [j]: cell }] of rows.entries()) {
      if (cell === null) continue;
      if (mark) builder.setText(i, String(cell));
      else if (column.type === "decimal") builder.setDecimal(i, String(cell));
      else builder.setValue(i, typed(String(cell), column, builder.single));
    }
    return { ...builder.finish(), rowNames };
  });
  return { source, rowCount: rows.length, columns, conventions: table.conventions };
}

function selectCells(table: RemoteTable, names: readonly string[]): string {
  const list = names.map(table.column).map(({ sql, type }) => (type === "float" ? asDouble(sql) : asText(sql)));
  return select(list, table.from);
}

/** The named columns of the rows that `rest` picks. */
export async function fetchRows(table: RemoteTable, names: readonly string[], rest: string): Promise<Table> {
  return tableOfCells(
    table,
    names,
    await table.scan(`${selectCells(table, names)} ${rest}`),
    `a sample of ${table.name}`,
  );
}

/** The first rows, which cost no scan. */
export async function headOf(table: RemoteTable, names: readonly string[]): Promise<Table> {
  const rows = await table.query(`${selectCells(table, names)} LIMIT ${SAMPLE_ROWS}`);
  return tableOfCells(table, names, rows, table.name);
}

export const countRows = async (table: RemoteTable) =>
  Number((await table.scan(`SELECT count(*) FROM ${table.from}`))[0][0]);

/** Each row is drawn with the given chance. */
export async function sampleOf(table: RemoteTable, names: readonly string[], chance: number): Promise<Table> {
  if (chance >= 1) return fetchRows(table, names, "");
  return settled(table, await fetchRows(table, names, `WHERE random() < ${sqlDouble(chance)}`));
}

/** Whether a cell would settle what the column's cells in the sample leave open, in SQL. */
function wouldSettle(table: RemoteTable, sample: Table, column: Column): string | undefined {
  const [stored, { dialect }] = [table.column(column.name), table.engine];
  const { decimal, dateOrder, anyMark } = table.conventions;
  if (stored.type !== "text") return undefined;
  const kind = kindOf(sample, column.name);
  if (kind === "number" && !decimal) {
    const { proven, open } = markEvidence(column);
    return !proven && (open || anyMark) ? provesMark(stored, dialect) : undefined;
  }
  if (kind !== "date" || dateOrder) return undefined;
  const { proven, open } = orderEvidence(column);
  return !proven && open ? provesOrder(stored, dialect) : undefined;
}

/** The sample, knowing what the other rows prove about decimal marks and the order of day and month. */
export async function settled(table: RemoteTable, sample: Table): Promise<Table> {
  const tests = new Map(sample.columns.map((column) => [column.name, wouldSettle(table, sample, column)]));
  const proofs = new Map<string, Column["earlier"]>();
  // The cells of one column can crowd out another's, so this may repeat.
  for (let open = [...tests.keys()].filter((name) => tests.get(name)); open.length > 0; ) {
    const any = balanced(
      open.map((name) => tests.get(name) as string),
      " OR ",
    );
    const telling = await fetchRows(table, open, `WHERE ${any} LIMIT ${SAMPLE_ROWS}`);
    const before = proofs.size;
    for (const name of open) {
      const column = columnOf(telling, name);
      const [decimal, dateOrder] = [markEvidence(column).proven, orderEvidence(column).proven];
      if (decimal || dateOrder) proofs.set(name, { decimal, dateOrder });
    }
    if (telling.rowCount < SAMPLE_ROWS || proofs.size === before) break;
    open = open.filter((name) => !proofs.has(name));
  }
  return { ...sample, columns: sample.columns.map((column) => ({ ...column, earlier: proofs.get(column.name) })) };
}
