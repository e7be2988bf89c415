// The terms that a curved model starts from, and those that it may add.
import type { FittedAxis } from "../../encoders/axis.js";
import type { CurveFeature, PairFeature } from "../../encoders/curve.js";
import type { Input } from "../../encoders/encoder.js";
import { encoderOf, type Feature, type Scalar } from "../../encoders/registry.js";
import { describeValue } from "../../errors.js";
import { columnOf, type Table } from "../../table/table.js";
import { optionError } from "../fields.js";
import type { TrainingSet } from "../training-set.js";
import { ColumnValues } from "./axes.js";
import { orderOf } from "./order.js";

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

/** What the options say of one column. */
interface Wishes {
  readonly monotone: boolean;
  readonly order?: readonly string[];
  readonly codes?: readonly number[];
}

/** A monotone column has no further terms, since its sign holds for its whole effect. */
const curved = (axis: FittedAxis, values: ColumnValues, { monotone }: Wishes): MainTerm =>
  monotone ? { feature: { ...curveOf(axis), monotone } } : { feature: curveOf(axis), values };

/** Nothing, if the feature stays as it is and has no further terms. */
function termOf(feature: Feature, table: Table, rows: Int32Array, wishes: Wishes): Partial<MainTerm> {
  const [input] = encoderOf(feature).inputs(feature) as Scalar<Input>[];
  const { column } = input;
  if (input.kind !== "category") {
    const values = new ColumnValues(axisInputOf(input), table, rows, wishes.codes, input.limits);
    const count = values.distinct.length;
    const hasOthers = values.hasMissing || values.codes.length > 0;
    // A flag needs a curve only for the cells that are neither 0 nor 1, and a sign needs two knots.
    const bends = count > ("binary" in input && !hasOthers ? 2 : 1) || (count === 1 && hasOthers && !wishes.monotone);
    return bends ? curved(values.curveAxis(), values, wishes) : wishes.monotone ? {} : { values };
  }
  if (!wishes.monotone && !wishes.order)
    return input.levels.length > MOST_PAIRED_LEVELS
      ? {}
      : { values: new ColumnValues(axisInputOf(input), table, rows) };
  const order = orderOf(column, input.levels, wishes.order);
  const empty = input.levels.filter((level) => !level);
  const ordered = { kind: "category" as const, column, levels: [...order, ...empty] };
  const values = new ColumnValues(
    ordered,
    table,
    rows,
    empty.map(() => order.length),
  );
  return curved(values.orderedAxis(order.length), values, wishes);
}

/** Numbers and dates become curves, and so do categories that have an order or a sign. */
export function mainTermsOf(
  { table, options }: TrainingSet,
  features: readonly Feature[],
  rows: Int32Array,
): MainTerm[] {
  const byColumn = <T>(record: Readonly<Record<string, T>> = {}) =>
    new Map(Object.entries(record).map(([name, value]) => [columnOf(table, name).name, value]));
  const [signs, order, codes] = [byColumn(options.signs), byColumn(options.order), byColumn(options.codes)];
  for (const [name, named, kind] of [
    ["order", order, "category"],
    ["codes", codes, "number"],
  ] as const)
    for (const column of named.keys())
      if (!features.some((one) => one.column === column && one.kind === kind))
        throw optionError(name, `names ${describeValue(column)}, which is not learned from as a ${kind}`);
  // These guards are about a column's own coefficient.
  const guarded = [...Object.keys(options.noise ?? {}), ...(options.means ?? []).map(({ column }) => column)];
  const straight = new Set(guarded.map((name) => columnOf(table, name).name));

  return features.map((feature): MainTerm => {
    const { kind, column } = feature;
    const wishes = { monotone: signs.has(column), order: order.get(column), codes: codes.get(column) };
    const term = kind in FACTORS && !straight.has(column) ? termOf(feature, table, rows, wishes) : {};
    return { feature: { ...feature, factor: FACTORS[kind] ?? 1 } as Feature, ...term };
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
