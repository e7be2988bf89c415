import { TooLargeError } from "../../errors.js";
import { ColumnBuilder, trimmed, withRoom } from "../../table/builder.js";
import { checkColumnCount } from "../../table/from-values.js";
import { nameKey } from "../../table/names.js";
import type { DecimalMark } from "../../table/numbers.js";
import type { Table } from "../../table/table.js";
import type { NamedOptions } from "./options.js";

/** A reader yields this after each block. The caller takes the rows each time, or only once at the end. */
export interface Gathered {
  /** The rows since the last call. */
  take(): Table;
}

/** As many numbers as a solve can hold. */
export const MAX_CELLS = 2 ** 29;

export const tooLarge = (source: string) =>
  new TooLargeError(`${source} has over ${MAX_CELLS} cells, which is the limit in memory`);

/** The named columns of a file that is being read. */
export class GatheredRows implements Gathered {
  columns: ColumnBuilder[] = [];
  count = 0;
  /** A guess at the final count, so that the columns need not move as they grow. */
  expected = 0;
  /** The header leaves the first column unnamed. */
  rowNames = false;
  private lines = new Int32Array(0);
  private readonly marks: (DecimalMark | undefined)[] = [];

  constructor(
    private readonly options: NamedOptions,
    private readonly unit: "line" | "row",
    /** Whether this kind of file is as likely to have a decimal comma as a point. */
    private readonly anyMark = false,
  ) {}

  /** Returns its place in `columns`. */
  addColumn(name: string, mark?: DecimalMark): number {
    checkColumnCount(this.marks.push(mark), this.options.name);
    return this.columns.push(this.builder(name, mark).extend(this.count)) - 1;
  }

  /** Adds an empty row for each line number, and returns the first one's place. */
  addRows(lines: ArrayLike<number>): number {
    const first = this.count;
    this.count += lines.length;
    if (this.count * this.columns.length > MAX_CELLS) throw tooLarge(this.options.name);
    this.lines = withRoom(this.lines, this.count, this.expected);
    this.lines.set(lines, first);
    for (const column of this.columns) column.extend(this.count, this.expected);
    return first;
  }

  /** A value from a typed file. One that nests is kept as its JSON text. */
  set(column: number, row: number, value: unknown): void {
    const builder = this.columns[column];
    if (builder.setValue(row, value)) return;
    builder.setValue(
      row,
      JSON.stringify(value, (_, part) => (typeof part === "bigint" ? String(part) : part)),
    );
  }

  take(): Table {
    const { decimal, dateOrder, missing } = this.options;
    const table = {
      conventions: { decimal, dateOrder, missing, anyMark: this.anyMark },
      source: this.options.name,
      lines: { unit: this.unit, numbers: trimmed(this.lines, this.count) },
      rowCount: this.count,
      columns: this.columns.map((column, j) => ({ ...column.finish(), rowNames: j === 0 && this.rowNames })),
    };
    this.columns = this.columns.map(({ name }, j) => this.builder(name, this.marks[j]));
    this.lines = new Int32Array(0);
    this.count = 0;
    return table;
  }

  private builder(name: string, mark?: DecimalMark): ColumnBuilder {
    const builder = new ColumnBuilder(name, mark);
    if (this.options.verbatim?.some((kept) => nameKey(kept) === nameKey(name))) builder.verbatim = [];
    return builder;
  }
}
