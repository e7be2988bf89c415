// A table that stays in its engine.
import { setTimeout } from "node:timers/promises";
import { describeValue, InputError } from "../errors.js";
import type { SqlColumn } from "../formats/sql/cells.js";
import { tableOfColumns } from "../table/from-values.js";
import { type Conventions, columnOf, findColumn, type Table } from "../table/table.js";
import { openDuckdb } from "./clients/duckdb.js";
import { type Engine, type Relation, type Row, type StoredColumn, TransientError } from "./clients/engine.js";
import type { FileOptions } from "./clients/files.js";
import { openTrino } from "./clients/trino.js";

export interface EngineSource
  extends Omit<FileOptions, "onNotice" | "emptyRows">,
    Pick<Conventions, "dateOrder" | "missing"> {
  /** For DuckDB a CSV or Parquet file, or a pattern of them. For Trino a table, as catalog.schema.table. */
  readonly table: string;
  /** "duckdb" (the default), "trino://user@host:8080" or "trino+https://user@host:8443". */
  readonly engine?: string;
}

interface Watch {
  readonly signal?: AbortSignal;
  readonly threads?: number;
  /** As in `ReadOptions`. */
  readonly emptyRows?: boolean;
  readonly onNotice?: (notice: string) => void;
}

const TYPES: [RegExp, SqlColumn["type"]][] = [
  [/^(u?(tiny|small)int|u?integer|bigint)$/, "integer"],
  [/^(ubigint|u?hugeint|decimal)/, "decimal"],
  [/^(float|real|double)$/, "float"],
  [/^(date|timestamp(_\w+|\(\d+\))?)$/, "timestamp"],
  [/^boolean$/, "boolean"],
  [/^(varchar|char)/, "text"],
  [/^(enum|uuid|time|"?null|unknown)/, "other"],
];

/** A cluster takes some seconds to notice that a worker is gone. */
const RETRY_SECONDS = [1, 10];

export class RemoteTable {
  /** What the work has cost the engine so far. */
  scans = 0;
  rowsFetched = 0;
  /** Hears of each change in the two. */
  onUsage?: () => void;
  /** The columns' names, with no rows. */
  readonly header: Table;
  readonly from: string;
  readonly conventions: Conventions;
  private readonly columns: ReadonlyMap<string, StoredColumn>;

  constructor(
    readonly engine: Engine,
    readonly name: string,
    { from, columns, anyMark }: Relation,
    readonly watch: Watch,
    given: Conventions,
  ) {
    this.from = `${from} AS t`;
    this.conventions = { ...given, anyMark };
    this.columns = new Map(columns.map((column) => [column.name, column]));
    this.header = tableOfColumns(
      columns.map((column) => [column.name, []]),
      { source: name },
    );
  }

  /** Names match as they do in memory. */
  stored(name: string): StoredColumn {
    return this.columns.get(columnOf(this.header, name).name) as StoredColumn;
  }

  has(name: string): boolean {
    return findColumn(this.header, name) !== undefined;
  }

  /** A column of any type, to pass through. */
  anyColumn(name: string): string {
    return `t.${this.stored(name).field}`;
  }

  /** A column that can be read. */
  readonly column = (name: string): SqlColumn => {
    const { name: own, type: spelt } = this.stored(name);
    const type = spelt.endsWith("]") ? undefined : TYPES.find(([pattern]) => pattern.test(spelt))?.[1];
    if (!type)
      throw new InputError(
        (option) =>
          `column ${describeValue(own)} of ${this.name} has the type ${spelt}, which is no number, date or text; ` +
          `leave it out with ${option("ignore")}`,
        { code: "unsupported", column: own },
      );
    return { name: own, type, sql: this.anyColumn(own) };
  };

  /** One pass over the table. */
  scan<T = Row>(sql: string, decode?: (row: Row) => T): Promise<T[]> {
    this.scans++;
    this.onUsage?.();
    return this.query(sql, decode);
  }

  /** It is repeated whole if the cluster, and not the query, is at fault. */
  async query<T = Row>(sql: string, decode = (row: Row) => row as T): Promise<T[]> {
    const { signal } = this.watch;
    for (let attempt = 0; ; attempt++) {
      try {
        const rows: T[] = [];
        for await (const page of this.engine.pages(sql, signal)) for (const row of page) rows.push(decode(row));
        this.rowsFetched += rows.length;
        this.onUsage?.();
        return rows;
      } catch (error) {
        if (!(error instanceof TransientError) || attempt === RETRY_SECONDS.length) throw error;
        this.watch.onNotice?.(`a scan failed and is repeated (${error.message})`);
        await setTimeout(1000 * RETRY_SECONDS[attempt], undefined, { signal }).catch(() => signal?.throwIfAborted());
      }
    }
  }
}

/** Connects, does the work and disconnects. */
export async function withTable<T>(source: EngineSource, watch: Watch, work: (table: RemoteTable) => Promise<T>) {
  if (typeof source?.table !== "string")
    throw new InputError('name the rows as { table: "loans/*.parquet" }, with an engine if it is not DuckDB');
  const { table, engine: address = "duckdb", decimal, dateOrder, missing, spellOption, ...files } = source;
  if (address !== "duckdb" && !/^trino\b/.test(address))
    throw new InputError("the engine must be duckdb, trino://user@host:port or trino+https://user@host:port", {
      field: "engine",
    });
  if (address !== "duckdb" && Object.values(files).some((value) => value !== undefined))
    throw new InputError("a table in Trino has no file format, delimiter or header to set; leave those out", {
      field: "engine",
    });
  const engine = await (address === "duckdb"
    ? openDuckdb(table, {
        ...files,
        decimal,
        threads: watch.threads,
        emptyRows: watch.emptyRows,
        onNotice: watch.onNotice,
        spellOption,
      })
    : openTrino(address, table));
  try {
    return await work(
      new RemoteTable(engine, table, await engine.describe(watch.signal), watch, { decimal, dateOrder, missing }),
    );
  } finally {
    engine.close();
  }
}
