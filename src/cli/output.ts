// Results go to standard output; all else goes to standard error.
import { writeSync } from "node:fs";
import { fileError } from "../formats/file-errors.js";
import type { Pieces } from "../formats/write.js";

const STDOUT = 1;

/** Node's own stream is slow to start, and on a file it takes a write that a full disk cut short for a success. */
async function print(piece: string | Uint8Array): Promise<void> {
  // Only the stream knows the encoding of a Windows console.
  if (process.platform === "win32" && process.stdout.isTTY) return void process.stdout.write(piece);
  const bytes = typeof piece === "string" ? Buffer.from(piece) : piece;
  for (let at = 0; at < bytes.length; )
    try {
      at += writeSync(STDOUT, bytes, at);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      // A reader such as `head` may close the pipe once it has enough.
      if (code === "EPIPE") process.exit(0);
      if (code !== "EAGAIN") throw fileError("the output", "write", error);
      await new Promise((resolve) => setTimeout(resolve, 1));
    }
}

export const printLine = (text: string) => print(`${text}\n`);

/** Writes to the file that `--out` names, or to standard output for "-". */
export async function deliver(out: string, pieces: Pieces): Promise<void> {
  if (out !== "-") return (await import("../formats/write.js")).writeAtomically(out, pieces);
  for await (const piece of pieces) await print(piece);
}

/** Delivers, and says where. */
export async function save(out: string, pieces: Pieces): Promise<void> {
  await deliver(out, pieces);
  if (out !== "-") console.error(`Saved ${out}`);
}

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
export const printJson = (value: object) => printLine(JSON.stringify(value, null, 2));

/** Rows of cells, in columns that line up. */
export function aligned(rows: readonly (readonly string[])[]): string {
  const widths = rows[0].map((_, j) => rows.reduce((width, row) => Math.max(width, row[j].length), 0));
  const line = (row: readonly string[]) => row.map((cell, j) => cell.padEnd(widths[j])).join("  ");
  return rows.map((row) => line(row).trimEnd()).join("\n");
}
