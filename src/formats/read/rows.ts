import { TooLargeError } from "../../errors.js";
import { ColumnBuilder, trimmed, withRoom } from "../../table/builder.js";
import { isUnsettled, settledBy } from "../../table/evidence.js";
import { checkColumnCount } from "../../table/from-values.js";
import { nameKey } from "../../table/names.js";
import type { DecimalMark } from "../../table/numbers.js";
import type { Conventions, Earlier, Table } from "../../table/table.js";
import type { NamedOptions } from "./options.js";

/** A reader yields this after each block. The caller takes the rows each time, or only once at the end. */
export interface Gathered {
  /** The rows since the last call. */
  take(): Table;
  /** Whether further rows may show how to read these. */
  isUnsettled?(): boolean;
}

/** As many numbers as a solve can hold. */
export const MAX_CELLS = 2 ** 29;

export const tooLarge = (source: string) =>
  new TooLargeError(`${source} has over ${MAX_CELLS} cells, which is the limit in memory`);

/** Batches wait for a cell that settles a decimal mark or a date order, but only until they hold this many cells. */
const MOST_HELD_CELLS = 2 ** 23;

interface Traits extends Pick<Conventions, "anyMark">, Pick<Table, "keyed"> {
  /** The header leaves the first column unnamed. */
  readonly rowNames?: boolean;
}

/** The named columns of a file that is being read. */
export class GatheredRows implements Gathered {
  columns: ColumnBuilder[] = [];
  count = 0;
  /** A guess at the final count, so that the columns need not move as they grow. */
  expected = 0;
  private earlier: Earlier[] = [];
  /** The rows so far, until more are added. */
  private table?: Table;
  private lines = new Int32Array(0);
  private readonly marks: (DecimalMark | undefined)[] = [];

  constructor(
    private readonly options: NamedOptions,
    private readonly unit: "line" | "row",
    private readonly traits: Traits = {},
  ) {}

  /** Returns its place in `columns`. */
  addColumn(name: string, mark?: DecimalMark): number {
    checkColumnCount(this.marks.push(mark), this.options.name);
    return this.columns.push(this.builder(name, mark).extend(this.count)) - 1;
  }

  /** Adds an empty row for each line number, and returns the first one's place. */
  addRows(lines: ArrayLike<number>): number {
    const first = this.count;
    this.table = undefined;
    this.count += lines.length;
    if (this.count * this.columns.length > MAX_CELLS) throw tooLarge(this.options.name);
    this.lines = withRoom(this.lines, this.count, this.expected);
    this.lines.set(lines, first);
    for (const column of this.columns) column.extend(this.count, this.expected);
    return first;
  }

  /** A value from a typed file. */
  set(column: number, row: number, value: unknown): void {
    this.columns[column].setValue(row, value);
  }

  private soFar(): Table {
    const { name: source, decimal, dateOrder, missing } = this.options;
    const { anyMark, keyed, rowNames } = this.traits;
    this.table ??= {
      source,
      lines: { unit: this.unit, numbers: trimmed(this.lines, this.count) },
      rowCount: this.count,
      columns: this.columns.map((column, j) => ({
        ...column.finish(),
        rowNames: j === 0 && rowNames,
        earlier: this.earlier[j],
      })),
      conventions: { decimal, dateOrder, missing, anyMark },
      keyed,
    };
    return this.table;
  }

  isUnsettled(): boolean {
    const table = this.soFar();
    if (this.count * this.columns.length < MOST_HELD_CELLS && isUnsettled(table)) return true;
    this.earlier = table.columns.map((column) => settledBy(table, column));
    return false;
  }

  take(): Table {
    const table = this.soFar();
    this.table = undefined;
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
