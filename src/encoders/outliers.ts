// Finds outliers: the few cells, such as 99999999 among incomes, that lie so far beyond all others that they would set the scale.
// Skew has no such gap, however long its tail.

import { scattered } from "../linalg/order.js";
import { rounded } from "../linalg/rounding.js";
import { once } from "../table/table.js";

export type Limits = [low: number, high: number];

/** An outlier is at least this many times as far from the median as the farthest ordinary one. */
export const LEAST_GAP = 10;
/** Of the cells that differ from the median. More than this share are a population of their own. */
const MOST_OUTLIERS = 0.1;
/** Fewer ordinary cells do not show where their own tail ends. */
const FEWEST_ORDINARY = 10;
/** Outliers must make the sum of squares this many times as large, or they do no harm. */
const LEAST_HARM = 4;
const MOST_PROBES = 1000;
const PROBES = 31;

/** The least and the greatest value, and how many are missing. */
export const extentOf = once((values: Float64Array) => {
  let [low, high, missing] = [Infinity, -Infinity, 0];
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (value < low) low = value;
    if (value > high) high = value;
    if (Number.isNaN(value)) missing++;
  }
  return { low, high, missing };
});

/** A slightly wider range in round numbers, so that the model file holds no cell of an extreme row. */
export function widened(low: number, high: number): Limits {
  if (!(high > low)) return [low, high];
  const step = 10 ** (Math.floor(Math.log10(high - low)) - 2);
  const round = (steps: number) => rounded(steps * step, 15) + 0;
  return [Math.min(low + 0, round(Math.floor(low / step))), Math.max(high + 0, round(Math.ceil(high / step)))];
}

const probes = new Float64Array(PROBES);

function medianOfSome(values: Float64Array): number {
  let count = 0;
  for (let k = 0; k < PROBES; k++) {
    probes[count] = values[Math.floor(scattered(k) * values.length)];
    count += +!Number.isNaN(probes[count]);
  }
  if (count > PROBES / 4) return probes.subarray(0, count).sort()[count >> 1];
  const present = values.filter((value) => !Number.isNaN(value)).sort();
  return present[present.length >> 1];
}

/** Whether more than a few cells lie within one gap of the farthest, which settles most columns at once. */
function hasFullTail(values: Float64Array, median: number, farthest: number): boolean {
  let [near, apart] = [0, 0];
  const step = Math.ceil(values.length / MOST_PROBES);
  for (let i = 0; i < values.length; i += step) {
    const distance = Math.abs(values[i] - median);
    near += +(distance * LEAST_GAP > farthest);
    apart += +(distance > 0);
  }
  // Where only some cells were seen, the margin is three standard errors.
  const most = MOST_OUTLIERS * apart;
  return near > most + (step > 1 ? 3 * Math.sqrt(most) + 3 : 0);
}

const bits = new DataView(new ArrayBuffer(8));

/** The cells that differ from the median, by the octave of their distance from it, the farthest first. */
function octavesOf(values: Float64Array, median: number) {
  const octaves: { count: number; squares: number; least: number; most: number }[] = new Array(2048);
  for (let i = 0; i < values.length; i++) {
    const distance = Math.abs(values[i] - median);
    if (!(distance > 0)) continue;
    bits.setFloat64(0, distance);
    const exponent = bits.getUint16(0) >> 4;
    octaves[exponent] ??= { count: 0, squares: 0, least: distance, most: distance };
    const octave = octaves[exponent];
    octave.count++;
    octave.squares += distance * distance;
    if (distance < octave.least) octave.least = distance;
    if (distance > octave.most) octave.most = distance;
  }
  return Object.values(octaves).reverse();
}

type Octaves = ReturnType<typeof octavesOf>;
const total = (octaves: Octaves, field: "count" | "squares") => octaves.reduce((sum, one) => sum + one[field], 0);

/** The distance from the median of the farthest ordinary cell, if there are outliers. */
function reachOf(octaves: Octaves): number | undefined {
  const all = total(octaves, "count");
  let counted = 0;
  const middle = octaves.find(({ count }) => {
    counted += count;
    return counted >= all / 2;
  });
  return octaves.findLast(({ most }, k) => {
    // The longer the ordinary tail, the wider the gaps that it has by chance.
    const gap = Math.max(LEAST_GAP, 2 * Math.sqrt(most / Number(middle?.most)));
    if (k === 0 || octaves[k - 1].least < gap * most) return false;
    const [outliers, ordinary] = [octaves.slice(0, k), octaves.slice(k)];
    const isFew = total(outliers, "count") <= MOST_OUTLIERS * all && total(ordinary, "count") >= FEWEST_ORDINARY;
    return isFew && total(outliers, "squares") >= (LEAST_HARM - 1) * total(ordinary, "squares");
  })?.most;
}

/** The range of the ordinary cells, if the column has outliers. NaN stands for a missing value. */
export function limitsOf(values: Float64Array): Limits | undefined {
  const { low, high } = extentOf(values);
  if (!(high > low)) return undefined;
  const median = medianOfSome(values);
  if (hasFullTail(values, median, Math.max(high - median, median - low))) return undefined;
  const reach = reachOf(octavesOf(values, median));
  if (reach === undefined) return undefined;
  const ordinary = extentOf(values.filter((value) => Math.abs(value - median) <= reach));
  return widened(ordinary.low, ordinary.high);
}

/** More recurring values than this are amounts in other units. */
const MOST_CODES = 5;

/** The whole numbers beyond the limits that several cells hold. */
export function codesBeyond(values: Float64Array, [low, high]: Limits): number[] {
  const beyond = values.filter((value) => (value < low || value > high) && Number.isSafeInteger(value)).sort();
  const codes = [...new Set(beyond.filter((value, k) => value === beyond[k + 1]))];
  return codes.length > MOST_CODES ? [] : codes;
}
