import { InputError } from "../../errors.js";
import { type Chunks, joined } from "./bytes.js";
import { type Dialect, findDialect } from "./csv-dialect.js";
import { CsvScanner } from "./csv-scanner.js";
import type { NamedOptions } from "./options.js";
import { type Gathered, GatheredRows, MAX_CELLS, tooLarge } from "./rows.js";

function isBlank(scanner: CsvScanner, record: number, from = 0): boolean {
  const { values, firstCells } = scanner;
  for (let cell = firstCells[record] + from; cell < firstCells[record + 1]; cell++)
    if (!Number.isNaN(values[cell])) return false;
  for (let column = from; column < scanner.width(record); column++)
    if (scanner.text(record, column).trim()) return false;
  return true;
}

/** The records of a block that are rows of the table. */
function dataRecords(scanner: CsvScanner, { names, widths, dataLine, model, delimiter }: Dialect, source: string) {
  const records = new Int32Array(scanner.records);
  let count = 0;
  for (let record = 0; record < scanner.records; record++) {
    if (scanner.lines[record] < dataLine || isBlank(scanner, record)) continue;
    const width = scanner.width(record);
    if (width !== names.length && !(widths.includes(width) && isBlank(scanner, record, names.length))) {
      const remedy =
        width < names.length
          ? "give each row a cell for every column, and remove notes below the table"
          : `name every column, and put quotes around a cell that holds ${JSON.stringify(delimiter)}`;
      throw new InputError(
        `${source}, line ${scanner.lines[record]}: the row has ${width} ${width === 1 ? "cell" : "cells"}, ` +
          `but line ${model.line} has ${names.length} columns; ${remedy}`,
      );
    }
    records[count++] = record;
  }
  return records.subarray(0, count);
}

/** Copies one column's plain numbers, and says whether it has other cells. */
function copyNumbers(values: Float64Array, cells: Int32Array, column: number, out: Float64Array, first: number) {
  let total = 0;
  for (let i = 0; i < cells.length; i++) {
    const value = values[cells[i] + column];
    out[first + i] = value;
    total += value;
  }
  return Number.isNaN(total);
}

/** For each hash of a cell's bytes, the last row that had it. A match is confirmed, so stale entries do no harm. */
const recent = new Int32Array(2 ** 12);

/** An earlier row of the block whose cell in this column has the same bytes, or −1. It saves decoding repeats. */
function earlierTwin({ bytes, starts }: CsvScanner, cells: Int32Array, column: number, i: number): number {
  const start = starts[cells[i] + column];
  const length = starts[cells[i] + column + 1] - start;
  let hash = 0;
  for (let k = 0; k < length; k++) hash = (Math.imul(hash, 31) + bytes[start + k]) | 0;
  const slot = Math.imul(hash, 0x9e3779b1) >>> 20;
  const twin = recent[slot];
  recent[slot] = i;
  if (twin >= i) return -1;
  const other = starts[cells[twin] + column];
  if (starts[cells[twin] + column + 1] - other !== length) return -1;
  for (let k = 0; k < length; k++) if (bytes[start + k] !== bytes[other + k]) return -1;
  return twin;
}

function gather(scanner: CsvScanner, records: Int32Array, rows: GatheredRows): void {
  const first = rows.addRows(records.map((record) => scanner.lines[record]));
  const cells = records.map((record) => scanner.firstCells[record]);
  rows.columns.forEach((builder, column) => {
    const { numbers, verbatim } = builder;
    if (verbatim) for (const record of records) verbatim.push(scanner.text(record, column));
    if (!copyNumbers(scanner.values, cells, column, numbers, first)) return;
    for (let i = 0; i < cells.length; i++) {
      if (!Number.isNaN(numbers[first + i])) continue;
      const twin = earlierTwin(scanner, cells, column, i);
      if (twin >= 0) builder.repeat(first + i, first + twin);
      else builder.setText(first + i, scanner.text(records[i], column));
    }
  });
}

/** `head` is the first of the `blocks`, or more. `size` is the length of all of them, if all rows will be kept. */
export async function* readCsv(
  head: Uint8Array,
  blocks: Chunks,
  options: NamedOptions,
  size = 0,
): AsyncGenerator<Gathered> {
  const dialect = findDialect(head, options);
  const scanner = new CsvScanner(dialect.delimiter.charCodeAt(0), options.name);
  scanner.marks = Uint8Array.from(dialect.marks, (mark) => mark.charCodeAt(0));
  const rows = new GatheredRows(options, "line");
  rows.rowNames = dialect.rowNames;
  for (const [j, name] of dialect.names.entries()) rows.addColumn(name, dialect.marks[j]);
  let rest: Uint8Array = new Uint8Array(0);
  let read = 0;
  for await (const block of blocks) {
    rest = scanner.scan(rest.length ? joined([rest, block]) : block);
    const records = dataRecords(scanner, dialect, options.name);
    read += block.length;
    const likely = ((rows.count + records.length) * size) / read;
    if (likely * dialect.names.length > 1.5 * MAX_CELLS) throw tooLarge(options.name);
    rows.expected = Math.ceil(1.1 * likely);
    gather(scanner, records, rows);
    yield rows;
  }
  if (rest.length) scanner.refuseOpenQuote();
}
