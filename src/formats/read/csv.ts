import { atLeast, type Chunks, textOfLines } from "./bytes.js";
import { type Block, csvJob, type Layout, parseBlock } from "./csv-block.js";
import { findDialect } from "./csv-dialect.js";
import { withoutFooter } from "./csv-footer.js";
import { openQuote } from "./csv-records.js";
import { strayNotice } from "./header.js";
import type { NamedOptions } from "./options.js";
import { GatheredRows, MAX_CELLS, tooLarge } from "./rows.js";

/** A file of more blocks than this is worth the start of other threads. */
const BLOCKS_ALONE = 8;
const BLOCKS_AT_ONCE = 24;
/** A table costs some work for each column, and a block of a wide file has too few rows to share it. */
const FEWEST_ROWS = 128;
/** A block costs some too, so those of a wide file grow by this many bytes for each column, up to the most. */
const [BYTES_PER_COLUMN, MOST_BYTES] = [256, 2 ** 22];

/** A block, with what the pool made of it, if anything. */
type Parsed = [Uint8Array, Block?];

async function* parsedAhead(blocks: Chunks, layout: Layout, options: NamedOptions): AsyncGenerator<Parsed> {
  const parse = async (group: Uint8Array[]) => {
    const { runJob } = await import("../../pool/run-job.js");
    const parsed = await runJob(csvJob, layout, group, { threads: options.threads, signal: options.signal });
    return group.map((bytes, k): Parsed => [bytes, parsed[k]]);
  };
  let waiting: Uint8Array[] = [];
  let underWay: Promise<Parsed[]> | undefined;
  let count = 0;
  for await (const bytes of blocks) {
    if (++count <= BLOCKS_ALONE) yield [bytes];
    else if (waiting.push(bytes) === BLOCKS_AT_ONCE) {
      // The other threads go on with this group while the caller takes in the last one.
      const done = (await underWay) ?? [];
      underWay = parse(waiting);
      // A failure is met when the group is awaited, unless the caller has left by then.
      underWay.catch(() => {});
      waiting = [];
      yield* done;
    }
  }
  yield* (await underWay) ?? [];
  if (waiting.length) yield* await parse(waiting);
}

function append(
  rows: GatheredRows,
  { lines, numbers, shapes, codes, texts, signed, verbatim }: Block,
  layout: Layout,
  firstLine: number,
) {
  const first = rows.addRows(lines.map((line) => firstLine + line));
  // 1 + the first row of the block that holds each text.
  const seenAt = new Int32Array(texts.length + 1);
  rows.columns.forEach((builder, j) => {
    const [from, to] = [j * lines.length, (j + 1) * lines.length];
    builder.setNumbers(first, numbers.subarray(from, to), shapes.subarray(from, to));
    if (signed[j]) builder.signed = true;
    const own = codes[j];
    for (let i = 0; own && i < own.length; i++) {
      const code = own[i];
      if (code === 0) continue;
      if (seenAt[code]) builder.repeat(first + i, first + seenAt[code] - 1);
      else builder.setText(first + i, texts[code - 1]);
      seenAt[code] ||= i + 1;
    }
  });
  for (const [k, j] of layout.verbatim.entries()) for (const cell of verbatim[k]) rows.columns[j].verbatim?.push(cell);
}

/** `head` is the first of the `blocks`. `size` is the length of them all, if every row will be kept. */
export async function* readCsv(
  head: Uint8Array,
  blocks: Chunks,
  options: NamedOptions,
  size = 0,
): AsyncGenerator<GatheredRows> {
  const source = options.name;
  const headText = textOfLines(head, source);
  const dialect = findDialect(headText, options);
  const { delimiter, rowNames } = dialect;
  const rows = new GatheredRows(options, "line", { anyMark: !", ".includes(delimiter), rowNames });
  for (const [j, name] of dialect.names.entries()) rows.addColumn(name, dialect.marks[j]);
  const verbatim = rows.columns.flatMap((column, j) => (column.verbatim ? [j] : []));
  const layout = { ...dialect, source, verbatim, emptyRows: options.emptyRows ?? false };

  let [rest, line, read, held, noticed] = ["", 1, 0, false, false];
  const least = Math.min(MOST_BYTES, BYTES_PER_COLUMN * dialect.names.length);
  const body = atLeast(least, withoutFooter(blocks, headText, dialect, options));
  for await (const [bytes, ahead] of parsedAhead(body, layout, options)) {
    const block = (!rest && ahead) || parseBlock(rest + textOfLines(bytes, source, line), layout, line);
    read += bytes.length;
    const likely = ((rows.count + block.lines.length) * size) / read;
    if (likely * dialect.names.length > 1.5 * MAX_CELLS) throw tooLarge(source);
    rows.expected = Math.ceil(1.1 * (likely || FEWEST_ROWS + block.lines.length));
    append(rows, block, layout, line);
    if (block.hasStrays && !noticed) options.onNotice?.(strayNotice(source));
    noticed ||= block.hasStrays;
    rest = block.rest;
    line += block.lineCount;
    held = rows.count < FEWEST_ROWS;
    if (!held) yield rows;
  }
  if (rest) throw openQuote(source, line);
  if (held) yield rows;
}
