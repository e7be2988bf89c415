// Finds totals and notes below the table, in a CSV file or a sheet.
import { type Header, isValue, type TextRow } from "./header.js";
import type { NamedOptions } from "./options.js";

/** The last rows that are looked at. */
export const FOOT_ROWS = 12;

const TOTAL =
  /^(?:grand |sub-?)?(?:total[es]?|sum(?:me|a)?|gesamt\w*|totaal|average|mean|итого|合计|合計)(?![\p{L}\d])/iu;
/** What database clients, scripts and chats leave below their output. */
const NOTE = /^(?:#|```|\*+ |\(\d+ rows?\b|(?:notes?|sources?):)/i;

function isFooter({ cells, line }: TextRow, above: TextRow, head: readonly TextRow[], width: number): boolean {
  const column = cells.findIndex(Boolean);
  if (column < 0) return false;
  const [first, ...others] = cells.filter(Boolean);
  // "Total" may be a level, or the name of a firm.
  if (head.some((row) => row.cells[column] === first && row.cells.join() !== cells.join())) return false;
  if (TOTAL.test(first) && others.every(isValue))
    return others.length < width - 1 || head.some((row) => isValue(row.cells[column]));
  const isApart = line > above.line + 1 && first.includes(" ");
  return width > 1 && others.length === 0 && !isValue(first) && (NOTE.test(first) || isApart);
}

/** How many of the last rows of data are not part of the table. */
export function footerRows(
  foot: readonly TextRow[],
  head: readonly TextRow[],
  { names }: Header,
  { name: source, onNotice }: NamedOptions,
): number {
  const isAlone = ({ cells }: TextRow) => cells.filter(Boolean).length === 1 && !cells.some(isValue);
  let start = foot.length;
  // Further lines of a note need no sign of their own.
  for (let k = foot.length - 1; k > 0; k--)
    if (isFooter(foot[k], foot[k - 1], head, names.length)) start = k;
    else if (names.length === 1 || !isAlone(foot[k])) break;
  if (start < foot.length) onNotice?.(`${source}: skipped the totals or notes below the table`);
  return foot.length - start;
}
