// Numbers that stand for "unknown" or "does not apply". Each function takes a column's distinct values, in increasing
// order, and how often each occurs.

/** A code repeats. */
const LEAST_ROWS = 3;
/** Credit bureaus use up to three negative codes. */
const MOST_NEGATIVES = 3;
/** Negative codes are compared with this many of the least amounts, and must stand out by this factor. */
const NEIGHBOURS = 10;
const CONTRAST = 3;

/** Such as 999, −99 and 9998, if they lie farther from the other values than those spread. */
function farNines(values: readonly number[], counts: readonly number[]): number[] {
  const isNines = (k: number) => counts[k] >= LEAST_ROWS && /^-?9+[6-9](\.9+)?$/.test(String(values[k]));
  let [low, high] = [0, values.length - 1];
  while (low < high && values[low] < 0 && isNines(low)) low++;
  while (low < high && isNines(high)) high--;
  const spread = values[high] - values[low];
  return [...values.slice(0, low), ...values.slice(high + 1)].filter(
    (value) => spread > 0 && Math.max(values[low] - value, value - values[high]) > spread,
  );
}

/** A few whole numbers below 0 in a column of amounts, if a gap parts them from those or they pile up. */
function negatives(values: readonly number[], counts: readonly number[]): number[] {
  const first = values.findIndex((value) => value >= 0);
  if (first < 1 || first > MOST_NEGATIVES || first + NEIGHBOURS >= values.length) return [];
  const step = (values[first + NEIGHBOURS] - values[first]) / NEIGHBOURS;
  const isApart = values[first] - values[first - 1] > CONTRAST * step;
  // The least amount is often 0, which piles up too.
  const usual = Math.max(...counts.slice(first + 1, first + 1 + NEIGHBOURS));
  const below = values.slice(0, first);
  const isCode = (value: number, k: number) =>
    Number.isInteger(value) && counts[k] >= LEAST_ROWS && (isApart || counts[k] > CONTRAST * usual);
  return below.every(isCode) ? below : [];
}

export const specialCodes = (values: readonly number[], counts: readonly number[]) => [
  ...farNines(values, counts),
  ...negatives(values, counts),
];
