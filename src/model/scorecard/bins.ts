// One column's effect as a few steps.

import type { FittedAxis } from "../../encoders/axis.js";
import { valueOnAxis } from "../../encoders/axis.js";
import { roundBetween } from "../../linalg/rounding.js";
import { dateText } from "../../table/date-text.js";

/** A function of one column, by its value at each node. */
export interface Effect {
  readonly axis: FittedAxis;
  readonly values: ArrayLike<number>;
}

/** The first bin that holds a value is its own. */
export interface Bin {
  readonly name: string;
  readonly effect: number;
  holds(value: number): boolean;
}

/** A card stays on one page. */
const MOST_RANGES = 10;
/** In log-odds squared, over all rows: two ranges stay apart if joining them would add more error than this. */
const LEAST_ERROR = 1e-4;

/** Joins neighbouring knots by Ward's criterion. Means of neighbours keep a monotone curve monotone. */
function rangesOf({ axis: { knots, shares }, values }: Effect) {
  const ranges = knots.map((_, k) => ({ first: k, share: shares[k] || Number.EPSILON, mean: values[k] }));
  while (ranges.length > 1) {
    const errors = ranges
      .slice(1)
      .map((high, k) => (high.mean - ranges[k].mean) ** 2 / (1 / high.share + 1 / ranges[k].share));
    const k = errors.indexOf(Math.min(...errors));
    if (errors[k] > LEAST_ERROR && ranges.length <= MOST_RANGES) break;
    const [low, high] = ranges.slice(k, k + 2);
    const share = low.share + high.share;
    ranges.splice(k, 2, { first: low.first, share, mean: (low.share * low.mean + high.share * high.mean) / share });
  }
  return ranges;
}

/** The first effect has the column's knots or its levels. Any other adds to some exact values. */
export function binsOf(effects: readonly Effect[]): Bin[] {
  const [main] = effects;
  const { input, knots } = main.axis;
  const total = (value: number) =>
    effects.reduce((sum, effect) => sum + valueOnAxis(effect.axis, effect.values, value), 0);
  const exact = (name: string, code: number): Bin => ({ name, effect: total(code), holds: (value) => value === code });
  const other = { effect: total(Number.NaN), holds: Number.isNaN };
  if (input.kind === "category")
    return [...input.levels.map((level, k) => exact(level || "(missing)", k)), { name: "(unseen)", ...other }];

  const text = input.kind === "date" ? dateText : String;
  const codes = [...new Set(effects.flatMap(({ axis }) => axis.codes))].sort((a, b) => a - b);
  const ranges = rangesOf(main);
  const edges = ranges.map(({ first }) => (first > 0 ? roundBetween(knots[first - 1], knots[first]) : -Infinity));
  return [
    ...codes.map((code) => exact(text(code), code)),
    ...ranges.map(({ mean }, k): Bin => {
      const [low, high = Infinity] = edges.slice(k);
      const name = `${k > 0 ? `[${text(low)}` : "(-inf"}, ${high < Infinity ? text(high) : "inf"})`;
      return { name, effect: mean, holds: (value) => value >= low && value < high };
    }),
    { name: "(missing)", ...other },
  ];
}
