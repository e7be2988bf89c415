// Files as a relation in DuckDB: what CSV and Parquet share, and Parquet itself.
import { InputError } from "../../errors.js";
import type { ReadOptions } from "../../formats/read/options.js";
import { sqlText } from "../../formats/sql/syntax.js";
import { type Relation, type Row, type StoredColumn, storedColumns } from "./engine.js";

export type FileOptions = Pick<
  ReadOptions,
  "format" | "delimiter" | "decimal" | "header" | "emptyRows" | "onNotice" | "spellOption"
>;
export interface FileRelation extends Relation {
  /** Throws if the scan that has just ended met a fault that DuckDB passed over. */
  afterScan?(): Promise<void>;
}
export type Query = (sql: string) => Promise<Row[]>;

/** A path as a pattern that matches nothing else. */
export const escaped = (path: string) => path.replace(/[[*?]/g, "[$&]");

/** Folders such as year=2024 are columns only where the pattern ranges over folders. */
export const partitioning = (pattern: string) =>
  /[*?](?!]).*[\\/]/.test(pattern) ? "" : ", hive_partitioning = false";

/** The folders' columns go first, so that the label is still the last one. */
export async function withPartitions(from: string, own: readonly StoredColumn[], query: Query): Promise<Relation> {
  const partitions = storedColumns(await query(`DESCRIBE SELECT * FROM ${from}`)).filter(
    (column) => !own.some(({ name, field }) => column.field === field || column.name === name),
  );
  return { from, columns: [...partitions, ...own] };
}

/** Memory reads plain bytes as text. */
const PARQUET_SETTINGS = "union_by_name = true, binary_as_string = true";

export async function parquetRelation(pattern: string, query: Query): Promise<Relation> {
  const reader = (rest: string) => `read_parquet(${sqlText(pattern)}, ${PARQUET_SETTINGS}${rest})`;
  const own = storedColumns(await query(`DESCRIBE SELECT * FROM ${reader(", hive_partitioning = false")}`));
  // Of names that differ only in letter case, DuckDB numbers the later ones.
  const spelt = new Set((await query(`SELECT DISTINCT name FROM parquet_schema(${sqlText(pattern)})`)).flat());
  const named = own.map((one) => (spelt.has(one.name) ? one : { ...one, name: one.name.replace(/_\d+$/, "") }));
  return withPartitions(reader(partitioning(pattern)), named, query);
}

export const noFiles = (pattern: string) =>
  new InputError(`no file matches ${pattern}; check the path, and quote a pattern`, { code: "file" });
