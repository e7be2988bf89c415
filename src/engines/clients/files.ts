// CSV and Parquet files as a relation. DuckDB is told the layout of a CSV file, since its own guess can merge rows.
import { createReadStream, existsSync, statSync } from "node:fs";
import { describeValue, InputError } from "../../errors.js";
import { gunzipped, lineBlocks, MAX_LINE_BYTES, textOfLines } from "../../formats/read/bytes.js";
import { findDialect } from "../../formats/read/csv-dialect.js";
import { eachRecord } from "../../formats/read/csv-records.js";
import type { ReadOptions } from "../../formats/read/options.js";
import { duckdb } from "../../formats/sql/dialects/duckdb.js";
import { SPACE_CLASS } from "../../formats/sql/dialects/standard.js";
import { sqlName, sqlText } from "../../formats/sql/syntax.js";
import { type Relation, type Row, type StoredColumn, storedColumns } from "./engine.js";

export type FileOptions = Pick<ReadOptions, "format" | "delimiter" | "decimal" | "header" | "onNotice">;
export interface FileRelation extends Relation {
  /** Throws if the scan that has just ended met a fault that DuckDB passed over. */
  afterScan?(): Promise<void>;
}
type Query = (sql: string) => Promise<Row[]>;

/** A path as a pattern that matches nothing else. */
const escaped = (path: string) => path.replace(/[[*?]/g, "[$&]");

/** Folders such as year=2024 are columns only where the pattern ranges over folders. */
const partitioning = (pattern: string) => (/[*?](?!]).*[\\/]/.test(pattern) ? "" : ", hive_partitioning = false");

/** The folders' columns go first, so that the label is still the last one. */
async function withPartitions(from: string, own: readonly StoredColumn[], query: Query): Promise<Relation> {
  const partitions = storedColumns(await query(`DESCRIBE SELECT * FROM ${from}`)).filter(
    (column) => !own.some(({ name, field }) => column.field === field || column.name === name),
  );
  return { from, columns: [...partitions, ...own] };
}

/** Memory reads plain bytes as text. */
const PARQUET_SETTINGS = "union_by_name = true, binary_as_string = true";

async function parquetRelation(pattern: string, query: Query): Promise<Relation> {
  const reader = (rest: string) => `read_parquet(${sqlText(pattern)}, ${PARQUET_SETTINGS}${rest})`;
  const own = storedColumns(await query(`DESCRIBE SELECT * FROM ${reader(", hive_partitioning = false")}`));
  // Of names that differ only in letter case, DuckDB numbers the later ones.
  const spelt = new Set((await query(`SELECT DISTINCT name FROM parquet_schema(${sqlText(pattern)})`)).flat());
  const named = own.map((one) => (spelt.has(one.name) ? one : { ...one, name: one.name.replace(/_\d+$/, "") }));
  return withPartitions(reader(partitioning(pattern)), named, query);
}

/** The layout that the file has in memory, and the number of records above its data. */
async function layoutOf(path: string, options: FileOptions) {
  const stream = createReadStream(path);
  try {
    const lines = lineBlocks(path.endsWith(".gz") ? gunzipped(stream) : stream, path);
    const head = textOfLines((await lines[Symbol.asyncIterator]().next()).value ?? new Uint8Array(), path);
    const dialect = findDialect(head, { ...options, name: path });
    let skip = 0;
    eachRecord(head, { ...dialect, source: path }, 1, (_, line) => line < dialect.dataLine && ++skip);
    return { ...dialect, path, skip };
  } catch (error) {
    throw error instanceof InputError ? error : new InputError(`cannot read ${path}: ${(error as Error).message}`);
  } finally {
    stream.destroy();
  }
}

/** DuckDB would fail on a line of spaces, so it sets bad lines aside, and `checkRejectedLines` judges them. */
const CSV_SETTINGS = `auto_detect = false, header = false, quote = '"', escape = '"', store_rejects = true,
  max_line_size = ${MAX_LINE_BYTES}, buffer_size = ${MAX_LINE_BYTES}`;

export const QUOTING_REMEDY = "save the file with one kind of line end, and close each quote where its cell ends";
const hasText = (text: string) => duckdb.regexes.matches(text, `[^${SPACE_CLASS}]`);

const LINE_REMEDIES: [RegExp, string][] = [
  [/COLUMNS/, "give each row a cell for every column, and remove notes below the table"],
  [/UNICODE|ENCODING/, "save the file as UTF-8"],
  [/SIZE/, "shorten the line"],
  [/./, QUOTING_REMEDY],
];

