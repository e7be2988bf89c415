// Rows whose columns are curves and surfaces. Such columns are H·T, where H interpolates between a few nodes and has
// two or four entries a row, and the basis T is small. They are held as just that, and never multiplied out.
import { dot, gather } from "../arrays.js";
import type { DenseRows, SparseRows } from "../rows.js";

/**
 * The nodes along one column: its knots, then its codes, then one node for everything else. A value that is a code
 * lies on that node. Any other lies between two knots, or on the first or last. NaN lies on the last node.
 */
export interface Axis {
  /** Both increase. */
  readonly knots: readonly number[];
  readonly codes: readonly number[];
}

/** An axis with a value for each row. Terms that hold the same object share its bins. */
export interface AxisValues extends Axis {
  readonly values: Float64Array;
}

/** A curve has one axis and a surface two. */
export interface Interpolated {
  readonly width: number;
  readonly axes: readonly AxisValues[];
  /**
   * For each axis, `width` numbers for each of its nodes. A surface's line of T is the product of those of its two axes,
   * and its nodes run along its last axis first.
   */
  readonly bases: readonly Float64Array[];
}

/** The columns of `plain`, followed by those of the terms. Only linear models take such rows. */
export interface BinnedRows extends DenseRows {
  readonly values: readonly [];
  readonly plain: DenseRows | SparseRows;
  readonly terms: readonly Interpolated[];
  /** Where each row stands among the values of the axes, unless they are the same rows. */
  readonly places?: Int32Array;
}

export const nodeCount = ({ knots, codes }: Axis) => knots.length + codes.length + 1;

/** Turns values into positions: the node at or before each, plus the fraction of the way to the next. */
function locate(axis: Axis, values: Float64Array): Float64Array {
  const [knots, codes] = [Float64Array.from(axis.knots), Float64Array.from(axis.codes)];
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    // Each search finds the last place that is at most the value, or 0, with no branch to mispredict.
    let code = 0;
    let k = 0;
    for (let size = codes.length; size > 1; size -= size >> 1)
      code += (size >> 1) & -(codes[code + (size >> 1)] <= value);
    for (let size = knots.length; size > 1; size -= size >> 1) k += (size >> 1) & -(knots[k + (size >> 1)] <= value);
    if (codes.length > 0 && codes[code] === value) values[i] = knots.length + code;
    else if (knots.length === 0 || Number.isNaN(value)) values[i] = knots.length + codes.length;
    else values[i] = value > knots[k] && k + 1 < knots.length ? k + (value - knots[k]) / (knots[k + 1] - knots[k]) : k;
  }
  return values;
}

export const positionOn = (axis: Axis, value: number) => locate(axis, Float64Array.of(value))[0];

/** T, with `width` numbers for each node. */
export function nodeBasis({ width, bases }: Omit<Interpolated, "axes">): Float64Array {
  if (bases.length === 1) return bases[0];
  const [first, last] = bases;
  const basis = new Float64Array((first.length * last.length) / width);
  for (let at = 0, a = 0; a < first.length; a += width)
    for (let b = 0; b < last.length; b += width)
      for (let j = 0; j < width; j++) basis[at++] = first[a + j] * last[b + j];
  return basis;
}

/** T·w: the term's value at each node. Its first weight is `start` of w. */
export function nodeValues(term: Omit<Interpolated, "axes">, w: ArrayLike<number>, start = 0): Float64Array {
  const { width, bases } = term;
  const last = bases[bases.length - 1];
  const first = bases.length > 1 ? bases[0] : new Float64Array(width).fill(1);
  const values = new Float64Array((first.length * last.length) / width ** 2);
  const factors = new Float64Array(width);
  for (let node = 0, a = 0; a < first.length; a += width) {
    for (let j = 0; j < width; j++) factors[j] = first[a + j] * w[start + j];
    for (let b = 0; b < last.length; b += width) values[node++] = dot(factors, last.subarray(b));
  }
  return values;
}

/** Positions are kept for this many values, at most. Those of a longer column would take as much room as it does. */
const MOST_KEPT = 2 ** 17;
const kept = new WeakMap<AxisValues, Float64Array>();
/** Room for the positions on each of two axes. Fresh arrays would pile up faster than they are collected. */
const scratch: WeakRef<Float64Array>[] = [];

/** The positions of the given rows, or of all. They last until the next call for the same side, and must not be changed. */
export function positionsOf(axis: AxisValues, places?: Int32Array, side = 0): Float64Array {
  const { values } = axis;
  if (values.length <= MOST_KEPT) {
    const all = kept.get(axis) ?? locate(axis, values.slice());
    kept.set(axis, all);
    return places ? gather(all, places) : all;
  }
  const count = (places ?? values).length;
  const room = scratch[side]?.deref();
  const positions = room?.length === count ? room : new Float64Array(count);
  scratch[side] = new WeakRef(positions);
  for (let i = 0; i < count; i++) positions[i] = values[places ? places[i] : i];
  return locate(axis, positions);
}

/** Where rows lie along a term's last axis and across its first, and a table's step across. A curve has no width. */
function gridOf(axes: readonly AxisValues[], places?: Int32Array) {
  const [along, across] = axes.map((axis, side) => positionsOf(axis, places, side)).reverse();
  return { along, across: across as Float64Array | undefined, line: nodeCount(axes[axes.length - 1]) };
}

/** Adds H·values to the total of each of the given rows, or of all. */
export function addInterpolated(
  axes: readonly AxisValues[],
  values: Float64Array,
  totals: Float64Array,
  places?: Int32Array,
): void {
  const { along, across, line } = gridOf(axes, places);
  const table = new Float64Array(values.length + line + 1);
  table.set(values);
  for (let i = 0; i < totals.length; i++) {
    const a = across ? across[i] | 0 : 0;
    const node = a * line + (along[i] | 0);
    const fraction = along[i] - (along[i] | 0);
    const near = table[node] + fraction * (table[node + 1] - table[node]);
    const far = table[node + line] + fraction * (table[node + line + 1] - table[node + line]);
    totals[i] += across ? near + (across[i] - a) * (far - near) : near;
  }
}

/** Hᵀ·weights: how much of the rows' weight lies at each node. */
export function nodeMasses(axes: readonly AxisValues[], weights?: Float64Array, places?: Int32Array): Float64Array {
  const { along, across, line } = gridOf(axes, places);
  const nodes = axes.reduce((count, axis) => count * nodeCount(axis), 1);
  const table = new Float64Array(nodes + line + 1);
  for (let i = 0; i < along.length; i++) {
    const a = across ? across[i] | 0 : 0;
    const node = a * line + (along[i] | 0);
    const fraction = along[i] - (along[i] | 0);
    const weight = weights ? weights[i] : 1;
    const far = across ? weight * (across[i] - a) : 0;
    table[node] += (weight - far) * (1 - fraction);
    table[node + 1] += (weight - far) * fraction;
    table[node + line] += far * (1 - fraction);
    table[node + line + 1] += far * fraction;
  }
  return table.subarray(0, nodes);
}

/** Each term, with the place of its first column. */
export function termsOf({ plain, terms }: BinnedRows) {
  let end = plain.cols;
  return terms.map((term) => {
    end += term.width;
    return { ...term, start: end - term.width };
  });
}
