// A model of curves as a scorecard: whole points for each bin of each column, which add up to
//
//     basePoints + doubling·log₂(odds/baseOdds),  where the odds are against the positive class.

import * as v from "valibot";
import { positive } from "../../catalogue/entry.js";
import { parseFields } from "../../catalogue/parse-fields.js";
import { readAxis } from "../../encoders/axis.js";
import { shapeOf } from "../../encoders/curve.js";
import { inTableOrder, layoutOf } from "../../encoders/preparation.js";
import { type AnyFeature, printerOf } from "../../encoders/registry.js";
import { describeValue, InputError, type Wording, worded } from "../../errors.js";
import { dot } from "../../linalg/arrays.js";
import { type TableLike, toTable } from "../../table/from-values.js";
import { withAbsentKeys } from "../drift/absent-keys.js";
import { linearWeights } from "../explanation/coefficients.js";
import type { ModelData } from "../model-data.js";
import { binsOf, type Effect } from "./bins.js";

export interface ScorecardOptions {
  /** The points at odds of `baseOdds` to 1 against the positive class; 600 at 50 by default. */
  readonly basePoints?: number;
  readonly baseOdds?: number;
  /** The points that double those odds; 20 by default. */
  readonly doubling?: number;
}

export interface Scorecard {
  /** What every row starts with. */
  readonly base: number;
  /** A row gets the points of the first bin of each column that holds its cell. */
  readonly bins: readonly { readonly column: string; readonly bin: string; readonly points: number }[];
  points(rows: TableLike): Float64Array;
}

const optionsSchema = v.strictObject({
  basePoints: v.pipe(v.number("a number"), v.finite("a number")),
  baseOdds: positive,
  doubling: positive,
});

function refuse(reason: string, remedy: Wording): never {
  throw new InputError((option) => `a scorecard ${reason}; ${worded(remedy, option)}`, {
    code: "unsupported",
  });
}

const CURVES_ALONE: Wording = (option) => `tune with ${option("curves", true)} and ${option("pairs", 0)}`;

/** What the feature adds to the score, where `w` weighs its prepared columns. */
function effectOf(feature: AnyFeature, w: readonly number[]): Effect {
  if (feature.kind === "curve") return { axis: feature.axes[0], values: shapeOf(feature, w) };
  if (feature.kind === "category") {
    const { column, levels, shares = levels.map(() => 0), factor = 1 } = feature;
    const values = Float64Array.from(w, (weight) => factor * weight);
    const axis = { input: { kind: "category" as const, column, levels }, knots: [], codes: [...levels.keys()], shares };
    return { axis, values: [...values, dot(values, Float64Array.from(shares))] };
  }
  if (feature.kind === "number" && feature.binary && !feature.indicator) {
    const { column, format, fill, centre, scale, factor = 1 } = feature;
    const axis = {
      input: { kind: "number", column, format, binary: true } as const,
      knots: [0, 1],
      codes: [],
      shares: [0.5, 0.5, 0],
    };
    return { axis, values: [0, 1, fill].map((value) => (factor * w[0] * (value - centre)) / scale) };
  }
  const part = `${printerOf(feature).noun}${"column" in feature ? ` of ${describeValue(feature.column)}` : ""}`;
  const isShape = ["number", "date", "pair"].includes(feature.kind);
  refuse(`has no bins for ${part}`, isShape ? CURVES_ALONE : "leave that out of the model");
}

export function scorecardOf({ data }: { data: ModelData }, options: ScorecardOptions = {}): Scorecard {
  const { basePoints = 600, baseOdds = 50, doubling = 20 } = options;
  parseFields(optionsSchema, { basePoints, baseOdds, doubling }, "options");
  const { preparation, label, calibration, classifiers } = data;
  if (data.task !== "classification" || label.classes.length > 2)
    refuse("is for two classes", "export this model as sql or js");
  if (!calibration) refuse("needs probabilities", (option) => `use tune, or train with ${option("calibrate", true)}`);
  const [w] = linearWeights(data);
  const effects = new Map<string, Effect[]>();
  for (const { feature, start, width } of layoutOf(preparation)) {
    const own = w.slice(start, start + width);
    if (!own.some(Boolean)) continue;
    const { axis, values } = effectOf(feature, own);
    const logOdds = { axis, values: Float64Array.from(values, (value) => calibration.slope * value) };
    effects.set(axis.input.column, [...(effects.get(axis.input.column) ?? []), logOdds]);
  }

  const pointsFor = (logOdds: number) => (-doubling / Math.LN2) * logOdds;
  const columns = inTableOrder(preparation, [...effects], ([column]) => column).map(([column, own]) => ({
    column,
    input: own[0].axis.input,
    bins: binsOf(own).map((bin) => ({ ...bin, points: Math.round(pointsFor(bin.effect)) + 0 })),
  }));
  const base = Math.round(
    basePoints + pointsFor(calibration.offset - calibration.slope * classifiers[0].b + Math.log(baseOdds)),
  );
  return {
    base,
    bins: columns.flatMap(({ column, bins }) => bins.map(({ name, points }) => ({ column, bin: name, points }))),
    points(rows) {
      const table = withAbsentKeys(data, toTable(rows));
      const totals = new Float64Array(table.rowCount).fill(base);
      for (const { input, bins } of columns)
        for (const [row, value] of readAxis(table, input).entries())
          totals[row] += Number(bins.find(({ holds }) => holds(value))?.points);
      return totals;
    },
  };
}
