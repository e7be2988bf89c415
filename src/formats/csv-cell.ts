/** Text as one cell of a CSV file. An apostrophe goes before what a spreadsheet would run as a formula. */
export function csvCell(text: string): string {
  const safe = /^\s*[=+\-@]|^[\t\r]/.test(text) && !/^\s*[+-]?[\d.,]*(e[+-]?\d+)?%?$/i.test(text) ? `'${text}` : text;
  return /[",;\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}
