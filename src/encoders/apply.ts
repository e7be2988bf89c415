// Turns rows of a table into the solver's rows.
import { describeValue, InputError, TooLargeError } from "../errors.js";
import type { DenseRows, SparseRows } from "../linalg/rows.js";
import { drain, type Steps } from "../linalg/steps.js";
import { categoriesOf, datesOf, levelKey, numbersOf } from "../table/cells.js";
import type { Table } from "../table/table.js";
import { applyIndexed } from "./indexed.js";
import { type Feature, featureWidth, type Preparation, widthOf } from "./preparation.js";
import type { ColumnPlan } from "./summaries.js";

/** Rows are sparse once they have this many columns for each one that can be other than 0. */
const SPARSE_RATIO = 3;
/** Rows are filled in blocks of about this many entries, which stay in the cache while the columns pass. */
const BLOCK_ENTRIES = 2 ** 15;

export const valuesOf = (table: Table, { column, kind, order }: ColumnPlan) =>
  kind === "date" ? datesOf(table, column, order) : numbersOf(table, column);

/** Writes one feature of the rows `from` to `to` − 1 into its slot of each row, which is `stride` entries long. */
type Writer = (out: Slots, from: number, to: number) => void;

interface Slots {
  readonly rows: Int32Array | undefined;
  readonly stride: number;
  readonly values: Float64Array;
  /** Present for sparse rows. */
  readonly indices?: Int32Array;
}

function numericWriter(
  cells: Float64Array,
  slot: number,
  j: number,
  fill: number,
  centre: number,
  scale: number,
): Writer {
  return ({ rows, stride, values, indices }, from, to) => {
    for (let i = from; i < to; i++) {
      const cell = cells[rows ? rows[i] : i];
      values[i * stride + slot] = ((Number.isNaN(cell) ? fill : cell) - centre) / scale;
    }
    if (indices) for (let i = from; i < to; i++) indices[i * stride + slot] = j;
  };
}

/** `offsetOf` says which of the columns from j on is 1 in a row of the table, or −1 for none. */
function flagWriter(offsetOf: (row: number) => number, slot: number, j: number): Writer {
  return ({ rows, stride, values, indices }, from, to) => {
    for (let i = from; i < to; i++) {
      const offset = offsetOf(rows ? rows[i] : i);
      if (indices) indices[i * stride + slot] = j + Math.max(offset, 0);
      if (offset >= 0) values[i * stride + slot + (indices ? 0 : offset)] = 1;
    }
  };
}

const levelPlaces = new WeakMap<Feature, Map<string, number>>();

function writersOf(feature: Feature, table: Table, slot: number, j: number, onNotice?: (notice: string) => void) {
  if (feature.kind !== "category") {
    const cells = valuesOf(table, feature);
    const value = numericWriter(cells, slot, j, feature.fill, feature.centre, feature.scale);
    return feature.indicator ? [value, flagWriter((row) => +Number.isNaN(cells[row]) - 1, slot + 1, j + 1)] : [value];
  }
  const { levels, codes } = categoriesOf(table, feature.column);
  const places = levelPlaces.get(feature) ?? new Map(feature.levels.map((level, k) => [levelKey(level), k]));
  levelPlaces.set(feature, places);
  const offsets = Int32Array.from(levels, (level) => places.get(levelKey(level)) ?? -1);
  if (onNotice)
    for (const level of levels.filter((_, k) => offsets[k] < 0).slice(0, 5))
      onNotice(
        `column ${describeValue(feature.column)} has ${level ? describeValue(level) : "empty cells"}, ` +
          "unseen in training; there the column adds nothing to the score",
      );
  return [flagWriter((row) => offsets[codes[row]], slot, j)];
}

/** The prepared form of the given rows, or of all. Columns match by name. */
export const applyPreparation = (...args: Parameters<typeof applyInSteps>) => drain(applyInSteps(...args));

export function* applyInSteps(
  preparation: Preparation,
  table: Table,
  rows?: Int32Array,
  onNotice?: (notice: string) => void,
): Steps<DenseRows | SparseRows> {
  if (preparation.indexed) return applyIndexed(preparation.indexed, table, rows, onNotice);
  if (table.indexed)
    throw new InputError(`${table.source} is a LIBSVM file, but the model was trained on named columns`);
  const { features } = preparation;
  const rowCount = rows?.length ?? table.rowCount;
  const cols = widthOf(preparation);
  const slotsOf = (feature: Feature) => (feature.kind === "category" ? 1 : featureWidth(feature));
  const filled = features.reduce((total, feature) => total + slotsOf(feature), 0);
  const sparse = cols >= SPARSE_RATIO * filled;
  const stride = sparse ? filled : cols;
  if (rowCount * stride >= 2 ** 29)
    throw new TooLargeError(`${rowCount} rows of ${stride} numbers pass the limit of 4 GiB for a fit in memory`);

  const writers: Writer[] = [];
  let [slot, j] = [0, 0];
  for (const feature of features) {
    writers.push(...writersOf(feature, table, sparse ? slot : j, j, onNotice));
    slot += slotsOf(feature);
    j += featureWidth(feature);
  }
  const values = new Float64Array(rowCount * stride);
  const indices = sparse ? new Int32Array(values.length) : undefined;
  const out = { rows, stride, values, indices };
  const block = Math.max(16, Math.floor(BLOCK_ENTRIES / stride));
  for (let from = 0; from < rowCount; from += block) {
    for (const write of writers) write(out, from, Math.min(rowCount, from + block));
    yield;
  }

  if (!indices) return { rows: rowCount, cols, values };
  return { rows: rowCount, cols, values, indices, indptr: new Int32Array(rowCount + 1).map((_, i) => i * stride) };
}