/** Refuses the first line that the last query set aside, unless all of them are blank. */
async function checkRejectedLines(delimiter: string, query: Query): Promise<void> {
  const [rejected] = await query(`SELECT file_path, line, error_type, error_message
    FROM reject_errors JOIN reject_scans USING (scan_id, file_id)
    WHERE error_type <> 'MISSING COLUMNS' OR ${hasText(`replace(csv_line, ${sqlText(delimiter)}, '')`)}
    ORDER BY 1, 2 LIMIT 1`);
  await query("TRUNCATE reject_errors");
  if (!rejected) return;
  const [path, line, type, message] = rejected.map(String);
  const remedy = LINE_REMEDIES.find(([pattern]) => pattern.test(type))?.[1];
  throw new InputError(`${path}, line ${line}: ${message.replace(/[.\s]+$/, "")}; ${remedy}`, { code: "data" });
}

async function csvRelation(pattern: string, options: FileOptions, query: Query): Promise<FileRelation> {
  const paths = (await query(`FROM glob(${sqlText(pattern)}) ORDER BY 1`)).map(([path]) => String(path));
  if (paths.length === 0) throw noFiles(pattern);
  // A job that writes in parts may leave some of them empty.
  const filled = paths.filter((path) => statSync(path).size > 0);
  const layouts: Awaited<ReturnType<typeof layoutOf>>[] = [];
  for (const path of filled.length > 0 ? filled : paths)
    layouts.push(await layoutOf(path, layouts.length > 0 ? { ...options, onNotice: undefined } : options));

  const [first] = layouts;
  // DuckDB would take names that differ only in letter case for one.
  const fields = new Map(first.names.map((name, j) => [name, `column ${j + 1}`]));
  const alike = new Map<string, string[]>();
  for (const { path, names, delimiter, skip } of layouts) {
    const odd = names.find((name) => !fields.has(name)) ?? first.names.find((name) => !names.includes(name));
    if (odd !== undefined || delimiter !== first.delimiter)
      throw new InputError(
        `${first.path} and ${path} differ in ${odd === undefined ? "their delimiter" : `the column ${describeValue(odd)}`}; ` +
          "give files of one layout, or narrow the pattern",
      );
    // Cells stay text, so that a column's meaning does not hang on the few rows that DuckDB would look at.
    const columns = names.map((name) => `${sqlText(fields.get(name) as string)}: 'VARCHAR'`);
    const settings = `delim = ${sqlText(delimiter)}, skip = ${skip}, columns = {${columns}}${partitioning(pattern)}`;
    alike.set(settings, [...(alike.get(settings) ?? []), sqlText(escaped(path))]);
  }
  const readers = Array.from(alike, ([settings, files]) => `FROM read_csv([${files}], ${CSV_SETTINGS}, ${settings})`);
  const own = Array.from(
    fields,
    ([name, field], j): StoredColumn => ({
      name,
      field: sqlName(field),
      type: "varchar",
      mark: first.marks[j],
      rowNames: j === 0 && first.rowNames,
    }),
  );
  // CASE looks at a row's other cells only while those before are blank.
  const isFilled = `CASE ${own.map(({ field }) => `WHEN ${hasText(field)} THEN true`).join(" ")} ELSE false END`;
  const relation = await withPartitions(
    `(FROM (${readers.join(" UNION ALL BY NAME ")}) WHERE ${isFilled})`,
    own,
    query,
  );
  return { ...relation, anyMark: first.delimiter !== ",", afterScan: () => checkRejectedLines(first.delimiter, query) };
}

export const noFiles = (pattern: string) =>
  new InputError(`no file matches ${pattern}; check the path, and quote a pattern`, { code: "file" });

/** The name of a file that exists is never taken as a pattern. */
export function relationOf(name: string, options: FileOptions, query: Query): Promise<FileRelation> {
  const { format } = options;
  const pattern = existsSync(name) ? escaped(name) : name;
  if (format ? format === "parquet" : /\.(parquet|pq)$/i.test(name)) return parquetRelation(pattern, query);
  if (format ? format === "csv" : /\.(csv|tsv|txt)(\.gz)?$/i.test(name)) return csvRelation(pattern, options, query);
  throw new InputError(
    (option) =>
      `DuckDB reads CSV and Parquet, and ${name} looks like neither; name files such as 'loans/*.parquet', or give ${option("format")}`,
    { code: "unsupported" },
  );
}
