// Finds the row of column names in a CSV file or a sheet, below any title.
import { describeValue, InputError, libraryOption } from "../../errors.js";
import { isDate } from "../../table/dates.js";
import { checkColumnCount } from "../../table/from-values.js";
import { isMissingWord, isZeroPadded, parseNumber } from "../../table/numbers.js";
import { emptyFile } from "./bytes.js";
import type { NamedOptions } from "./options.js";

/** A row that is not blank, with its cells trimmed. */
export interface TextRow {
  readonly line: number;
  readonly cells: readonly string[];
}

export interface Header {
  /** Without trailing columns that have no name and hardly a cell. */
  readonly names: readonly string[];
  /** The data starts on this line or later. */
  readonly dataLine: number;
  /** The row that others must match in width. */
  readonly model: TextRow;
  /** The first column has no name. */
  readonly rowNames: boolean;
}

/** The rows that are looked at. */
export const HEAD_ROWS = 40;

const filled = ({ cells }: TextRow) => cells.reduce((count, cell) => count + +(cell !== ""), 0);
const isNumber = (cell = "") => !Number.isNaN(parseNumber(cell)) || !Number.isNaN(parseNumber(cell, ","));
export const isValue = (cell = "") => isNumber(cell) || isZeroPadded(cell) || isDate(cell);
const isWord = (cell: string) => cell !== "" && !isValue(cell) && !isMissingWord(cell);
const holdsValues = (rows: readonly TextRow[], j: number) =>
  rows.filter(({ cells }) => isValue(cells[j])).length > rows.length / 2;

/** How many of a row's cells come again in their columns. A header that is repeated whole does not count. */
function recurring({ cells }: TextRow, below: readonly TextRow[]): number {
  const others = below.filter((row) => cells.some((cell, j) => cell !== row.cells[j]));
  return cells.filter((cell, j) => cell !== "" && others.some((row) => row.cells[j] === cell)).length;
}

export const strayNotice = (source: string) => `${source}: left out some cells to the right of the named columns`;

/** Whether a row names the columns of the rows below, as against being one of them. */
function namesColumns(row: TextRow, below: readonly TextRow[]): boolean {
  const { cells } = row;
  if (!cells.some(isValue)) return recurring(row, below) <= cells.length / 2;
  const words = cells.flatMap((cell, j) => (isWord(cell) ? [j] : []));
  if (words.some((j) => holdsValues(below, j))) return true;
  // Names may be numbers: 0, 1, 2 from a matrix, or years.
  const numbers = cells.filter(isValue).map(Number);
  const counting = numbers.length > 2 && numbers[0] <= 1 && numbers.every((value, k) => value === numbers[0] + k);
  const years = numbers.every((value, k) => value > 1900 && value < 2100 && (k === 0 || value === numbers[k - 1] + 1));
  return (
    (counting || (years && words.length > 0)) && !words.some((j) => below.some((other) => other.cells[j] === cells[j]))
  );
}

/** The number of rows above the header: those that are much emptier than the table, or just above a fuller header. */
function titleRows(rows: readonly TextRow[]): number {
  const counts = rows.map(filled);
  const usual = counts.toSorted((a, b) => a - b)[Math.floor(0.75 * rows.length)];
  // A header may leave the first column, of row names, unnamed.
  const isFull = ({ cells }: TextRow, k: number) => counts[k] >= usual - +(cells[0] === "");
  const isComment = ({ cells }: TextRow, k: number) => /^#./.test(cells[0]) && !rows[k + 1]?.cells.some(isValue);
  const full = rows.findIndex((row, k) => isFull(row, k) && !isComment(row, k));
  if (full > 0 && !rows[full].cells.some(isValue) && rows[full + 1]?.cells.some(isValue)) return full;
  return counts.findIndex((count, k) => count > usual / 2 || isFull(rows[k], k));
}

/** Whether the row below a header holds units or further names: words above numbers, and nothing like the data. */
function continuesHeader(row: TextRow | undefined, below: readonly TextRow[]): boolean {
  if (!row || row.cells.length < 2 || row.cells.some(isValue) || recurring(row, below) > 0) return false;
  const misplaced = row.cells.filter((cell, j) => isWord(cell) && holdsValues(below, j));
  return misplaced.length > 1 || (misplaced.length === 1 && (filled(row) === 1 || /^[([]/.test(misplaced[0])));
}

const namesAll = ({ cells }: TextRow, width: number) => new Set(cells.filter(Boolean)).size >= width;

/** The row of names, and the rows of data. Of two header rows, the lower counts only if it alone names every column. */
function splitHeader([upper, ...below]: readonly TextRow[]): [model: TextRow, last: TextRow, data: TextRow[]] {
  const [lower, ...data] = below;
  if (!continuesHeader(lower, data)) return [upper, upper, below];
  const width = Math.max(filled(upper), filled(lower));
  return [namesAll(lower, width) && !namesAll(upper, width) ? lower : upper, lower, data];
}

export function findHeader(rows: readonly TextRow[], options: NamedOptions): Header {
  const { name: source, header, onNotice, spellOption = libraryOption } = options;
  if (rows.length === 0) throw emptyFile(source);
  const titles = header === false ? 0 : titleRows(rows);
  const named = header ?? namesColumns(rows[titles], rows.slice(titles + 1));
  // Without a header below them, the emptier rows are data too.
  const [model, last, below] = named ? splitHeader(rows.slice(titles)) : [rows[0], rows[0], rows];
  if (named && last !== rows[0] && last === rows[titles])
    onNotice?.(`${source}: skipped the title above the header on line ${model.line}`);
  else if (named && last !== rows[0])
    onNotice?.(`${source}: took line ${model.line} as the header, and the rows below line ${last.line} as the data`);
  if (!named && header === undefined)
    onNotice?.(
      `${source} seems to have no header, so its columns are column1, column2 and so on; ` +
        `if it has, give ${spellOption("header", true)}`,
    );

  const ends = below.map(({ cells }) => cells.findLastIndex(Boolean) + 1).sort((a, b) => a - b);
  const used = Math.max(model.cells.findLastIndex(Boolean) + 1, ends[ends.length >> 1] ?? 0);
  const width = named ? Math.min(used, model.cells.length) : model.cells.length;
  checkColumnCount(width, source);
  const names = Array.from({ length: width }, (_, j) => (named && model.cells[j]) || `column${j + 1}`);
  const places = new Map<string, number>();
  for (const [j, name] of names.entries()) {
    if (places.has(name))
      throw new InputError(
        (option) =>
          `${source}, line ${model.line}: columns ${places.get(name)} and ${j + 1} are both named ${describeValue(name)}; ` +
          `rename one, or give ${option("header", false)} if this line is data`,
        { code: "data", column: name },
      );
    places.set(name, j + 1);
  }
  return { names, dataLine: last.line + +named, model, rowNames: named && model.cells[0] === "" };
}
