// One column as an axis of a curve or a surface: how it is read, its basis, and a function of it as a formula.

import * as v from "valibot";
import type { Axis } from "../linalg/binned/rows.js";
import { type AxisValues, nodeCount, positionOn } from "../linalg/binned/rows.js";
import { dateFormatSchema, numberFormatSchema } from "../table/formats.js";
import type { Table } from "../table/table.js";
import { constant, type Expression, sumOf } from "./expression.js";
import { placesOf } from "./levels.js";
import { readOf, valuesOf } from "./values.js";

/** A bin is stored in 16 bits. */
export const MOST_NODES = 1024;

const increasing = v.pipe(
  v.array(v.pipe(v.number(), v.finite())),
  v.check((list) => list.every((value, k) => k === 0 || value > list[k - 1]), "an increasing list"),
);

/** `knots` and `codes` are those of linalg's `Axis`. A category's value is its place among `levels`, counted from 0. */
export const axisSchema = v.pipe(
  v.strictObject({
    input: v.variant("kind", [
      v.strictObject({
        kind: v.literal("number"),
        column: v.string(),
        format: v.optional(numberFormatSchema),
        binary: v.optional(v.literal(true)),
      }),
      v.strictObject({ kind: v.literal("date"), column: v.string(), format: dateFormatSchema }),
      v.strictObject({ kind: v.literal("category"), column: v.string(), levels: v.array(v.string()) }),
    ]),
    knots: increasing,
    codes: increasing,
    /** The share of the training rows at each node. */
    shares: v.pipe(v.array(v.pipe(v.number(), v.minValue(0), v.maxValue(1))), v.maxLength(MOST_NODES)),
  }),
  v.check((axis) => axis.shares.length === nodeCount(axis), "one share for each knot and code, and one more"),
);

export type FittedAxis = v.InferOutput<typeof axisSchema>;

/** Each row's value. A level that is not listed is NaN, like a missing number. */
export function readAxis(table: Table, input: FittedAxis["input"]): Float64Array {
  if (input.kind !== "category") return valuesOf(table, input);
  const places = placesOf(table, input.column, input.levels);
  const values = new Float64Array(places.length);
  for (let i = 0; i < values.length; i++) values[i] = places[i] < input.levels.length ? places[i] : Number.NaN;
  return values;
}

const read = new WeakMap<Table, Map<string, AxisValues>>();

/** Equal axes give the same object, so the pairs that share one share its bins. */
export function axisValues(table: Table, { input, knots, codes }: Omit<FittedAxis, "shares">): AxisValues {
  const known = read.get(table) ?? new Map<string, AxisValues>();
  const key = JSON.stringify([input, knots, codes]);
  const axis = known.get(key) ?? { knots, codes, values: readAxis(table, input) };
  read.set(table, known.set(key, axis));
  return axis;
}

/** A function on the nodes. `order` counts how often it turns, from 1 for a line or a level. */
export interface BasisFunction {
  readonly values: Float64Array;
  readonly order: number;
  /** Whether it runs over the knots, and not a single code. */
  readonly onKnots: boolean;
}

/** A ridge of 1 then expects about the same effect from a line, a level and a whole curve. */
const LINE_SIZE = 0.35;
const LEVEL_SIZE = 0.5;
/** The line is flat beyond this many deviations, since in a surface two outliers would multiply. */
const LINE_REACH = 10;

/**
 * Two lines, in the value and in its rank, then the bends, then a level for each code that occurs and for missing
 * values. The bends are ramps from knot to knot, each rising by the root of its width, so that a ridge on their weights
 * penalises the squared slope. Widths mix the rows and the knots in equal parts. Unless they must keep their signs, the
 * ramps are turned into cosines: the ridge is the same, but the columns are nearly orthogonal and the last hardly matter.
 */
