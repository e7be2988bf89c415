// Splits CSV into cells and reads the plain numbers on the way, without making a string for any of them.
import { InputError } from "../../errors.js";
import { CR, decodeText, LF } from "./bytes.js";
import { scanNumber } from "./scan-number.js";

export const MAX_CELL_BYTES = 2 ** 20;
const [SPACE, QUOTE, DOT] = [32, 34, 46];

/** The cells of one block of lines. Record r has the cells `firstCells[r]` to `firstCells[r + 1] − 1`. */
export class CsvScanner {
  bytes: Uint8Array = new Uint8Array(0);
  records = 0;
  /** NaN for a cell that has to be read as text. */
  values = new Float64Array(0);
  /** A cell runs up to the start of the next, less its delimiter or line end. */
  starts = new Int32Array(0);
  firstCells = new Int32Array(0);
  /** The line on which each record starts, and the one after the last. */
  lines = new Int32Array(0);
  /** The decimal mark of each column. */
  marks = new Uint8Array(0);
  /** The line that the next block starts on. */
  line = 1;

  constructor(
    private readonly delimiter: number,
    private readonly source: string,
  ) {}

  /** `bytes` must end a line. Returns the bytes that are left, as when a quoted cell goes on in the next block. */
  scan(bytes: Uint8Array, mostRecords = bytes.length): Uint8Array {
    if (this.values.length <= bytes.length) {
      const room = Math.ceil(1.25 * bytes.length) + 1;
      this.values = new Float64Array(room);
      [this.starts, this.firstCells, this.lines] = [0, 0, 0].map(() => new Int32Array(room));
    }
    this.bytes = bytes;
    this.records = 0;
    this.starts[0] = 0;
    this.lines[0] = this.line;
    while (this.records < mostRecords && this.scanRecord());
    this.line = this.lines[this.records];
    return bytes.subarray(this.starts[this.firstCells[this.records]]);
  }

  width(record: number): number {
    return this.firstCells[record + 1] - this.firstCells[record];
  }

  text(record: number, column: number): string {
    const cell = this.firstCells[record] + column;
    const place = () => `${this.source}, line ${this.lines[record]}, column ${column + 1}`;
    let end = this.starts[cell + 1] - 1;
    if (this.bytes[end] === LF && this.bytes[end - 1] === CR && end > this.starts[cell]) end--;
    if (end - this.starts[cell] > MAX_CELL_BYTES)
      throw new InputError(`${place()}: the cell has over 1 MiB, which is the limit; shorten it`);
    const text = decodeText(this.bytes.subarray(this.starts[cell], end), place);
    if (!/^ *"/.test(text)) return text;
    return text.trim().slice(1, -1).replaceAll('""', '"').replaceAll("\r\n", "\n");
  }

  /** The trimmed cells of a record. One without quotes is decoded in a single call, which matters to a short run. */
  texts(record: number): string[] {
    const line = this.bytes.subarray(this.starts[this.firstCells[record]], this.starts[this.firstCells[record + 1]]);
    const cells = line.includes(QUOTE)
      ? Array.from({ length: this.width(record) }, (_, column) => this.text(record, column))
      : decodeText(line, () => `${this.source}, line ${this.lines[record]}`).split(String.fromCharCode(this.delimiter));
    return cells.map((cell) => cell.trim());
  }

  /** The hot loop. Returns false, and adds nothing, if the block holds no further whole record. */
  private scanRecord(): boolean {
    const { bytes, values, starts, marks, delimiter } = this;
    const first = this.firstCells[this.records];
    let cell = first;
    let at = starts[cell];
    if (at >= bytes.length) return false;
    const padding = delimiter === SPACE ? -1 : SPACE;
    for (;;) {
      let byte = bytes[at];
      while (byte === padding) byte = bytes[++at];
      const mark = cell - first < marks.length ? marks[cell - first] : DOT;
      if (byte === QUOTE) {
        at = this.scanQuoted(at, mark, cell);
        if (at < 0) return false;
      } else at = scanNumber(bytes, at, mark === delimiter ? -1 : mark, values, cell);
      byte = bytes[at];
      if (byte !== delimiter && byte !== LF && byte !== CR) {
        values[cell] = Number.NaN;
        do byte = bytes[++at];
        while (byte !== delimiter && byte !== LF && byte !== CR);
      }
      if (byte === CR && at + 1 < bytes.length && bytes[at + 1] === LF) at++;
      starts[++cell] = ++at;
      if (byte !== delimiter) break;
    }
    this.firstCells[++this.records] = cell;
    this.lines[this.records] = ++this.line;
    return true;
  }

  /** Returns where the cell ends, or −1 if its quote is still open at the end of the block. */
  private scanQuoted(opening: number, mark: number, cell: number): number {
    const { bytes, delimiter, line } = this;
    const numberEnd = scanNumber(bytes, opening + 1, mark, this.values, cell);
    let at = numberEnd;
    for (; ; at++) {
      if (at >= bytes.length) return at - opening > MAX_CELL_BYTES ? this.refuseOpenQuote(line) : -1;
      if (bytes[at] === QUOTE && bytes[++at] !== QUOTE) break;
      if (bytes[at] === LF || (bytes[at] === CR && bytes[at + 1] !== LF)) this.line++;
    }
    if (at !== numberEnd + 1) this.values[cell] = Number.NaN;
    while (bytes[at] === SPACE && delimiter !== SPACE) at++;
    if (bytes[at] === delimiter || bytes[at] === LF || bytes[at] === CR) return at;
    throw new InputError(
      `${this.source}, line ${line}, column ${cell - this.firstCells[this.records] + 1}: text follows the closing ` +
        'quote of this cell; close each quote where its cell ends, and write a quote inside a cell as ""',
    );
  }

  refuseOpenQuote(line = this.line): never {
    throw new InputError(
      `${this.source}, line ${line}: a quote is not closed before the file ends or its cell passes the limit of ` +
        "1 MiB; close the quote",
    );
  }
}
