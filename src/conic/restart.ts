// A warm start, from near the end of an earlier run of the same objective on other rows. What the two runs share (w, the
// shared variables and the regularizer's rows) is copied, and the rows on the losses are centred anew.
import type { Affine } from "../catalogue/form/affine.js";
import { upperQuantile } from "../linalg/order.js";
import type { Vector } from "../linalg/vector.js";
import type { Embedding } from "./embedding.js";
import { type Layout, sizeOf } from "./layout.js";

/** The part of an iterate that does not depend on the rows, with τ = 1. */
export interface Iterate {
  readonly gap: number;
  readonly x: Float64Array;
  readonly s: Float64Array;
  readonly z: Float64Array;
}

type Range = readonly [start: number, length: number];

function sharedRanges(layout: Layout): { variables: Range[]; rows: Range[] } {
  const variables: Range[] = [[0, layout.coreSize]];
  for (const [{ block }, place] of layout.places) if (block?.side === "weight") variables.push([place, block.size]);
  const rows: Range[] = layout.scalarRows.map(({ offset }) => [offset, 1]);
  for (const placed of layout.blocks.values())
    if (placed.block.side === "weight")
      for (const { offset } of [...placed.rows, ...placed.cones.flatMap((cone) => cone.rows)])
        rows.push([offset, placed.block.size]);
  return { variables, rows };
}

/** A function that records the embedding's current iterate. */
export function recorder(embedding: Embedding): () => Iterate {
  const { variables, rows } = sharedRanges(embedding.layout);
  const lengthOf = (ranges: Range[]) => ranges.reduce((total, [, length]) => total + length, 0);
  const [variableCount, rowCount] = [lengthOf(variables), lengthOf(rows)];
  return () => {
    const { point } = embedding;
    const values = new Float64Array(variableCount + 2 * rowCount);
    let next = 0;
    const take = (source: Vector, ranges: Range[]) => {
      const from = next;
      for (const [start, length] of ranges)
        for (let i = 0; i < length; i++) values[next++] = source.get(start + i) / point.tau;
      return values.subarray(from, next);
    };
    return { gap: embedding.gapEstimate, x: take(point.x, variables), s: take(point.s, rows), z: take(point.z, rows) };
  };
}

/** Each local on the loss side with its two rows, if all rows there are of the form local ≥ something. */
function hingesOf({ blocks, quadraticStart }: Layout) {
  const hinges = [];
  for (const { block, locals, rows, cones } of blocks.values()) {
    if (block.side !== "loss") continue;
    if (cones.length > 0 || rows.length !== 2 * locals.length) return undefined;
    for (const local of locals) {
      const own = rows.filter(({ expression, offset }) => expression.terms.get(local) === 1 && offset < quadraticStart);
      if (own.length !== 2) return undefined;
      hinges.push({ local, first: own[0].offset, second: own[1].offset, size: sizeOf(own[0].expression) });
    }
  }
  return hinges.length > 0 ? hinges : undefined;
}

/** Moves the embedding to a well-centred point around (w, b). False if its program or the history does not allow that. */
export function restart(
  embedding: Embedding,
  history: readonly Iterate[],
  w: Float64Array,
  b: Float64Array,
  intercepts: readonly Affine[],
): boolean {
  const { layout, operator, point, f, h } = embedding;
  const hinges = hingesOf(layout);
  if (!hinges || history.length === 0) return false;
  const { variables, rows } = sharedRanges(layout);
  const last = history[history.length - 1];
  const [x, s, z] = [point.x.values, point.s.values, point.z.values];
  const write = (values: Float64Array, target: Float64Array, ranges: Range[]) => {
    let next = 0;
    for (const [start, length] of ranges) for (let i = 0; i < length; i++) target[start + i] = values[next++];
  };
  const restore = (from: Iterate) => {
    write(from.x, x, variables);
    write(from.s, s, rows);
    write(from.z, z, rows);
    x.set(last.x.subarray(0, layout.coreSize));
    x.set(w);
    for (const [k, { terms }] of intercepts.entries())
      for (const variable of terms.keys()) x[layout.placeOf(variable)] = b[k];
  };

  // With the loss side's locals and multipliers at 0, h holds what each local must exceed, and f what it costs.
  point.z.fill(0);
  restore(last);
  operator.apply(point.x, h);
  h.add(1, operator.constants);
  operator.applyTransposed(point.z, f);
  f.combine(1, operator.cost, -1, f);

  const [floors, costs] = [h.values, f.values];
  let total = 0;
  for (const { local, first, second, size } of hinges) {
    const place = layout.placeOf(local);
    const stride = Math.ceil(size / 128);
    const probe = (value: (i: number) => number, share: number) => {
      const values = Float64Array.from({ length: Math.ceil(size / stride) }, (_, k) => value(k * stride));
      return upperQuantile(values, undefined, share * values.length);
    };
    // The kink is smoothed over a share of the working set's spread around it.
    const width = 0.6 * probe((i) => Math.abs(floors[first + i] - floors[second + i]), 0.3);
    const product = width * probe((i) => costs[place + i], 0.5);
    for (let i = 0; i < size; i++) {
      // The slacks differ by `skew`, and their multipliers product/slack add up to the cost.
      const [one, other] = [floors[first + i], floors[second + i]];
      const reach = product / costs[place + i];
      if (!(reach > 0 && reach < Infinity)) return false;
      const skew = Math.abs(one - other) / 2;
      const least = reach + (reach * reach) / (skew + Math.sqrt(skew * skew + reach * reach));
      x[place + i] = least - Math.min(one, other);
      s[first + i] = least + (one > other ? 2 * skew : 0);
      s[second + i] = least + (one > other ? 0 : 2 * skew);
      z[first + i] = product / s[first + i];
      z[second + i] = product / s[second + i];
    }
    total += 2 * size * product;
  }
  // The regularizer's rows need about as much room as the losses were given.
  restore(history.findLast(({ gap }) => gap >= total / 5) ?? history[0]);
  embedding.adoptPoint();
  return true;
}
