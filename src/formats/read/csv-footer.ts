// Cuts empty rows, totals and notes off the end of a CSV file, before its rows are parsed.
import Papa from "papaparse";
import { type Chunks, CR, joined, LF } from "./bytes.js";
import { type Dialect, firstRows } from "./csv-dialect.js";
import { FOOT_ROWS, footerRows } from "./footer.js";
import type { TextRow } from "./header.js";
import type { NamedOptions } from "./options.js";

/** A last block shorter than this may hold only a part of the footer. */
const FOOT_BYTES = 2 ** 12;
const SPACE = 32;
const QUOTED_CELL = /(?<=^|[\t ,;|])"[^"]{0,4096}"(?=$|[\t ,;|])/g;

/** The last lines that are not blank, each with the place where it ends. Their numbers only show the gaps. */
function lastLines(bytes: Uint8Array, isFilled: (byte: number) => boolean) {
  const lines: { text: string; line: number; end: number }[] = [];
  for (let end = bytes.length, line = 0; end > 0 && lines.length < FOOT_ROWS; line--) {
    const last = end - (bytes[end - 1] === LF && bytes[end - 2] === CR ? 2 : 1);
    const start = bytes.subarray(0, last).findLastIndex((byte) => byte === LF || byte === CR) + 1;
    const own = bytes.subarray(start, last);
    if (own.some(isFilled)) lines.unshift({ text: new TextDecoder().decode(own), line, end });
    end = start;
  }
  return lines;
}

export async function* withoutFooter(blocks: Chunks, head: string, dialect: Dialect, options: NamedOptions): Chunks {
  const isFilled = (byte: number) => byte > SPACE && byte !== dialect.delimiter.charCodeAt(0);
  let held: Uint8Array[] = [];
  for await (const block of blocks) {
    if (held.length > 0 && block.findLastIndex(isFilled) > FOOT_BYTES) {
      yield* held;
      held = [];
    }
    held.push(block);
  }
  const bytes = held.length > 1 ? joined(held) : held[0];
  const lines = lastLines(bytes, isFilled);
  const headRows = firstRows(head, dialect, options.name);
  const cellsOf = (text: string) =>
    Papa.parse<string[]>(text, { delimiter: dialect.delimiter })
      .data.flat()
      .map((cell) => cell.trim());
  const foot: TextRow[] = [];
  const rowsOfData = headRows.filter(({ line }) => line >= dialect.dataLine).length;
  for (const { text, line } of lines.toReversed().slice(0, rowsOfData)) {
    // A quote that is not a whole cell's may belong to a cell of several lines.
    if (dialect.arffQuote || text.replace(QUOTED_CELL, "").includes('"')) break;
    foot.unshift({ line, cells: cellsOf(text) });
  }
  const count = footerRows(foot, headRows, dialect, options);
  yield bytes.subarray(0, lines.at(-1 - count)?.end);
}
