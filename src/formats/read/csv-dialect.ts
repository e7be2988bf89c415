// Works out from the start of a CSV file how it is written.
import Papa from "papaparse";
import { describeValue, InputError } from "../../errors.js";
import { checkColumnCount } from "../../table/from-values.js";
import type { DecimalMark } from "../../table/numbers.js";
import { eachRecord, openQuote } from "./csv-records.js";
import { findHeader, HEAD_ROWS, type Header, type TextRow } from "./header.js";
import type { NamedOptions } from "./options.js";

export interface Dialect extends Header {
  readonly delimiter: string;
  /** The likely decimal mark of each column. */
  readonly marks: readonly DecimalMark[];
  /** The numbers of cells that a row may have: some programs end each row, or just the header, with a delimiter. */
  readonly widths: readonly number[];
}

/** In a tie the first wins, since commas also turn up in numbers and names. */
const DELIMITERS = ["\t", ";", ",", "|"];

function commonest(values: readonly number[]): [value: number, count: number] {
  const counts = new Map<number, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].reduce((best, entry) => (entry[1] >= best[1] ? entry : best), [0, 0]);
}

/** How many of the first records agree on a width above 1. Papa Parse's own guess is misled by a title. */
function agreement(head: string, delimiter: string): number {
  const { data } = Papa.parse<string[]>(head, { delimiter, newline: "\n", preview: HEAD_ROWS });
  return commonest(data.map((cells) => cells.length).filter((width) => width > 1))[1];
}

function findDelimiter(head: string, { delimiter }: NamedOptions): string {
  if (delimiter !== undefined) {
    if (/^[\t -~]$/.test(delimiter) && !/["\w.+-]/.test(delimiter)) return delimiter;
    throw new InputError(`the delimiter is ${describeValue(delimiter)}; give one character, such as ; or a tab`);
  }
  const present = DELIMITERS.filter((candidate) => head.includes(candidate));
  if (present.length < 2) return present[0] ?? ",";
  const scores = present.map((candidate) => agreement(head, candidate));
  return present[scores.indexOf(Math.max(...scores))];
}

/** The first rows that are not blank. */
function firstRows(head: string, delimiter: string, source: string, count: number): TextRow[] {
  const rows: TextRow[] = [];
  const { line, rest } = eachRecord(head, { delimiter, source }, 1, (record, line) => {
    const cells = record.map((cell) => cell.trim());
    checkColumnCount(cells.length, source);
    return !cells.some(Boolean) || rows.push({ line, cells }) < count;
  });
  if (rows.length === 0 && rest) throw openQuote(source, line);
  return rows;
}

/** The mark with which each column is scanned. A wrong guess costs only time, since cells keep their text. */
function likelyMarks(rows: readonly TextRow[], { names }: Header, { decimal }: NamedOptions): DecimalMark[] {
  const has = (pattern: RegExp, j: number) => rows.some(({ cells }) => pattern.test(cells[j] ?? ""));
  return names.map((_, j) => decimal ?? (has(/^-?\d+,\d+$/, j) && !has(/\.\d\d?$/, j) ? "," : "."));
}

export function findDialect(head: string, options: NamedOptions): Dialect {
  const delimiter = findDelimiter(head, options);
  const rows = firstRows(head, delimiter, options.name, HEAD_ROWS);
  const header = findHeader(rows, options);
  const below = rows.filter(({ line }) => line >= header.dataLine).map(({ cells }) => cells.length);
  const { length } = header.names;
  const [usual, count] = commonest(below);
  const widths = [length, header.model.cells.length, ...(usual > length && count === below.length ? [usual] : [])];
  return { ...header, delimiter, widths, marks: likelyMarks(rows, header, options) };
}
