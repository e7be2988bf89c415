// LIBSVM and svmlight: "label index:value index:value # comment".
import { describeValue, InputError } from "../../errors.js";
import { trimmed, withRoom } from "../../table/builder.js";
import type { Table } from "../../table/table.js";
import { type Chunks, LF, textOfLines } from "./bytes.js";
import type { NamedOptions } from "./options.js";
import { type Gathered, GatheredRows, MAX_CELLS, tooLarge } from "./rows.js";
import { scanNumber } from "./scan-number.js";

const [SPACE, HASH, DOT, ZERO, COLON] = [32, 35, 46, 48, 58];
const MAX_INDEX = 2 ** 31 - 2;

/** Control characters count as blanks. */
const endsToken = (code: number) => code <= SPACE || code === HASH;

class LibsvmRows implements Gathered {
  private readonly labels: GatheredRows;
  private indptr = new Int32Array(1);
  private indices = new Int32Array(0);
  private values = new Float64Array(0);
  private rows = 0;
  private entries = 0;
  private largest = 0;
  private line = 0;

  constructor(private readonly options: NamedOptions) {
    this.labels = new GatheredRows(options, "line");
    this.labels.addColumn("label", ".");
  }

  add(block: Uint8Array): void {
    const text = textOfLines(block, this.options.name, this.line + 1);
    // An entry takes at least four characters.
    const room = this.entries + Math.ceil(text.length / 4);
    if (room > MAX_CELLS) throw tooLarge(this.options.name);
    this.indices = withRoom(this.indices, room);
    this.values = withRoom(this.values, room);
    const lines: number[] = [];
    const labels: (string | number)[] = [];
    const [column] = this.labels.columns;
    const spellings: string[] | undefined = column.verbatim && [];
    for (let at = 0; at < text.length; at++) {
      this.line++;
      at = skipBlanks(text, at);
      if (!endsToken(text.charCodeAt(at))) {
        let end = scanNumber(text, at, DOT, this.values, this.entries);
        let label: string | number = this.values[this.entries];
        if (!endsToken(text.charCodeAt(end)) || Number.isNaN(label)) {
          label = text.slice(at, tokenEnd(text, at));
          // A row to score may leave out its label.
          if (label.includes(":")) [label, end] = ["", at];
          else end = tokenEnd(text, at);
        }
        if (text[at] === "+") column.signed = true;
        spellings?.push(text.slice(at, end));
        lines.push(this.line);
        labels.push(label);
        at = this.addEntries(text, end);
      }
      at = text.indexOf("\n", at);
    }
    const first = this.labels.addRows(lines);
    labels.forEach((label, i) => {
      if (typeof label === "number") column.setValue(first + i, label);
      else column.setText(first + i, label);
      if (column.verbatim && spellings) column.verbatim[first + i] = spellings[i];
    });
  }

  take(): Table {
    const { rows, entries } = this;
    const indexed = {
      rows,
      cols: this.largest + 1,
      indptr: this.indptr.slice(0, rows + 1),
      indices: trimmed(this.indices, entries),
      values: trimmed(this.values, entries),
    };
    [this.indices, this.values, this.rows, this.entries] = [new Int32Array(0), new Float64Array(0), 0, 0];
    return { ...this.labels.take(), indexed };
  }

  /** Reads the rest of a row, and returns where it stops: at a comment or the line's end. */
  private addEntries(text: string, from: number): number {
    const { indices, values } = this;
    let entry = this.entries;
    let previous = -1;
    let sorted = true;
    let at = skipBlanks(text, from);
    for (; !endsToken(text.charCodeAt(at)); at = skipBlanks(text, at)) {
      const start = at;
      let index = 0;
      for (; (text.charCodeAt(at) - ZERO) >>> 0 < 10; at++) index = 10 * index + text.charCodeAt(at) - ZERO;
      const paired = at > start && text.charCodeAt(at) === COLON && index <= MAX_INDEX;
      if (paired) at = scanNumber(text, at + 1, DOT, values, entry);
      if (!paired || !endsToken(text.charCodeAt(at)) || Number.isNaN(values[entry])) {
        at = tokenEnd(text, start);
        const token = text.slice(start, at);
        if (token.startsWith("qid:")) continue;
        const value = /^\d+:([-+.\deE]+)$/.exec(token)?.[1];
        values[entry] = Number(value);
        if (!paired || !Number.isFinite(values[entry]))
          this.refuse(`${describeValue(token)} is not index:value with an index up to ${MAX_INDEX} and a finite value`);
      }
      sorted &&= index > previous;
      previous = index;
      indices[entry++] = index;
    }
    if (!sorted) this.sortRow(this.entries, entry);
    if (entry > this.entries) this.largest = Math.max(this.largest, indices[entry - 1]);
    this.indptr = withRoom(this.indptr, ++this.rows + 1);
    this.indptr[this.rows] = this.entries = entry;
    return at;
  }

  private sortRow(from: number, to: number): void {
    const pairs = Array.from(this.indices.subarray(from, to), (index, k) => [index, this.values[from + k]]);
    pairs.sort((a, b) => a[0] - b[0]);
    pairs.forEach(([index, value], k) => {
      if (k > 0 && index === pairs[k - 1][0]) this.refuse(`index ${index} comes twice`);
      this.indices[from + k] = index;
      this.values[from + k] = value;
    });
  }

  private refuse(complaint: string): never {
    throw new InputError(`${this.options.name}, line ${this.line}: ${complaint}; write a row as in "+1 3:0.5 7:2"`, {
      code: "data",
    });
  }
}

function skipBlanks(text: string, from: number): number {
  let at = from;
  while (text.charCodeAt(at) <= SPACE && text.charCodeAt(at) !== LF) at++;
  return at;
}

function tokenEnd(text: string, from: number): number {
  let at = from;
  while (!endsToken(text.charCodeAt(at))) at++;
  return at;
}

export async function* readLibsvm(blocks: Chunks, options: NamedOptions): AsyncGenerator<Gathered> {
  const rows = new LibsvmRows(options);
  for await (const block of blocks) {
    rows.add(block);
    yield rows;
  }
}
