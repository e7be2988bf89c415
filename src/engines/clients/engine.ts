import { InputError } from "../../errors.js";
import type { EngineDialect } from "../../formats/sql/dialects/dialect.js";
import { sqlName } from "../../formats/sql/syntax.js";
import type { DecimalMark } from "../../table/numbers.js";

export type Row = readonly (number | string | boolean | null)[];

export interface StoredColumn {
  readonly name: string;
  /** What a query calls it. */
  readonly field: string;
  /** In the engine's words. */
  readonly type: string;
  /** For a column of a CSV file, as in `Column`. */
  readonly mark?: DecimalMark;
  readonly rowNames?: boolean;
}

export interface Relation {
  /** As it stands after FROM. */
  readonly from: string;
  readonly columns: readonly StoredColumn[];
  /** As in `Conventions`. */
  readonly anyMark?: boolean;
}

/** From the result of DESCRIBE. */
export const storedColumns = (described: readonly Row[]): StoredColumn[] =>
  described.map(([name, type]) => ({
    name: String(name),
    field: sqlName(String(name)),
    type: String(type).toLowerCase(),
  }));

/** A connection, and the one table that it was opened for. */
export interface Engine {
  readonly dialect: EngineDialect;
  describe(signal?: AbortSignal): Promise<Relation>;
  /** The result in pages. It throws rather than end early, and an abort cancels the query in the engine. */
  pages(sql: string, signal?: AbortSignal): AsyncIterable<readonly Row[]>;
  /** Stores a query's result under a name that is not yet taken, and gives the number of rows. */
  store(sql: string, name: string, signal?: AbortSignal): Promise<number>;
  close(): void;
}

/** A failure that is not the query's fault, such as a lost worker. The same query may well succeed. */
export class TransientError extends InputError {}

export async function collect(pages: AsyncIterable<readonly Row[]>): Promise<Row[]> {
  const rows: Row[] = [];
  for await (const page of pages) for (const row of page) rows.push(row);
  return rows;
}
