// Where the table is in a CSV file, by memory's reading of its first and last lines.
import { createReadStream, statSync } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { InputError } from "../../errors.js";
import { type Chunks, lineBlocks, textOfLines } from "../../formats/read/bytes.js";
import { type Dialect, findDialect } from "../../formats/read/csv-dialect.js";
import { withoutFooter } from "../../formats/read/csv-footer.js";
import { eachRecord } from "../../formats/read/csv-records.js";
import type { NamedOptions } from "../../formats/read/options.js";

export interface CsvLayout extends Dialect {
  readonly path: string;
  /** The number of records above the data. */
  readonly skip: number;
  /** The totals, notes and empty rows below the data. */
  readonly footer: string;
}

const TAIL_BYTES = 2 ** 16;

const isZipped = (path: string) => /\.gz$/i.test(path);
const opened = (path: string, start = 0): Chunks =>
  isZipped(path) ? pipeline(createReadStream(path), createGunzip(), () => {}) : createReadStream(path, { start });

async function headOf(path: string): Promise<string> {
  for await (const lines of lineBlocks(opened(path), path)) return textOfLines(lines, path);
  return "";
}

async function footerOf(head: string, dialect: Dialect, options: NamedOptions): Promise<string> {
  const { name: path } = options;
  let tail = Buffer.alloc(0);
  for await (const chunk of opened(path, Math.max(0, statSync(path).size - TAIL_BYTES)))
    tail = Buffer.concat([tail, chunk]).subarray(-TAIL_BYTES);
  async function* blocks() {
    yield tail;
  }
  for await (const { length } of withoutFooter(blocks(), head, dialect, options)) tail = tail.subarray(length);
  return tail.toString();
}

export async function layoutOf(options: NamedOptions): Promise<CsvLayout> {
  const { name: path } = options;
  try {
    const head = await headOf(path);
    const dialect = findDialect(head, options);
    if (dialect.arffQuote || (dialect.delimiter === " " && !options.delimiter))
      throw new InputError(`DuckDB cannot read ${path}, which is ARFF or aligned with spaces; save it as CSV`, {
        code: "unsupported",
      });
    let skip = 0;
    eachRecord(head, { ...dialect, source: path }, 1, (_, line) => line < dialect.dataLine && ++skip);
    return { ...dialect, path, skip, footer: await footerOf(head, dialect, options) };
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(`cannot read ${path}: ${(error as Error).message}`, { code: "file" });
  }
}
