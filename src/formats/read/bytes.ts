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
export const LF = 10;
const CR = 13;

function joined(parts: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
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

/** With the platform's own decompression. */
export async function* gunzipped(chunks: Chunks): Chunks {
  const source = chunks[Symbol.asyncIterator]();
  const compressed = new ReadableStream({
    async pull(controller) {
      const next = await source.next();
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
  });
  const reader = compressed.pipeThrough(new DecompressionStream("gzip")).getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
}

export async function* asUtf8(chunks: Chunks, encoding: string): Chunks {
  let decoder: TextDecoder;
  try {
    decoder = new TextDecoder(encoding);
  } catch {
    throw new InputError(`the encoding "${encoding}" is not known; give one such as windows-1252 or utf-16le`);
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
      throw new InputError(`${name} has a line of over 64 MiB, which is the limit; give a table with a row to a line`);
    parts.push(chunk.subarray(cut));
  }
  if (length > 0) yield block(Uint8Array.of(LF));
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
    `${place}: this is not UTF-8 text; save the file as "CSV UTF-8" or xlsx, or name its encoding, ` +
      "as in --encoding windows-1252 or --encoding utf-16le",
  );
