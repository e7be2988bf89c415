import { allBytes, type ByteSource } from "./bytes.js";
import type { NamedOptions } from "./options.js";
import { type Gathered, GatheredRows } from "./rows.js";

/** Reads one row group at a time. */
export async function* readParquet(
  { chunks, size, slice }: ByteSource,
  options: NamedOptions,
): AsyncGenerator<Gathered> {
  // These are ES modules only, which the CommonJS bundle of `predict` can reach in no other way.
  const { parquetMetadataAsync, parquetRead, parquetSchema } = await import("hyparquet");
  const { compressors } = await import("hyparquet-compressors");
  const file = size && slice ? { byteLength: size, slice } : (await allBytes(chunks)).buffer;
  const metadata = await parquetMetadataAsync(file);
  const rows = new GatheredRows(options, "row");
  const places = new Map(parquetSchema(metadata).children.map(({ element: { name } }) => [name, rows.addColumn(name)]));
  let rowEnd = 0;
  for (const group of metadata.row_groups) {
    const rowStart = rowEnd;
    rowEnd += Number(group.num_rows);
    const pieces: { columnName: string; columnData: ArrayLike<unknown>; rowStart: number }[] = [];
    await parquetRead({ file, metadata, compressors, rowStart, rowEnd, onChunk: (piece) => pieces.push(piece) });
    const first = rows.addRows(new Int32Array(rowEnd - rowStart).map((_, i) => rowStart + i + 1));
    for (const piece of pieces) {
      const column = places.get(piece.columnName) as number;
      const offset = first + piece.rowStart - rowStart;
      for (let i = 0; i < piece.columnData.length; i++) rows.set(column, offset + i, piece.columnData[i]);
    }
    yield rows;
  }
  if (metadata.row_groups.length === 0) yield rows;
}
