// Tells what kind of file some bytes are, and hands them to its reader.
import { describeValue, InputError } from "../../errors.js";
import { pacer } from "../../pool/pace.js";
import type { Table } from "../../table/table.js";
import { asUtf8, type ByteSource, type Chunks, emptyFile, gunzipped, lineBlocks, notText, peek } from "./bytes.js";
import { readCsv } from "./csv.js";
import { readJsonArray, readJsonLines } from "./json.js";
import { readLibsvm } from "./libsvm.js";
import { type NamedOptions, TABLE_FORMATS, type TableFormat } from "./options.js";
import type { Gathered } from "./rows.js";

const BYTE_ORDER_MARKS: Record<string, string | undefined> = { "\xff\xfe": "utf-16le", "\xfe\xff": "utf-16be" };

/** By their first bytes. */
const OTHER_FILES = [
  ["%PDF-", "a PDF document"],
  ["\xd0\xcf\x11\xe0", "an old or password-protected Office file"],
  ["\x89PNG", "a picture"],
  ["\xff\xd8\xff", "a picture"],
  ["\x28\xb5\x2f\xfd", "compressed with zstd, not gzip"],
  ["\xfd7zX", "compressed with xz, not gzip"],
];

const opening = (head: Uint8Array) => new TextDecoder().decode(head.subarray(0, 4096));

function textFormat(head: Uint8Array, name: string): TableFormat {
  const text = opening(head)
    .replace(/^\s*#.*/gm, "")
    .trimStart();
  if (/^\[\s*\{/.test(text)) return "json";
  if (/^\{\s*["}]/.test(text) || /\.(nd)?jsonl?(\.gz)?$/i.test(name)) return "jsonl";
  const libsvm =
    /^[^\s,;"]+(\s+[^\s,;"]+)?\s+(qid:)?\d+[:\s]/.test(text) && /^(\S+[ \t]+)?(qid|\d+):[^\s:,;]+(\s|$)/m.test(text);
  return /\.(lib)?svm(light)?(\.gz)?$/i.test(name) || (libsvm && !/\.[ct]sv(\.gz)?$/i.test(name)) ? "libsvm" : "csv";
}

/** Gives a library's own errors the name of the file. */
async function* orDamaged<T>(items: AsyncIterable<T>, source: string, kind: string): AsyncGenerator<T> {
  try {
    yield* items;
  } catch (error) {
    if (error instanceof InputError || !(error instanceof Error) || "syscall" in error) throw error;
    throw new InputError(
      `${source} is cut off, or is not a valid ${kind} file (${error.message}); save or copy it again`,
      { code: "file" },
    );
  }
}

export interface Source extends ByteSource {
  /** A faster decompression than the platform's. */
  gunzip?(chunks: Chunks): Chunks;
}

async function* gather(source: Source, options: NamedOptions, whole: boolean): AsyncGenerator<Gathered> {
  const { name, format } = options;
  if (format !== undefined && !TABLE_FORMATS.includes(format))
    throw new InputError(`format is ${describeValue(format)}; it must be one of ${TABLE_FORMATS.join(", ")}`, {
      field: "format",
    });
  let [magic, chunks] = await peek(source.chunks, 5);
  const gzipped = magic[0] === 0x1f && magic[1] === 0x8b;
  if (gzipped) [magic, chunks] = await peek(orDamaged((source.gunzip ?? gunzipped)(chunks), name, "gzip"), 5);
  const bytes = gzipped ? { chunks } : { ...source, chunks };

  const signature = opening(magic.subarray(0, 5));
  if (format ? format === "parquet" : /^PAR1\p{Cc}/u.test(signature))
    return yield* orDamaged((await import("./parquet.js")).readParquet(bytes, options), name, "Parquet");
  if (format ? format === "xlsx" : signature.startsWith("PK\x03\x04"))
    return yield* orDamaged((await import("./xlsx.js")).readXlsx(bytes, options), name, "xlsx");

  const start = String.fromCharCode(...magic.subarray(0, 5));
  const [, other] = OTHER_FILES.find(([first]) => start.startsWith(first)) ?? [];
  if (other)
    throw new InputError(`${name} is ${other}; save its table as CSV, xlsx or Parquet`, { code: "unsupported" });

  const encoding = options.encoding ?? BYTE_ORDER_MARKS[start.slice(0, 2)];
  const lines = lineBlocks(encoding ? asUtf8(chunks, encoding) : chunks, name)[Symbol.asyncIterator]();
  const { done, value: head } = await lines.next();
  if (done) throw emptyFile(name);
  // UTF-16 without its mark is valid UTF-8, and full of zeros.
  if (/\0[^\0]\0|\0{9}/.test(opening(head))) throw notText(name);
  async function* blocks() {
    yield head;
    yield* { [Symbol.asyncIterator]: () => lines };
  }
  const readers = { libsvm: readLibsvm, jsonl: readJsonLines, json: readJsonArray };
  const kind = format ?? textFormat(head, name);
  if (kind in readers) yield* readers[kind as keyof typeof readers](blocks(), options);
  else yield* readCsv(head, blocks(), options, whole && !gzipped ? source.size : 0);
}

/** One table for each block of the file, or with `whole` a single one. */
export async function* tablesIn(source: Source, options: NamedOptions, whole: boolean): AsyncGenerator<Table> {
  const pause = pacer(options.signal);
  let rest: Gathered | undefined;
  for await (const rows of gather(source, options, whole)) {
    // No work of its own: this lets the event loop turn, and throws if the reading was aborted.
    await pause((function* () {})());
    rest = whole || rows.isUnsettled?.() ? rows : undefined;
    if (!rest) yield rows.take();
  }
  if (rest) yield rest.take();
}
