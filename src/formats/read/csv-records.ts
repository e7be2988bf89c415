// Papa Parse's records, with the line that each starts on.
import Papa from "papaparse";
import { InputError } from "../../errors.js";
import { decodeText } from "./bytes.js";

export const MAX_CELL_LENGTH = 2 ** 20;

export interface Records {
  readonly cells: readonly string[][];
  /** The line on which each record starts, and then the line after the last. */
  readonly lines: Int32Array;
  /** The text of a last record whose quote is still open. */
  readonly rest: string;
}

/** Whole lines as text. Papa Parse takes one kind of line end, and would merge the rows that have another. */
export function textOfLines(bytes: Uint8Array, source: string): string {
  const text = decodeText(bytes, () => source);
  return text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text;
}

function countLineEnds(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

export const openQuote = (source: string, line: number) =>
  new InputError(
    `${source}, line ${line}: a quote is not closed before the file ends or its row passes the limit of ` +
      `${MAX_CELL_LENGTH} characters; close the quote`,
  );

/** `text` ends with a line end. With `preview`, only that many records are read. */
export function recordsOf(text: string, delimiter: string, source: string, firstLine = 1, preview = 0): Records {
  const { data: cells, errors } = Papa.parse<string[]>(text, { delimiter, newline: "\n", preview });
  const open = errors.some(({ code }) => code === "MissingQuotes");
  // The last record is the open one, or the nothing that follows the last line end.
  if (open || !preview || cells.length < preview) cells.pop();

  const lines = new Int32Array(cells.length + 1);
  const spansLines = text.includes('"') && countLineEnds(text) !== cells.length;
  lines[0] = firstLine;
  for (let k = 0; k < cells.length; k++)
    lines[k + 1] = lines[k] + 1 + (spansLines ? countLineEnds(cells[k].join()) : 0);

  const stray = errors.find(({ code }) => code === "InvalidQuotes");
  if (stray)
    throw new InputError(
      `${source}, line ${lines[stray.row ?? 0]}: text follows a closing quote; ` +
        'close each quote where its cell ends, and write a quote inside a cell as ""',
    );
  const rest = open
    ? text
        .split("\n")
        .slice(lines[cells.length] - firstLine)
        .join("\n")
    : "";
  if (rest.length > MAX_CELL_LENGTH) throw openQuote(source, lines[cells.length]);
  return { cells, lines, rest };
}
