// A model's curves and surfaces, as tables of what they add to the score.
import type { FittedAxis } from "../../encoders/axis.js";
import { isCurved, shapeOf } from "../../encoders/curve.js";
import { layoutOf, type Preparation } from "../../encoders/preparation.js";
import { dot, sum } from "../../linalg/arrays.js";

export interface Curve {
  /** A column, or "age × income". A column may have a second curve without knots, for its frequent values. */
  readonly name: string;
  readonly axes: readonly {
    readonly column: string;
    /** Between knots the curve is straight, and beyond them flat. Dates are days since 1970. */
    readonly knots: readonly (number | string)[];
    /** Levels, or values that have an effect of their own. */
    readonly codes: readonly (number | string)[];
  }[];
  /** One for each knot, each code and then anything else. Those of a pair run along its second axis first. */
  readonly values: readonly number[];
  /** About the deviation of the term over the training rows. */
  readonly importance: number;
}

function nodesOf({ input, knots, codes }: FittedAxis) {
  const named = (values: readonly number[]) =>
    input.kind === "category" ? values.map((k) => input.levels[k]) : values;
  return { column: input.column, knots: named(knots), codes: named(codes) };
}

/** The most important first. */
export function curvesOf(preparation: Preparation, w: readonly number[]): Curve[] {
  const curves = layoutOf(preparation).flatMap(({ feature, start, width }) => {
    if (!isCurved(feature)) return [];
    const values = shapeOf(feature, w.slice(start, start + width));
    const sides = feature.axes.map(({ shares }) => shares);
    const shares = Float64Array.from(sides.reduce((first, last) => first.flatMap((a) => last.map((b) => a * b))));
    const mean = dot(shares, values) / sum(shares);
    const importance = Math.sqrt(
      dot(
        shares,
        values.map((value) => (value - mean) ** 2),
      ),
    );
    return importance > 0
      ? [{ name: feature.column, axes: feature.axes.map(nodesOf), values: Array.from(values), importance }]
      : [];
  });
  return curves.sort((a, b) => b.importance - a.importance);
}
