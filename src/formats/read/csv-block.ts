// One block of a CSV file as typed arrays, which are cheap to send between threads.

import { describeValue, InputError } from "../../errors.js";
import type { Job } from "../../pool/job.js";
import { shapeOfText, withRoom } from "../../table/builder.js";
import { plainNumber } from "../../table/numbers.js";
import { counted } from "../../wording.js";
import { textOfLines } from "./bytes.js";
import type { Dialect } from "./csv-dialect.js";
import { eachRecord, MAX_CELL_LENGTH, type Remainder } from "./csv-records.js";
import { scanNumber } from "./scan-number.js";

export interface Layout extends Dialect {
  readonly source: string;
  /** The columns whose own spelling is kept. */
  readonly verbatim: readonly number[];
  /** Whether a row that has all of its delimiters, but no cell, counts. */
  readonly emptyRows: boolean;
}

export interface Block {
  /** Each row's line, counted from 0 at the start of the block. */
  readonly lines: Int32Array;
  readonly lineCount: number;
  /** Column by column. NaN where the cell is no number. */
  readonly numbers: Float64Array;
  /** The `shapeOf` each number. */
  readonly shapes: Uint8Array;
  /** For each column that has texts: 1 + each cell's place in `texts`, or 0. */
  readonly codes: readonly (Int32Array | undefined)[];
  readonly texts: readonly string[];
  /** For each column, 1 if a cell starts with a plus sign. */
  readonly signed: Uint8Array;
  readonly verbatim: readonly string[][];
  /** A row has a cell in a column that was left out for having no name. */
  readonly hasStrays: boolean;
  readonly rest: string;
}

function isBlank(cells: readonly string[], from: number, to = cells.length): boolean {
  for (let j = from; j < to && j < cells.length; j++) if (cells[j].trim()) return false;
  return true;
}

/** Papa Parse is silent on ragged rows. */
function checkWidth(cells: readonly string[], line: number, { names, widths, model, delimiter, source }: Layout): void {
  const width = cells.length;
  if (
    width === names.length ||
    width === model.cells.length ||
    (widths.includes(width) && isBlank(cells, names.length))
  )
    return;
  const remedy =
    width < names.length
      ? "give each row a cell for every column, and remove notes below the table"
      : `name every column, and put quotes around a cell that holds ${JSON.stringify(delimiter)}`;
  throw new InputError(
    `${source}, line ${line}: the row has ${counted(width, "cell")}, ` +
      `but line ${model.line} has ${names.length} columns; ${remedy}`,
    { code: "data" },
  );
}

function transposed(cells: Float64Array, cellShapes: Uint8Array, rows: number, width: number) {
  const [numbers, shapes] = [new Float64Array(rows * width), new Uint8Array(rows * width)];
  for (let j = 0, to = 0; j < width; j++)
    for (let i = 0, from = j; i < rows; i++, to++, from += width) {
      numbers[to] = cells[from];
      shapes[to] = cellShapes[from];
    }
  return { numbers, shapes };
}

function columnOf(codes: Int32Array, rows: number, width: number, j: number): Int32Array {
  const result = new Int32Array(rows);
  for (let i = 0; i < rows; i++) result[i] = codes[i * width + j];
  return result;
}

/** Room for the block at hand, kept from one to the next. */
let scratch = { numbers: new Float64Array(0), codes: new Int32Array(0), shapes: new Uint8Array(0) };

