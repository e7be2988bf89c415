// The terms that a curved model starts from, and those that it may add.
import type { FittedAxis } from "../../encoders/axis.js";
import type { CurveFeature, PairFeature } from "../../encoders/curve.js";
import type { Input } from "../../encoders/encoder.js";
import { encoderOf, type Feature, type Scalar } from "../../encoders/registry.js";
import { describeValue, InputError } from "../../errors.js";
import { byCodePoint, levelKey } from "../../table/cells.js";
import { columnOf } from "../../table/table.js";
import type { TrainingSet } from "../training-set.js";
import { ColumnValues } from "./axes.js";

/** A pair repeats the levels of its categories in the model file, and tells only the commonest apart. */
const MOST_PAIRED_LEVELS = 200;
/** These make a ridge of 1 expect about as much of a standardised 0/1 column, and of a level, as of a curve. */
const FACTORS: Partial<Record<Feature["kind"], number>> = {
  number: 0.35,
  date: 0.35,
  category: 0.5,
};

/** A feature of the straight model, as a curved model has it. */
export interface MainTerm {
  readonly feature: Feature;
  /** Present if the column may have further terms. */
  readonly values?: ColumnValues;
}

const curveOf = (axis: FittedAxis): CurveFeature => ({
  kind: "curve",
  column: axis.input.column,
  axes: [axis],
  lineScale: 1,
  scale: 1,
});

/** Just what reading the cells takes. */
function axisInputOf(input: Scalar<Input>): FittedAxis["input"] {
  const { column } = input;
  if (input.kind === "category") return { kind: "category", column, levels: [...input.levels] };
  if (input.kind === "date") return { kind: "date", column, format: input.format };
  return {
    kind: "number",
    column,
    ...(input.format && { format: input.format }),
    ...(input.binary && { binary: true }),
  };
}

/** Letters such as A to G or A1 to G5, and levels that start with distinct numbers, have an order that nobody doubts. */
function evidentOrder(levels: readonly string[]): string[] | undefined {
  if (levels.every((level) => /^[a-z]\d?$/i.test(level)))
    return levels.toSorted((a, b) => byCodePoint(levelKey(a), levelKey(b)));
  const rank = (level: string) =>
    /^(<|under|less)/i.test(level)
      ? -Infinity
      : Number(/^\D{0,6}?(\d+(\.\d+)?)(?![\d,]*[a-z]?[km]\b|,\d)/i.exec(level)?.[1]) +
        (/^(>|over|more)/i.test(level) ? 1e-9 : 0);
  const ranks = levels.map(rank);
  const units = new Set(levels.map((level) => /[a-z]+$/i.exec(level)?.[0].toLowerCase().replace(/s$/, "")));
  return ranks.some(Number.isNaN) || new Set(ranks).size < ranks.length || units.size > 1
    ? undefined
    : levels.toSorted((a, b) => rank(a) - rank(b));
}

/** The levels from low to high. The empty cell is none of them. */
function orderOf(column: string, levels: readonly string[], given?: readonly string[]): string[] {
  const filled = levels.filter(Boolean);
  const order = given ?? evidentOrder(filled);
  const unplaced = filled.find((level) => !order?.some((other) => levelKey(other) === levelKey(level)));
  if (order && unplaced === undefined) return [...order];
  throw new InputError(
    (option) =>
      `column ${describeValue(column)} holds categories, and ${given ? `its order lacks ${describeValue(unplaced)}` : "a sign needs their order"}; ` +
      `list them from low to high in ${option("order")}`,
    { code: "ambiguous", field: "order", column },
  );
}

/** Numbers and dates become curves, and so do categories that have an order or a sign. */
export function mainTermsOf(
  { table, options }: TrainingSet,
  features: readonly Feature[],
  rows: Int32Array,
): MainTerm[] {
  const byColumn = <T>(record: Readonly<Record<string, T>> = {}) =>
    new Map(Object.entries(record).map(([name, value]) => [columnOf(table, name).name, value]));
  const [signs, orders, codes] = [byColumn(options.signs), byColumn(options.order), byColumn(options.codes)];
  // These guards are about a column's own coefficient.
  const guarded = [...Object.keys(options.noise ?? {}), ...(options.means ?? []).map(({ column }) => column)];
  const straight = new Set(guarded.map((name) => columnOf(table, name).name));

  return features.map((feature): MainTerm => {
    const plain = { feature: { ...feature, factor: FACTORS[feature.kind] ?? 1 } as Feature };
    const { column } = feature;
    if (!(feature.kind in FACTORS) || straight.has(column)) return plain;
    const [input] = encoderOf(feature).inputs(feature) as Scalar<Input>[];
    const monotone = signs.has(column);
    if (input.kind === "category" && (monotone || orders.has(column))) {
      const levels = orderOf(column, input.levels, orders.get(column));
      const all = input.levels.includes("") ? [...levels, ""] : levels;
      const values = new ColumnValues(
        { kind: "category", column, levels: all },
        table,
        rows,
        all === levels ? [] : [levels.length],
      );
      return {
        feature: { ...curveOf(values.orderedAxis(levels.length)), ...(monotone && { monotone }) },
        ...(!monotone && { values }),
      };
    }
    if (input.kind === "category" && input.levels.length > MOST_PAIRED_LEVELS) return plain;
    const values = new ColumnValues(
      axisInputOf(input),
      table,
      rows,
      codes.get(column),
      "limits" in input ? input.limits : undefined,
    );
    const further = monotone ? {} : { values };
    const bends =
      input.kind !== "category" &&
      (values.distinct.length > ("binary" in input ? 2 : 1) ||
        (values.distinct.length > 0 && (values.hasMissing || values.codes.length > 0)));
    return bends
      ? { feature: { ...curveOf(values.curveAxis()), ...(monotone && { monotone }) }, ...further }
      : { ...plain, ...further };
  });
}

/** For each numeric column with many frequent values, an effect for each of those. */
export const frequentValuesOf = (terms: readonly MainTerm[]): CurveFeature[] =>
  terms.flatMap(({ feature, values }) => {
    const axis = feature.kind === "curve" && values?.input.kind === "number" ? values.frequentAxis() : undefined;
    return axis ? [curveOf(axis)] : [];
  });

export function pairsAmong(columns: readonly ColumnValues[]): PairFeature[] {
  const axes = columns.filter(({ distinct }) => distinct.length > 1).map((values) => values.pairAxis());
  return axes.flatMap((last, k) =>
    axes.slice(0, k).map((first): PairFeature => {
      return { kind: "pair", column: `${first.input.column} × ${last.input.column}`, axes: [first, last], scale: 1 };
    }),
  );
}
