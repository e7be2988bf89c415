// Copies of a row, as oversampling or a careless join makes them. On both sides of a split, they leak the label.
import { positiveIndices, range } from "../../linalg/arrays.js";
import { increasingOrder } from "../../linalg/order.js";
import { projected } from "../../table/vectors.js";
import { featureColumns, type TrainingSet } from "../../tasks/training-set.js";

/** With fewer different rows than this, the table is a grid of cases, and new rows will repeat them too. */
const FEWEST_PATTERNS = 30;
/** A row is a copy if, with independent columns, chance would give it fewer twins than this. */
const CHANCE_TWINS = 0.01;
const LONG_TEXT = 40;
/** Copies share their label. If more of the repeated rows than this do not, they are separate cases that look alike. */
const MOST_CONFLICTS = 0.1;

/** Calls `visit` with each cell that is learned from, as a number that only equal cells of its column share. */
function eachCell(set: TrainingSet, visit: (row: number, column: number, value: number) => void): void {
  const { indexed, rowCount } = set.table;
  if (indexed)
    for (let row = 0; row < rowCount; row++)
      for (let k = indexed.indptr[row]; k < indexed.indptr[row + 1]; k++)
        visit(row, indexed.indices[k], indexed.values[k]);
  for (const [j, { numbers, codes, vectors }] of featureColumns(set).entries())
    for (let row = 0; row < rowCount; row++)
      if (vectors?.[row]) visit(row, j, projected(vectors[row] as ArrayLike<number>));
      else visit(row, j, codes && codes[row] >= 0 ? -Math.PI * 1e100 * (codes[row] + 1) : numbers[row] + 0);
}

const double = new Float64Array(1);
const halves = new Int32Array(double.buffer);

/** The finaliser of MurmurHash3. */
function mixed(hash: number): number {
  const once = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
}

/** The first row with the same cells as each row, by a hash of 53 bits. */
function firstAlike(set: TrainingSet): Int32Array {
  const [low, high] = [0, 1].map(() => new Int32Array(set.table.rowCount));
  eachCell(set, (row, column, value) => {
    double[0] = Number.isNaN(value) ? Infinity : value;
    low[row] = mixed(mixed(low[row] + column) ^ halves[0]) + halves[1];
    high[row] = mixed(high[row] ^ halves[1]) + low[row];
  });
  const hashes = Float64Array.from(low, (bits, row) => (bits >>> 0) * 2 ** 21 + (high[row] >>> 11));
  const order = increasingOrder(hashes);
  const first = range(0, order.length);
  for (let from = 0, to = 1; from < order.length; from = to++) {
    while (to < order.length && hashes[order[to]] === hashes[order[from]]) to++;
    if (to - from > 1) for (const row of order.subarray(from, to).sort()) first[row] = order[from];
  }
  return first;
}

/** For each row, the first row that it is a copy of, or itself. Undefined if the table has no copies. */
export function copiesOf(set: TrainingSet): Int32Array | undefined {
  const first = firstAlike(set);
  const { truth, weights } = set;
  const repeats = positiveIndices(first.map((of, row) => +(of !== row && weights?.[row] !== 0 && weights?.[of] !== 0)));
  const patterns = first.length - repeats.length;
  const repeated = new Set(repeats.map((row) => first[row]));
  const conflicts = new Set(repeats.filter((row) => truth[row] !== truth[first[row]]).map((row) => first[row]));
  if (repeated.size === 0 || patterns < FEWEST_PATTERNS || conflicts.size > MOST_CONFLICTS * repeated.size)
    return undefined;

  // Each pattern counts once, so that many copies do not make their own cells look common.
  const counts: Map<number, number>[] = [];
  eachCell(set, (row, j, value) => {
    counts[j] ??= new Map();
    if (repeated.has(row)) counts[j].set(value, 0);
  });
  eachCell(set, (row, j, value) => {
    const count = counts[j].get(value);
    if (first[row] === row && count !== undefined) counts[j].set(value, count + 1);
  });
  const twins = new Float64Array(first.length).fill(patterns);
  // A vector or a long text is many cells in one, and does not repeat by chance.
  for (const column of featureColumns(set))
    for (const row of repeated)
      if (column.vectors?.[row] || (column.words[column.codes?.[row] ?? -1]?.length ?? 0) >= LONG_TEXT) twins[row] = 0;
  eachCell(set, (row, j, value) => {
    if (repeated.has(row)) twins[row] *= (counts[j].get(value) as number) / patterns;
  });
  const copies = range(0, first.length);
  for (const row of repeats)
    if (twins[first[row]] < CHANCE_TWINS && truth[row] === truth[first[row]]) copies[row] = first[row];
  return copies.some((of, row) => of !== row) ? copies : undefined;
}