export function parseBlock(text: string, layout: Layout, firstLine: number): Block {
  const { names, source, dataLine } = layout;
  const width = names.length;
  const marks = Uint8Array.from(layout.marks, (mark) => mark.charCodeAt(0));
  // Each cell takes at least one character, its delimiter.
  scratch = {
    numbers: withRoom(scratch.numbers, text.length),
    codes: withRoom(scratch.codes, text.length),
    shapes: withRoom(scratch.shapes, text.length),
  };
  const { numbers, codes, shapes } = scratch;
  const lines: number[] = [];
  const texts: string[] = [];
  const known: Map<string, number>[] = [];
  const signed = new Uint8Array(width);
  const hasPlus = text.includes("+");
  const verbatim = layout.verbatim.map((): string[] => []);

  const keptAt = Int32Array.from(names, (_, j) => layout.verbatim.indexOf(j));
  const delimiter = layout.delimiter.charCodeAt(0);
  let hasStrays = false;

  function codeOf(cell: string, column: number, line: number, slot: number): number {
    const code = known[column]?.get(cell);
    if (code) return code;
    if (cell.length > MAX_CELL_LENGTH)
      throw new InputError(
        `${source}, line ${line}, column ${describeValue(names[column])}: ` +
          `the cell has over ${MAX_CELL_LENGTH} characters, which is the limit; shorten it`,
        { code: "limit", column: names[column] },
      );
    const value = plainNumber(cell.trim(), layout.marks[column]);
    if (Number.isFinite(value)) {
      numbers[slot] = value;
      shapes[slot] = shapeOfText(cell.trim());
      return 0;
    }
    known[column] ??= new Map();
    known[column].set(cell, texts.push(cell));
    return texts.length;
  }

  function addRecord(cells: readonly string[], line: number): void {
    if (line < dataLine) return;
    hasStrays ||= !isBlank(cells, width);
    const counts = layout.emptyRows && cells.length > 1 && layout.widths.includes(cells.length);
    if (isBlank(cells, 0, width) && !counts) return;
    checkWidth(cells, line, layout);
    for (let j = 0, slot = lines.length * width; j < width; j++, slot++) {
      const cell = cells[j];
      if (scanNumber(cell, 0, marks[j], numbers, slot, shapes) < cell.length) numbers[slot] = Number.NaN;
      codes[slot] = Number.isNaN(numbers[slot]) && cell ? codeOf(cell, j, line, slot) : 0;
    }
    if (hasPlus) for (let j = 0; j < width; j++) signed[j] |= +cells[j].startsWith("+");
    for (let k = 0; k < verbatim.length; k++) verbatim[k][lines.length] = cells[layout.verbatim[k]];
    lines.push(line - firstLine);
  }

  /** Reads a line's numbers where they stand, with no string for each. Declines a line that is blank or ragged. */
  function addInPlace(start: number, lineEnd: number, line: number): boolean {
    let isFilled = false;
    for (let j = 0, at = start, slot = lines.length * width; j < width; j++, slot++) {
      let end = scanNumber(text, at, marks[j], numbers, slot, shapes);
      const isNumber = !Number.isNaN(numbers[slot]) && (end === lineEnd || text.charCodeAt(end) === delimiter);
      while (end < lineEnd && text.charCodeAt(end) !== delimiter) end++;
      if ((end === lineEnd) !== (j === width - 1)) return false;
      if (!isNumber) numbers[slot] = Number.NaN;
      codes[slot] = isNumber || end === at ? 0 : codeOf(text.slice(at, end), j, line, slot);
      isFilled ||= isNumber || text.slice(at, end).trim() !== "";
      if (hasPlus && text[at] === "+") signed[j] = 1;
      if (keptAt[j] >= 0) verbatim[keptAt[j]][lines.length] = text.slice(at, end);
      at = end + 1;
    }
    if (isFilled) lines.push(line - firstLine);
    return isFilled;
  }

  function addLines(): Remainder {
    let line = firstLine;
    for (let start = 0, end = 0; start < text.length; start = end + 1, line++) {
      end = text.indexOf("\n", start);
      if (line < dataLine || !addInPlace(start, end, line))
        addRecord(text.slice(start, end).split(layout.delimiter), line);
    }
    return { line, rest: "" };
  }

  // Without quotes a line is a row, and the delimiter parts its cells.
  const isPlain = !text.includes('"') && !layout.arffQuote && layout.delimiter !== " " && !marks.includes(delimiter);
  const { line, rest } = isPlain ? addLines() : eachRecord(text, layout, firstLine, addRecord);
  for (const cells of verbatim) cells.length = lines.length;
  return {
    lines: Int32Array.from(lines),
    lineCount: line - firstLine,
    ...transposed(numbers, shapes, lines.length, width),
    codes: names.map((_, j) => known[j] && columnOf(codes, lines.length, width, j)),
    texts,
    signed,
    verbatim,
    hasStrays,
    rest,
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
