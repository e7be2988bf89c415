// Where a column's knots and codes go. Nothing here looks at the label.

import { type FittedAxis, MOST_NODES, readAxis } from "../../encoders/axis.js";
import { codesBeyond, type Limits, widened } from "../../encoders/outliers.js";
import { describeValue, InputError } from "../../errors.js";
import { gather } from "../../linalg/arrays.js";
import { nodeCount, nodeMasses } from "../../linalg/binned/rows.js";
import { roundBetween, rounded } from "../../linalg/rounding.js";
import type { Table } from "../../table/table.js";
import { specialCodes } from "./special-codes.js";

/** Few rows cannot fill many knots, and the best number for a histogram grows with their cube root. */
const knotCount = (rows: number) => Math.min(48, Math.ceil(2 * Math.cbrt(rows)));
/** The side of a surface: its knots, or the commonest levels that it tells apart. */
const PAIR_KNOTS = 10;
const PAIR_LEVELS = 12;
/** A value may have an effect of its own once it occurs this often, and this many values may. */
const FREQUENT = { rows: 10, values: 64 };
/** At most this many rows are strays at each end, and only beside this many other values. */
const STRAYS = { rows: 4, others: 20 };
/** Whole numbers below this, as most levels and counts are, are tallied without a sort. */
const SMALL = 256;

/** Every value that occurs, in increasing order with NaN last, and how often. */
function tally(cells: Float64Array): { values: number[]; counts: number[] } {
  const [values, counts]: number[][] = [[], []];
  const small = new Int32Array(SMALL);
  let others = 0;
  for (let i = 0; i < cells.length; i++) {
    if ((cells[i] & (SMALL - 1)) === cells[i]) small[cells[i] | 0]++;
    else cells[others++] = cells[i];
  }
  const sorted = cells.subarray(0, others).sort();
  for (let i = 0, next = 0; i <= others; i++) {
    for (; next < SMALL && !(next > sorted[i]); next++)
      if (small[next] > 0) counts[values.push(next) - 1] = small[next];
    if (i === others) break;
    if (Object.is(sorted[i], values[values.length - 1])) counts[counts.length - 1]++;
    else counts[values.push(sorted[i]) - 1] = 1;
  }
  return { values, counts };
}

/**
 * How many of the first values are strays: a few rows, beyond a gap of half the range of the rest. A knot out there
 * would have next to no rows to hold it, and a new outlier would get whatever the lines and pairs extend to.
 */
function strayCount(values: readonly number[], counts: readonly number[]): number {
  let strays = 0;
  for (let k = 1, rows = counts[0]; rows <= STRAYS.rows && k + STRAYS.others <= values.length; rows += counts[k++])
    if (Math.abs(values[k] - values[k - 1]) > Math.abs(values[values.length - 1 - STRAYS.rows] - values[k]) / 2)
      strays = k;
  return strays;
}

/** The values of one column on the rows of a fit. */
export class ColumnValues {
  /** Increasing, without missing values and special codes. */
  readonly distinct: number[] = [];
  readonly codes: readonly number[];
  readonly hasMissing: boolean;
  private readonly counts: number[] = [];
  private readonly all: ReturnType<typeof tally>;

  /** `codes` are special whatever they look like. Other values beyond the limits are outliers, and get no knots. */
  constructor(
    readonly input: FittedAxis["input"],
    table: Table,
    private readonly rows: Int32Array,
    codes: readonly number[] = [],
    [low, high]: Limits = [-Infinity, Infinity],
  ) {
    this.all = tally(gather(readAxis(table, input), rows));
    const { values, counts } = this.all;
    this.hasMissing = Number.isNaN(values.at(-1));
    const present = this.hasMissing ? values.slice(0, -1) : values;
    const repeated = high < Infinity ? codesBeyond(gather(readAxis(table, input), rows), [low, high]) : [];
    const found = input.kind === "number" ? [...specialCodes(present, counts), ...repeated] : [];
    this.codes = [...new Set([...codes, ...found])].sort((a, b) => a - b);
    for (let k = 0; k < present.length; k++) {
      const value = present[k];
      if (value < low || value > high || this.codes.includes(value)) continue;
      this.distinct.push(value);
      this.counts.push(counts[k]);
    }
    for (let end = 0; end < 2; end++) {
      const strays = strayCount(this.distinct, this.counts);
      for (const list of [this.distinct, this.counts]) {
        list.splice(0, strays);
        list.reverse();
      }
    }
  }

  curveAxis(): FittedAxis {
    return this.axis(this.knots(knotCount(this.rows.length)), this.codes);
  }

  /** A knot at each of the first `count` levels. */
  orderedAxis(count: number): FittedAxis {
    return this.axis(
      Array.from({ length: count }, (_, k) => k),
      this.codes,
    );
  }

  pairAxis(): FittedAxis {
    return this.input.kind === "category"
      ? this.axis([], this.commonest(PAIR_LEVELS, 1))
      : this.axis(this.knots(PAIR_KNOTS), this.codes);
  }

  /** An axis of just the frequent values, such as round sums, unless there are too few to tell from the curve. */
  frequentAxis(): FittedAxis | undefined {
    const codes = this.commonest(FREQUENT.values, FREQUENT.rows);
    return codes.length > 2 ? this.axis([], codes) : undefined;
  }

  private commonest(most: number, leastRows: number): number[] {
    const { distinct, counts } = this;
    const frequent = [...distinct.keys()].filter((k) => counts[k] >= leastRows);
    return frequent
      .sort((a, b) => counts[b] - counts[a])
      .slice(0, most)
      .sort((a, b) => a - b)
      .map((k) => distinct[k]);
  }

  /** Half lie at quantiles of the rows, and half at quantiles of the distinct values, which reach into a long tail. */
  private knots(count: number): number[] {
    const { distinct, counts } = this;
    if (distinct.length <= count) return distinct;
    const [steps, total] = [Math.round(count / 2), counts.reduce((a, b) => a + b)];
    const places = new Set<number>();
    for (let step = 0, k = 0, seen = counts[0]; step <= steps; step++) {
      while (seen < (step * total) / steps) seen += counts[++k];
      places.add(k).add(Math.round((step * (distinct.length - 1)) / steps));
    }
    // A value that one row has gives way to a rounder one, so that the model file holds no single row's cell.
    const [low, high] = widened(distinct[0], distinct[distinct.length - 1]);
    const rounder = (k: number) =>
      k === 0 ? low : k === distinct.length - 1 ? high : roundBetween(distinct[k - 1], distinct[k]);
    return [...places].sort((a, b) => a - b).map((k) => (counts[k] > 1 ? distinct[k] : rounder(k)));
  }

  private axis(knots: number[], codes: readonly number[]): FittedAxis {
    const axis = { input: this.input, knots, codes: [...codes] };
    const { column } = this.input;
    if (nodeCount(axis) > MOST_NODES)
      throw new InputError(
        `column ${describeValue(column)} has over ${MOST_NODES} ordered levels or codes; give it as numbers`,
        { code: "limit", column },
      );
    const rows = nodeMasses(
      [{ ...axis, values: Float64Array.from(this.all.values) }],
      Float64Array.from(this.all.counts),
    );
    return {
      ...axis,
      shares: Array.from(rows, (count) => rounded(count / this.rows.length, 3)),
    };
  }
}
