// The table in a workbook.
import { describeValue, InputError, libraryOption } from "../../errors.js";
import { checkDensity } from "../../table/from-values.js";
import { listed, nearestName } from "../../table/names.js";
import { allBytes, type ByteSource } from "./bytes.js";
import { FOOT_ROWS, footerRows } from "./footer.js";
import { findHeader, HEAD_ROWS, strayNotice, type TextRow } from "./header.js";
import type { NamedOptions } from "./options.js";
import { GatheredRows } from "./rows.js";
import { type Sheet, type SheetRow, sheetsIn } from "./workbook.js";

const asText = (value: unknown) => (value instanceof Date ? value.toJSON() : String(value ?? "").trim());

/** The sheet that was named, or else the first visible one that is more than a cover. */
function chooseSheet(sheets: ReturnType<typeof sheetsIn>, options: NamedOptions) {
  const { name: source, sheet: wanted, onNotice, spellOption = libraryOption } = options;
  const names = sheets.map(({ name }) => name);
  if (wanted !== undefined) {
    if (names.includes(wanted)) return sheets[names.indexOf(wanted)].read();
    const message = `${source} has no sheet ${describeValue(wanted)}; ${nearestName(wanted, names)}`;
    throw new InputError(message, { field: "sheet" });
  }
  let chosen: { name: string; sheet: Sheet; size: number } | undefined;
  for (const { name, read } of sheets.filter(({ hidden }) => !hidden)) {
    const sheet = read();
    const wide = sheet.rows.slice(0, HEAD_ROWS).filter(({ values }) => Object.keys(values).length > 1);
    const size = wide.length > 1 ? wide.length : +(sheet.rows.length > 0);
    if (!chosen || (chosen.size < 2 && size > chosen.size)) chosen = { name, sheet, size };
    if (size > 1) break;
  }
  if (chosen && sheets.length > 1)
    onNotice?.(
      `${source}: read the sheet ${describeValue(chosen.name)} of ${listed(names)}; ${spellOption("sheet")} picks another`,
    );
  return chosen?.sheet ?? { rows: [], merged: [] };
}

/** Gives the value of each merged range to its cells, up to `width`. */
function unmerge(rows: readonly SheetRow[], merged: Sheet["merged"], width?: number): void {
  const places = new Map(rows.map(({ line }, k) => [line, k]));
  for (const [[left, top], [right, bottom]] of merged) {
    const first = places.get(top) ?? rows.length;
    const value = rows[first]?.values[left];
    const end = width === undefined ? left + 1 : Math.min(width, right + 1);
    for (let k = first; value !== undefined && rows[k]?.line <= bottom; k++)
      for (let column = left; column < end; column++) rows[k].values[column] = value;
  }
}

export async function* readXlsx({ chunks }: ByteSource, options: NamedOptions): AsyncGenerator<GatheredRows> {
  const { name: source, onNotice } = options;
  const { rows: all, merged, uncomputed } = chooseSheet(sheetsIn(await allBytes(chunks), source), options);
  if (uncomputed)
    throw new InputError(
      `${source}, cell ${uncomputed}: the file holds a formula without its result; open it in a spreadsheet and save it`,
      { code: "data" },
    );
  // Only downwards, since a title that is merged across the table would pass for its header.
  unmerge(all.slice(0, HEAD_ROWS), merged);
  const width = Math.max(...all.slice(0, HEAD_ROWS).map(({ values }) => values.length));
  const asTexts = ({ line, values }: SheetRow): TextRow => ({
    line,
    cells: Array.from({ length: width }, (_, j) => asText(values[j])),
  });
  const head = all.slice(0, HEAD_ROWS).map(asTexts);
  const header = findHeader(head, options);
  const { names } = header;
  const below = all.filter(({ line, values }) => line >= header.dataLine && +Object.keys(values)[0] < names.length);
  const data = below.slice(0, below.length - footerRows(below.slice(-FOOT_ROWS).map(asTexts), head, header, options));
  const filled = data.reduce((count, { values }) => count + Object.keys(values).length, 0);
  checkDensity(data.length, names.length, filled, source);
  unmerge(data, merged, names.length);

  const rows = new GatheredRows(options, "row", { anyMark: true, rowNames: header.rowNames });
  for (const name of names) rows.addColumn(name);
  rows.addRows(data.map(({ line }) => line));
  data.forEach(({ values }, row) => {
    for (let column = 0; column < names.length; column++) rows.set(column, row, values[column]);
  });
  if (all.some(({ line, values }) => line >= header.dataLine && values.length > names.length))
    onNotice?.(strayNotice(source));
  yield rows;
}
