import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import readWorkbook from "read-excel-file/universal";
import { describeValue, InputError } from "../../errors.js";
import { listed, nearestName } from "../../table/names.js";
import { allBytes, type ByteSource } from "./bytes.js";
import { findHeader, HEAD_ROWS } from "./header.js";
import type { NamedOptions } from "./options.js";
import { type Gathered, GatheredRows } from "./rows.js";

const asText = (value: unknown) => (value instanceof Date ? value.toJSON() : String(value ?? "").trim());

const ERROR_CELL = /(<(?:\w+:)?c\s[^<>]*?\bt=["'])e(?=["'])/g;

/** The library drops a cell such as #DIV/0! without a word. As text it meets the same rules as in a CSV file. */
function withErrorsAsText(workbook: Uint8Array): ArrayBuffer {
  const parts = unzipSync(workbook, { filter: ({ name }) => /\.(xml|rels)$/.test(name) });
  for (const name of Object.keys(parts).filter((name) => name.includes("worksheets/")))
    parts[name] = strToU8(strFromU8(parts[name]).replace(ERROR_CELL, "$1str"));
  return zipSync(parts, { level: 0 }).buffer as ArrayBuffer;
}

export async function* readXlsx({ chunks }: ByteSource, options: NamedOptions): AsyncGenerator<Gathered> {
  const { name: source, sheet: wanted, onNotice } = options;
  const sheets = await readWorkbook(withErrorsAsText(await allBytes(chunks)));
  const names = sheets.map(({ sheet }) => sheet);
  // A cover sheet has a single row or column.
  const usual = sheets.find(({ data }) => data[1]?.length > 1) ?? sheets.find(({ data }) => data.length > 0);
  const chosen = wanted === undefined ? usual : sheets.find(({ sheet }) => sheet === wanted);
  if (wanted !== undefined && !chosen)
    throw new InputError(`${source} has no sheet ${describeValue(wanted)}; ${nearestName(wanted, names)}`);
  if (wanted === undefined && chosen && sheets.length > 1)
    onNotice?.(`${source}: read the sheet ${describeValue(chosen.sheet)} of ${listed(names)}; --sheet picks another`);

  const filled = (chosen?.data ?? [])
    .map((values, i) => ({ line: i + 1, values }))
    .filter(({ values }) => values.some(asText));
  const head = filled.slice(0, HEAD_ROWS).map(({ line, values }) => ({ line, cells: values.map(asText) }));
  const header = findHeader(head, options);
  const rows = new GatheredRows(options, "row", true);
  rows.rowNames = header.rowNames;
  for (const name of header.names) rows.addColumn(name);
  const data = filled.filter(({ line }) => line >= header.dataLine);
  rows.addRows(data.map(({ line }) => line));
  data.forEach(({ line, values }, row) => {
    values.forEach((value, column) => {
      if (column < header.names.length) rows.set(column, row, value);
      else if (asText(value))
        throw new InputError(
          `${source}, row ${line}: column ${column + 1} has a cell but no name; name it or clear it`,
        );
    });
  });
  yield rows;
}
