// Finds the row of column names in a CSV file or a sheet, below any title.
import { describeValue, InputError } from "../../errors.js";
import { isDate } from "../../table/dates.js";
import { checkColumnCount } from "../../table/from-values.js";
import { isMissingWord, parseNumber } from "../../table/numbers.js";
import type { NamedOptions } from "./options.js";

/** A row that is not blank, with its cells trimmed. */
export interface TextRow {
  readonly line: number;
  readonly cells: readonly string[];
}

export interface Header {
  /** Without trailing columns that have neither a name nor a cell. */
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
const isValue = (cell = "") => isNumber(cell) || (/\d/.test(cell) && isDate(cell));

/** Whether a row names the columns of the rows below, as against being one of them. */
function namesColumns({ cells }: TextRow, below: readonly TextRow[]): boolean {
  if (!cells.some(isValue)) return true;
  const words = cells.flatMap((cell, j) => (cell === "" || isValue(cell) || isMissingWord(cell) ? [] : [j]));
  if (words.some((j) => below.filter((row) => isValue(row.cells[j])).length > below.length / 2)) return true;
  // Names may be numbers: 0, 1, 2 from a matrix, or years.
  const numbers = cells.filter(isValue).map(Number);
  const counting = numbers.length > 2 && numbers[0] <= 1 && numbers.every((value, k) => value === numbers[0] + k);
  const years = numbers.every((value, k) => value > 1900 && value < 2100 && (k === 0 || value === numbers[k - 1] + 1));
  return (
    (counting || (years && words.length > 0)) && !words.some((j) => below.some((row) => row.cells[j] === cells[j]))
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

export function findHeader(rows: readonly TextRow[], { name: source, header, onNotice }: NamedOptions): Header {
  if (rows.length === 0) throw new InputError(`${source} is empty; give a table with a row of column names`);
  const titles = header === false ? 0 : titleRows(rows);
  const named = header ?? namesColumns(rows[titles], rows.slice(titles + 1));
  // Without a header below them, the emptier rows are data too.
  const [model, ...below] = named ? rows.slice(titles) : rows;
  if (named && titles > 0)
    onNotice?.(`${source}: took line ${model.line} as the header, and skipped the text above it`);
  if (!named && header === undefined)
    onNotice?.(
      `${source} seems to have no header, so its columns are column1, column2 and so on; if it has, add --header`,
    );

  const used = Math.max(...[model, ...below].map(({ cells }) => cells.findLastIndex(Boolean) + 1));
  const width = named ? Math.min(used, model.cells.length) : model.cells.length;
  checkColumnCount(width, source);
  const names = Array.from({ length: width }, (_, j) => (named && model.cells[j]) || `column${j + 1}`);
  const places = new Map<string, number>();
  for (const [j, name] of names.entries()) {
    if (places.has(name))
      throw new InputError(
        `${source}, line ${model.line}: columns ${places.get(name)} and ${j + 1} are both named ${describeValue(name)}; ` +
          "rename one, or add --no-header if this line is data",
      );
    places.set(name, j + 1);
  }
  return { names, dataLine: model.line + +named, model, rowNames: named && model.cells[0] === "" };
}