export function basisOf({ knots, shares }: FittedAxis, { monotone = false, lines = 1 } = {}): BasisFunction[] {
  const count = knots.length - 1;
  const mass = knots.reduce((total, _, k) => total + shares[k], 0) || 1;
  const meanOf = (values: ArrayLike<number>) => knots.reduce((total, _, k) => total + values[k] * shares[k], 0) / mass;
  const centred = (order: number, next: (k: number, before: number) => number): BasisFunction => {
    const values = new Float64Array(shares.length);
    for (let k = 0; k <= count; k++) values[k] = next(k, values[k - 1]);
    const mean = meanOf(values);
    for (let k = 0; k <= count; k++) values[k] -= mean;
    return { values, order, onKnots: true };
  };
  const widths = knots.slice(1).map((_, k) => (shares[k] + shares[k + 1]) / (2 * mass) + 1 / count);
  const total = widths.reduce((a, b) => a + b, 0);
  const ramps = (order: number, weight: (interval: number) => number) =>
    centred(order, (k, before) => (k > 0 ? before + weight(k - 1) * Math.sqrt(widths[k - 1] / total) : 0));

  const basis: BasisFunction[] = [];
  if (count > 0) {
    const mean = meanOf(knots);
    const deviation = Math.sqrt(meanOf(knots.map((knot) => (knot - mean) ** 2))) || 1;
    const standard = (k: number) => Math.max(-LINE_REACH, Math.min(LINE_REACH, (knots[k] - mean) / deviation));
    basis.push(
      centred(1, (k) => lines * LINE_SIZE * standard(k)),
      ramps(1, () => Math.sqrt((1 + lines ** 2) / count)),
    );
    for (let j = monotone ? 0 : 1; j < count; j++)
      basis.push(
        monotone
          ? ramps(2, (k) => +(k === j))
          : ramps(j + 1, (k) => Math.sqrt(2 / count) * Math.cos((Math.PI * j * (k + 0.5)) / count)),
      );
  }
  for (let node = count + 1; node < shares.length; node++) {
    if (shares[node] === 0) continue;
    // A node that no training row had stays at 0, which is the average.
    const level = (share: number, k: number) =>
      share > 0 || k <= count ? LEVEL_SIZE * (+(k === node) - shares[node]) : 0;
    basis.push({ values: Float64Array.from(shares, level), order: 1, onKnots: false });
  }
  return basis;
}

/** The function with the given value at each node, at one value of the column. */
export function valueOnAxis(axis: Axis, values: ArrayLike<number>, value: number): number {
  const position = positionOn(axis, value);
  const node = Math.floor(position);
  return position === node ? values[node] : values[node] + (position - node) * (values[node + 1] - values[node]);
}

/** The least double above x, or the one after it. */
const justAbove = (x: number) => x + (Math.abs(x) * Number.EPSILON || 1e-300);

/** The function with the given value at each node. */
export function axisExpression({ input, knots, codes }: FittedAxis, values: readonly number[]): Expression {
  const other = values[values.length - 1];
  if (input.kind === "category") {
    const { column, levels } = input;
    return {
      op: "lookup",
      of: { op: "level", column, levels },
      values: [other, ...levels.map((_, k) => valueOnAxis({ knots, codes }, values, k))],
    };
  }
  const of = readOf(input);
  // Knots inside a flat stretch say nothing, which leaves three of a hat function.
  const kept = [...knots.keys()].filter((k) =>
    [k - 1, k + 1].some((near) => near in knots && values[near] !== values[k]),
  );
  const curve: Expression =
    kept.length > 0
      ? { op: "curve", of, knots: kept.map((k) => knots[k]), values: kept.map((k) => values[k]) }
      : constant(knots.length > 0 ? values[0] : other);
  const bin: Expression = { op: "bin", of, edges: codes.flatMap((code) => [code, justAbove(code)]) };
  const atCodes = (value: (k: number) => number, elsewhere: number): Expression => ({
    op: "lookup",
    of: bin,
    values: [elsewhere, ...codes.flatMap((_, k) => [value(knots.length + k), elsewhere])],
  });
  let present = curve;
  if (codes.length > 0 && curve.op === "constant") present = atCodes((node) => values[node], curve.value);
  else if (codes.length > 0)
    present = sumOf(
      { op: "product", of: [atCodes(() => 0, 1), curve] },
      atCodes((node) => values[node], 0),
    );
  return { op: "ifMissing", of, missing: constant(other), present };
}
