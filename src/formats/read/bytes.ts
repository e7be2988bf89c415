// Streams of bytes.
import { InputError } from "../../errors.js";

export type Chunks = AsyncIterable<Uint8Array>;

/** The contents of a file. */
export interface ByteSource {
  readonly chunks: Chunks;
  readonly size?: number;
  /** Reads a part, if the file allows that. */
  slice?(start: number, end?: number): Promise<ArrayBuffer>;
}

/** Text is parsed in blocks of about this size, whose cells stay in the cache. */
export const BLOCK_BYTES = 2 ** 19;
export const MAX_LINE_BYTES = 2 ** 26;
const GZIP_PIECE = 2 ** 15;
export const LF = 10;
export const CR = 13;

export function joined(parts: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(parts.reduce((total, part) => total + part.length, 0));
  let at = 0;
  for (const part of parts) {
    bytes.set(part, at);
    at += part.length;
  }
  return bytes;
}

export async function* chunksOf(bytes: Uint8Array): Chunks {
  for (let at = 0; at < bytes.length; at += BLOCK_BYTES) yield bytes.subarray(at, at + BLOCK_BYTES);
}

export async function allBytes(chunks: Chunks): Promise<Uint8Array<ArrayBuffer>> {
  const parts: Uint8Array[] = [];
  for await (const chunk of chunks) parts.push(chunk);
  return joined(parts);
}

/** The first `count` bytes or more, and all chunks from the start. */
export async function peek(chunks: Chunks, count: number): Promise<[head: Uint8Array, all: Chunks]> {
  const rest = chunks[Symbol.asyncIterator]();
  const parts: Uint8Array[] = [];
  for (let length = 0; length < count; length += parts[parts.length - 1].length) {
    const next = await rest.next();
    if (next.done) break;
    parts.push(next.value);
  }
  const head = parts.length === 1 ? parts[0] : joined(parts);
  async function* all() {
    try {
      yield* chunksOf(head);
      yield* { [Symbol.asyncIterator]: () => rest };
    } finally {
      await rest.return?.();
    }
  }
  return [head, all()];
}

/** A browser's own DecompressionStream refuses a file of several members, as bgzip and `cat` write them. */
export async function* gunzipped(chunks: Chunks): Chunks {
  const { Gunzip } = await import("fflate");
  const parts: Uint8Array[] = [];
  let [size, end] = [0, new Uint8Array()];
  const stream = new Gunzip((part) => {
    parts.push(part);
    size += part.length;
  });
  stream.onmember = () => {
    size = 0;
  };
  for await (const chunk of chunks) {
    end = joined([end, chunk.subarray(-4)]).slice(-4);
    // A piece may grow a thousandfold.
    for (let at = 0; at < chunk.length; at += GZIP_PIECE) {
      stream.push(chunk.subarray(at, at + GZIP_PIECE));
      for (const part of parts.splice(0)) yield* chunksOf(part);
    }
  }
  stream.push(new Uint8Array(), true);
  // fflate does not look at the size with which a member ends.
  if (new DataView(end.buffer).getUint32(0, true) !== size % 2 ** 32) throw new Error("unexpected end of file");
  yield* parts;
}

export async function* asUtf8(chunks: Chunks, encoding: string): Chunks {
  let decoder: TextDecoder;
  try {
    decoder = new TextDecoder(encoding);
  } catch {
    throw new InputError(`the encoding "${encoding}" is not known; give one such as windows-1252 or utf-16le`, {
      field: "encoding",
    });
  }
  const encoder = new TextEncoder();
  for await (const chunk of chunks) yield encoder.encode(decoder.decode(chunk, { stream: true }));
  yield encoder.encode(decoder.decode());
}

/** Blocks of whole lines, each with its line end. */
export async function* lineBlocks(chunks: Chunks, name: string): Chunks {
  let parts: Uint8Array[] = [];
  let length = 0;
  const block = (last: Uint8Array) => joined([...parts, last]);
  for await (const chunk of chunks) {
    length += chunk.length;
    // A CR at the very end may be half of a CRLF.
    const cut = length < BLOCK_BYTES / 2 ? 0 : chunk.lastIndexOf(LF) + 1 || chunk.lastIndexOf(CR, -2) + 1;
    if (cut > 0) {
      yield block(chunk.subarray(0, cut));
      parts = [];
      length = chunk.length - cut;
    } else if (length > MAX_LINE_BYTES)
      throw new InputError(`${name} has a line of over 64 MiB, which is the limit; give a table with a row to a line`, {
        code: "limit",
      });
    parts.push(chunk.subarray(cut));
  }
  if (length > 0) yield block(Uint8Array.of(LF));
}

/** Joins blocks of lines until each has `least` bytes. */
export async function* atLeast(least: number, blocks: Chunks): Chunks {
  const parts: Uint8Array[] = [];
  let length = 0;
  for await (const block of blocks) {
    parts.push(block);
    length += block.length;
    if (length < least) continue;
    yield parts.length > 1 ? joined(parts.splice(0)) : parts.splice(0)[0];
    length = 0;
  }
  if (parts.length > 0) yield joined(parts);
}

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** Text with one kind of line end. Papa Parse would merge the rows that have another. */
export function textOfLines(bytes: Uint8Array, source: string, firstLine = 1): string {
  try {
    const text = utf8.decode(bytes);
    return text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text;
  } catch {
    const before = new TextDecoder().decode(bytes).split("\ufffd", 1)[0];
    throw notText(`${source}, line ${firstLine + before.split(/\r\n?|\n/).length - 1}`);
  }
}

export const notText = (place: string) =>
  new InputError(
    (option) =>
      `${place}: this is not UTF-8 text; save the file as "CSV UTF-8" or xlsx, or name its encoding, ` +
      `as in ${option("encoding", "windows-1252")}`,
    { code: "data" },
  );

export const emptyFile = (source: string) =>
  new InputError(`${source} is empty; give a table with a row of column names`, { code: "data" });
