import type { SchemaElement } from "hyparquet";
import type { ColumnBuilder } from "../../table/builder.js";
import { allBytes, type ByteSource } from "./bytes.js";
import type { NamedOptions } from "./options.js";
import { type Gathered, GatheredRows } from "./rows.js";

interface Reading {
  readonly place: number;
  readonly single: boolean;
  convert(builder: ColumnBuilder, row: number, value: unknown): void;
}

const utf8 = new TextDecoder();

/** With all the digits of its seconds, which a Date would cut to three. */
function timestampText(ticks: bigint, digits: number): string | Date {
  const perMillisecond = 10n ** BigInt(digits - 3);
  const rest = ((ticks % perMillisecond) + perMillisecond) % perMillisecond;
  const date = new Date(Number((ticks - rest) / perMillisecond));
  return rest === 0n ? date : date.toJSON().replace("Z", `${String(rest).padStart(digits - 3, "0")}Z`);
}

const parsers = {
  timestampFromMicroseconds: (ticks: bigint) => timestampText(ticks, 6),
  timestampFromNanoseconds: (ticks: bigint) => timestampText(ticks, 9),
};

/** From an integer, or its bytes in two's complement. */
function decimalText(value: Uint8Array | bigint | number, scale: number): string {
  const whole =
    value instanceof Uint8Array
      ? BigInt.asIntN(
          8 * value.length,
          value.reduce((sum, byte) => 256n * sum + BigInt(byte), 0n),
        )
      : BigInt(value);
  const digits = String(whole < 0 ? -whole : whole).padStart(scale + 1, "0");
  return (whole < 0 ? "-" : "") + (scale ? `${digits.slice(0, -scale)}.${digits.slice(-scale)}` : digits);
}

/** How the values of a column become cells. hyparquet would round a decimal, so it is not told of one. */
function converterFor(element: SchemaElement): Reading["convert"] {
  const { converted_type, logical_type, scale = 0 } = element;
  if (converted_type === "DECIMAL" || logical_type?.type === "DECIMAL") {
    Object.assign(element, { converted_type: undefined, logical_type: undefined });
    return (builder, row, value) => builder.setDecimal(row, decimalText(value as bigint, scale));
  }
  return (builder, row, value) => builder.setValue(row, value instanceof Uint8Array ? utf8.decode(value) : value);
}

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
  const columns = new Map<string, Reading>(
    parquetSchema(metadata).children.map(({ element }) => [
      element.name,
      { place: rows.addColumn(element.name), single: element.type === "FLOAT", convert: converterFor(element) },
    ]),
  );
  let rowEnd = 0;
  for (const group of metadata.row_groups) {
    const rowStart = rowEnd;
    rowEnd += Number(group.num_rows);
    const pieces: { columnName: string; columnData: ArrayLike<unknown>; rowStart: number }[] = [];
    await parquetRead({
      file,
      metadata,
      compressors,
      parsers,
      utf8: false,
      rowStart,
      rowEnd,
      onChunk: (piece) => pieces.push(piece),
    });
    const first = rows.addRows(new Int32Array(rowEnd - rowStart).map((_, i) => rowStart + i + 1));
    for (const piece of pieces) {
      const { place, single, convert } = columns.get(piece.columnName) as Reading;
      const builder = rows.columns[place];
      builder.single = single;
      const offset = first + piece.rowStart - rowStart;
      const values = piece.columnData;
      for (let i = 0; i < values.length; i++)
        if (values[i] !== null && values[i] !== undefined) convert(builder, offset + i, values[i]);
    }
    yield rows;
  }
  if (metadata.row_groups.length === 0) yield rows;
}
