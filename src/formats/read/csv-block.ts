// One block of a CSV file as typed arrays, which are cheap to send between threads.
import { describeValue, InputError } from "../../errors.js";
import type { Job } from "../../learn/pool/job.js";
import { parseNumber } from "../../learn/table/numbers.js";
import type { Dialect } from "./csv-dialect.js";
import { MAX_CELL_LENGTH, type Records, recordsOf, textOfLines } from "./csv-records.js";

export interface Layout extends Dialect {
  readonly source: string;
  /** The columns whose own spelling is kept. */
  readonly verbatim: readonly number[];
}

export interface Block {
  /** Each row's line, counted from 0 at the start of the block. */
  readonly lines: Int32Array;
  readonly lineCount: number;
  /** Column by column. NaN where the cell is no number. */
  readonly numbers: Float64Array;
  /** Beside `numbers`: 1 + the cell's place in `texts`, or 0. */
  readonly codes: Int32Array;
  readonly texts: readonly string[];
  readonly verbatim: readonly string[][];
  readonly rest: string;
}

function isBlank(cells: readonly string[], from = 0): boolean {
  for (let j = from; j < cells.length; j++) if (cells[j].trim()) return false;
  return true;
}

/** The records that are rows of the table. Papa Parse is silent on ragged ones. */
function dataRecords({ cells, lines }: Records, layout: Layout): number[] {
  const { names, widths, dataLine, model, delimiter, source } = layout;
  const records: number[] = [];
  for (let k = 0; k < cells.length; k++) {
    if (lines[k] < dataLine || isBlank(cells[k])) continue;
    const width = cells[k].length;
    if (width !== names.length && !(widths.includes(width) && isBlank(cells[k], names.length))) {
      const remedy =
        width < names.length
          ? "give each row a cell for every column, and remove notes below the table"
          : `name every column, and put quotes around a cell that holds ${JSON.stringify(delimiter)}`;
      throw new InputError(
        `${source}, line ${lines[k]}: the row has ${width} ${width === 1 ? "cell" : "cells"}, ` +
          `but line ${model.line} has ${names.length} columns; ${remedy}`,
      );
    }
    records.push(k);
  }
  return records;
}

export function parseBlock(text: string, layout: Layout, firstLine: number): Block {
  const { names, marks, source } = layout;
  const parsed = recordsOf(text, layout.delimiter, source, firstLine);
  const records = dataRecords(parsed, layout);
  const count = records.length;
  const numbers = new Float64Array(count * names.length);
  const codes = new Int32Array(numbers.length);
  const texts: string[] = [];
  // A column that has had a word is likely to repeat it, so there the look-up comes first.
  const known: (Map<string, number> | undefined)[] = names.map(() => undefined);
  for (let i = 0; i < count; i++) {
    const cells = parsed.cells[records[i]];
    for (let j = 0, slot = i; j < names.length; j++, slot += count) {
      const cell = cells[j];
      let code = i > 0 && codes[slot - 1] ? known[j]?.get(cell) : undefined;
      const value = code || cell === "" ? Number.NaN : parseNumber(cell, marks[j]);
      numbers[slot] = Number.isFinite(value) ? value : Number.NaN;
      if (Number.isFinite(value) || cell === "") continue;
      code ??= known[j]?.get(cell);
      if (!code) {
        if (cell.length > MAX_CELL_LENGTH)
          throw new InputError(
            `${source}, line ${parsed.lines[records[i]]}, column ${describeValue(names[j])}: ` +
              `the cell has over ${MAX_CELL_LENGTH} characters, which is the limit; shorten it`,
          );
        code = texts.push(cell);
        known[j] = (known[j] ?? new Map()).set(cell, code);
      }
      codes[slot] = code;
    }
  }
  return {
    lines: Int32Array.from(records, (k) => parsed.lines[k] - firstLine),
    lineCount: parsed.lines[parsed.cells.length] - firstLine,
    numbers,
    codes,
    texts,
    verbatim: layout.verbatim.map((j) => records.map((k) => parsed.cells[k][j])),
    rest: parsed.rest,
  };
}

/**
 * Parses blocks below the header, each on the guess that it starts a row. One that fails gives nothing: the caller
 * parses it again in its turn, when its line is known and so is whether it starts inside a quote.
 */
export const csvJob: Job<Layout, Uint8Array, Block | undefined> = {
  name: "csv",
  open: (layout) =>
    function* (bytes) {
      yield;
      try {
        return parseBlock(textOfLines(bytes, layout.source), layout, layout.dataLine);
      } catch {
        return undefined;
      }
    },
};
