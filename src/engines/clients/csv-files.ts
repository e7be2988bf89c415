// CSV files as a relation. DuckDB is told their layout, since its own guess can merge rows.
import { statSync } from "node:fs";
import { describeValue, InputError } from "../../errors.js";
import { MAX_LINE_BYTES } from "../../formats/read/bytes.js";
import { eachRecord } from "../../formats/read/csv-records.js";
import { duckdb } from "../../formats/sql/dialects/duckdb.js";
import { SPACE_CLASS } from "../../formats/sql/dialects/standard.js";
import { sqlName, sqlText } from "../../formats/sql/syntax.js";
import { type CsvLayout, layoutOf } from "./csv-layout.js";
import type { StoredColumn } from "./engine.js";
import {
  escaped,
  type FileOptions,
  type FileRelation,
  noFiles,
  partitioning,
  type Query,
  withPartitions,
} from "./files.js";

/** DuckDB would fail on a line of spaces or a note, so it sets bad lines aside, and `checkRejectedLines` judges them. */
const SETTINGS = `auto_detect = false, header = false, quote = '"', escape = '"', store_rejects = true,
  max_line_size = ${MAX_LINE_BYTES}, buffer_size = ${MAX_LINE_BYTES}`;

export const QUOTING_REMEDY = "save the file with one kind of line end, and close each quote where its cell ends";

const LINE_REMEDIES: [RegExp, string][] = [
  [/COLUMNS/, "give each row a cell for every column, and remove notes below the table"],
  [/UNICODE|ENCODING/, "save the file as UTF-8"],
  [/SIZE/, "shorten the line"],
  [/./, QUOTING_REMEDY],
];

const hasText = (text: string) => duckdb.regexes.matches(text, `[^${SPACE_CLASS}]`);

/** Refuses the first line that the last query set aside, unless all of them are blank or in a footer. */
async function checkRejectedLines(layouts: readonly CsvLayout[], query: Query): Promise<void> {
  const footers = new Set(["", ...layouts.flatMap(({ footer }) => footer.split("\n").map((line) => line.trim()))]);
  const [rejected] = await query(`SELECT file_path, line, error_type, error_message
    FROM reject_errors JOIN reject_scans USING (scan_id, file_id)
    WHERE error_type NOT LIKE '%COLUMNS' OR ${hasText(`replace(csv_line, ${sqlText(layouts[0].delimiter)}, '')`)}
      AND ${duckdb.trimmed("csv_line")} NOT IN (${Array.from(footers, sqlText)})
    ORDER BY 1, 2 LIMIT 1`);
  await query("TRUNCATE reject_errors");
  if (!rejected) return;
  const [path, line, type, message] = rejected.map(String);
  const remedy = LINE_REMEDIES.find(([pattern]) => pattern.test(type))?.[1];
  throw new InputError(`${path}, line ${line}: ${message.replace(/[.\s]+$/, "")}; ${remedy}`, { code: "data" });
}

async function layoutsOf(pattern: string, options: FileOptions, query: Query): Promise<CsvLayout[]> {
  const paths = (await query(`FROM glob(${sqlText(pattern)}) ORDER BY 1`)).map(([path]) => String(path));
  if (paths.length === 0) throw noFiles(pattern);
  // A job that writes in parts may leave some of them empty.
  const filled = paths.filter((path) => statSync(path).size > 0);
  const layouts: CsvLayout[] = [];
  for (const name of filled.length > 0 ? filled : paths) {
    const layout = await layoutOf({ ...options, name, ...(layouts.length > 0 && { onNotice: undefined }) });
    const [{ names, delimiter, path } = layout] = layouts;
    const odd = layout.names.find((one) => !names.includes(one)) ?? names.find((one) => !layout.names.includes(one));
    if (odd !== undefined || layout.delimiter !== delimiter)
      throw new InputError(
        `${path} and ${name} differ in ${odd === undefined ? "their delimiter" : `the column ${describeValue(odd)}`}; ` +
          "give files of one layout, or narrow the pattern",
        { code: "data" },
      );
    layouts.push(layout);
  }
  return layouts;
}

/** How many lines of the footer DuckDB would take for rows. */
function rowsInFooter(layout: CsvLayout, keepsEmpty: boolean): number {
  const { footer, names, path } = layout;
  let count = 0;
  eachRecord(`${footer.replaceAll("\r", "")}\n`, { ...layout, source: path }, 1, (cells) => {
    const fits = cells.length >= names.length && !cells.slice(names.length).some(Boolean);
    if (fits && (keepsEmpty || cells.some((cell) => cell.trim()))) count++;
  });
  return count;
}

export async function csvRelation(pattern: string, options: FileOptions, query: Query): Promise<FileRelation> {
  const layouts = await layoutsOf(pattern, options, query);
  const [{ names, marks, rowNames, delimiter }] = layouts;
  // DuckDB would take names that differ only in letter case for one.
  const fields = new Map(names.map((name, j) => [name, `column ${j + 1}`]));
  const own = Array.from(
    fields,
    ([name, field], j): StoredColumn => ({
      name,
      field: sqlName(field),
      type: "varchar",
      mark: marks[j],
      rowNames: j === 0 && rowNames,
    }),
  );
  const keepsEmpty = Boolean(options.emptyRows) && names.length > 1;
  // CASE looks at a row's other cells only while those before are blank.
  const filter = keepsEmpty
    ? ""
    : ` WHERE CASE ${own.map(({ field }) => `WHEN ${hasText(field)} THEN true`).join(" ")} END`;
  const reader = (files: readonly string[], settings: string) =>
    `FROM read_csv([${files.map((path) => sqlText(escaped(path)))}], ${SETTINGS}, ${settings})${filter}`;
  const afterScan = () => checkRejectedLines(layouts, query);

  const alike = new Map<string, string[]>();
  const cut: string[] = [];
  for (const layout of layouts) {
    // Cells stay text, so that a column's meaning does not hang on the few rows that DuckDB would look at.
    const columns = layout.names.map((name) => `${sqlText(fields.get(name) as string)}: 'VARCHAR'`);
    const settings = `delim = ${sqlText(delimiter)}, skip = ${layout.skip}, columns = {${columns}}${partitioning(pattern)}`;
    const extra = rowsInFooter(layout, keepsEmpty);
    if (extra === 0) alike.set(settings, [...(alike.get(settings) ?? []), layout.path]);
    else {
      const [[rows]] = await query(`SELECT count(*) ${reader([layout.path], settings)}`);
      await afterScan();
      cut.push(`(${reader([layout.path], settings)} LIMIT ${Number(rows) - extra})`);
    }
  }
  const readers = [...Array.from(alike, ([settings, files]) => `(${reader(files, settings)})`), ...cut];
  const relation = await withPartitions(`(${readers.join(" UNION ALL BY NAME ")})`, own, query);
  return { ...relation, anyMark: !", ".includes(delimiter), afterScan };
}
