// Works out from the start of a CSV file how it is written.
import Papa from "papaparse";
import { describeValue, InputError } from "../../errors.js";
import { checkColumnCount } from "../../table/from-values.js";
import type { DecimalMark } from "../../table/numbers.js";
import { arffDialect, isArff } from "./arff.js";
import { eachRecord, openQuote, type Syntax } from "./csv-records.js";
import { findHeader, HEAD_ROWS, type Header, isValue, type TextRow } from "./header.js";
import type { NamedOptions } from "./options.js";

export interface Dialect extends Header, Syntax {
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

/** The same for runs of spaces. Texts have spaces too, so only a line with a number among its cells counts. */
function spaceAgreement(head: string): number {
  const records = head.split("\n", HEAD_ROWS).map((line) => line.match(/"[^"]*"|\S+/g) ?? []);
  const [width, count] = commonest(records.map((cells) => cells.length).filter((length) => length > 1));
  const numeric = records.filter((cells) => cells.length === width && cells.some((cell) => /^[-+]?[\d.]+$/.test(cell)));
  const opens = records.find((cells) => cells.length > 0 && !cells[0]?.startsWith("#"))?.length ?? 0;
  // One name above "70 kg" heads a single column.
  return opens > 1 && numeric.length >= count / 2 ? count : 0;
}

/** What a quoted cell holds, line ends included, says nothing of the delimiter. */
const QUOTED_CELL = /(?<=^|[\s,;|])"[^"]*(?:""[^"]*){0,999}"(?=[\s,;|])/g;

function findDelimiter(text: string, { delimiter }: NamedOptions): string {
  if (delimiter !== undefined) {
    if (/^[\t -~]$/.test(delimiter) && !/["\w.+-]/.test(delimiter)) return delimiter;
    throw new InputError(`the delimiter is ${describeValue(delimiter)}; give one character, such as ; or a tab`, {
      field: "delimiter",
    });
  }
  const head = text.replace(QUOTED_CELL, '""');
  const present = DELIMITERS.filter((candidate) => head.includes(candidate));
  const scores = present.map((candidate) => agreement(head, candidate));
  const best = Math.max(0, ...scores);
  return spaceAgreement(head) > best ? " " : (present[scores.indexOf(best)] ?? ",");
}

/** The first rows that are not blank. */
export function firstRows(head: string, syntax: Syntax, source: string, count = HEAD_ROWS): TextRow[] {
  const rows: TextRow[] = [];
  const { line, rest } = eachRecord(head, { ...syntax, source }, 1, (record, line) => {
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

/** R's write.table leaves its row names out of the header. Between commas it is told from a slip by its quotes. */
function withRowNames(rows: TextRow[], head: string, delimiter: string): TextRow[] {
  const [names, ...below] = rows;
  const isShort =
    below.length > 0 &&
    (delimiter !== "," || /^"[^\n]*\n"/.test(head)) &&
    !names.cells.some(isValue) &&
    below.every(({ cells }) => cells.length === names.cells.length + 1) &&
    below.some(({ cells }) => cells.at(-1)) &&
    new Set(below.map(({ cells }) => cells[0])).size === below.length;
  return isShort && names.cells.length > 1 ? [{ ...names, cells: ["", ...names.cells] }, ...below] : rows;
}

export function findDialect(head: string, options: NamedOptions): Dialect {
  if (isArff(head)) return arffDialect(head, options.name);
  const delimiter = findDelimiter(head, options);
  const rows = withRowNames(firstRows(head, { delimiter }, options.name), head, delimiter);
  const header = findHeader(rows, options);
  const below = rows.filter(({ line }) => line >= header.dataLine).map(({ cells }) => cells.length);
  const { length } = header.names;
  const [usual, count] = commonest(below);
  const widths = [length, header.model.cells.length, ...(usual > length && count === below.length ? [usual] : [])];
  return { ...header, delimiter, widths, marks: likelyMarks(rows, header, options) };
}
