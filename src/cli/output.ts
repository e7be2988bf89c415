// Results go to standard output; all else goes to standard error.

const MOST_NOTICES = 20;
const said = new Set<string>();

/** Says each notice once. */
export function notice(text: string): void {
  if (said.has(text) || said.size > MOST_NOTICES) return;
  said.add(text);
  // On a terminal, the note takes the line of any progress bar.
  if (process.stderr.isTTY) process.stderr.write("\r\x1b[K");
  process.stderr.write(`note: ${said.size > MOST_NOTICES ? "further notes are left out" : text}\n`);
}

/** The one object that `--json` prints. */
export const printJson = (value: object) => console.log(JSON.stringify(value, null, 2));

/** Rows of cells, in columns that line up. */
export function aligned(rows: readonly (readonly string[])[]): string {
  const widths = rows[0].map((_, j) => rows.reduce((width, row) => Math.max(width, row[j].length), 0));
  const line = (row: readonly string[]) => row.map((cell, j) => cell.padEnd(widths[j])).join("  ");
  return rows.map((row) => line(row).trimEnd()).join("\n");
}
