// A piecewise linear curve of one column, or a surface on a pair of columns.
import * as v from "valibot";
import { type Interpolated, nodeCount, nodeValues } from "../linalg/binned/rows.js";
import { listed } from "../table/names.js";
import { once } from "../table/table.js";
import { axisExpression, axisSchema, axisValues, type BasisFunction, basisOf } from "./axis.js";
import type { Encoder, Printer } from "./encoder.js";

const scale = v.pipe(v.number(), v.finite(), v.gtValue(0));

/** The scales multiply the columns, so under a ridge a larger one lets its part vary more. */
export const curveSchema = v.strictObject({
  kind: v.literal("curve"),
  column: v.string(),
  axes: v.strictTuple([axisSchema]),
  /** Of the two lines, and of all other columns. */
  lineScale: scale,
  scale,
  /** Every column over the knots rises, so weights of one sign give a monotone curve. */
  monotone: v.optional(v.boolean()),
});

export const pairSchema = v.strictObject({
  kind: v.literal("pair"),
  /** "age × income" */
  column: v.string(),
  axes: v.strictTuple([axisSchema, axisSchema]),
  scale,
});

export type CurveFeature = v.InferOutput<typeof curveSchema>;
export type PairFeature = v.InferOutput<typeof pairSchema>;
export type Curved = CurveFeature | PairFeature;

export const isCurved = (feature: { kind: string }): feature is Curved =>
  feature.kind === "curve" || feature.kind === "pair";

/** How many of a feature's first columns are lines. */
export const lineCount = (feature: Curved) => (feature.kind === "curve" && feature.axes[0].knots.length > 1 ? 2 : 0);

/** A surface leaves out the products whose orders multiply to more: a ridge would hold them near 0 anyway. */
const HIGHEST_ORDER = 20;
/** Lines count for less in a surface, whose worth is mostly in what they cannot show. */
const PAIR_LINES = 0.5;

const pairBasisOf = once((axis: Curved["axes"][0]) => basisOf(axis, { lines: PAIR_LINES }));

/** Each column, as a function on each axis. */
const factorsOf = once((feature: Curved): BasisFunction[][] => {
  if (feature.kind === "curve") return basisOf(feature.axes[0], feature).map((own) => [own]);
  const [first, last] = feature.axes.map(pairBasisOf);
  return first.flatMap((a) => last.filter((b) => a.order * b.order <= HIGHEST_ORDER).map((b) => [a, b]));
});

function setColumn(matrix: Float64Array, j: number, width: number, size: number, values: Float64Array): void {
  for (let node = 0; node < values.length; node++) matrix[node * width + j] = size * values[node];
}

export const tableOf = once((feature: Curved): Omit<Interpolated, "axes"> => {
  const factors = factorsOf(feature);
  const [width, lines] = [factors.length, lineCount(feature)];
  const bases = feature.axes.map((axis) => new Float64Array(nodeCount(axis) * width));
  for (let side = 0; side < bases.length; side++)
    for (let j = 0; j < width; j++) {
      const size = side > 0 ? 1 : j < lines ? (feature as CurveFeature).lineScale : feature.scale;
      setColumn(bases[side], j, width, size, factors[j][side].values);
    }
  return { width, bases };
});

/** The term's value at each node, where `w` weighs its columns. A pair's nodes run along its second axis first. */
export const shapeOf = (feature: Curved, w: ArrayLike<number>) => nodeValues(tableOf(feature), w);

export const curveEncoder: Encoder<Curved> = {
  inputs: ({ axes }) => axes.map(({ input }) => input),
  width: (feature) => factorsOf(feature).length,
  columns: (feature) =>
    factorsOf(feature).map(([{ onKnots }], j) => ({
      name: `${feature.column} #${j + 1}`,
      column: feature.column,
      kind: feature.kind === "curve" && feature.monotone && onKnots ? "ramp" : "basis",
      centre: 0,
      scale: 1,
    })),
  encode: (feature, table) => [{ ...tableOf(feature), axes: feature.axes.map((axis) => axisValues(table, axis)) }],
};

const namesOf = (features: readonly Curved[]) => listed([...new Set(features.map(({ column }) => column))], 6);

export const curvePrinter: Printer<CurveFeature> = {
  noun: "the curves",
  terms: (feature, w) => [axisExpression(feature.axes[0], Array.from(shapeOf(feature, w)))],
  describe(features) {
    const monotone = features.filter((feature) => feature.monotone);
    return ["Curves", namesOf(features) + (monotone.length > 0 ? `; monotone in ${namesOf(monotone)}` : "")];
  },
};

export const pairPrinter: Printer<PairFeature> = {
  noun: "the pairs",
  /** For each node of the first axis, its hat function times a curve along the second. */
  terms(feature, w) {
    const [first, last] = feature.axes;
    const [values, line] = [Array.from(shapeOf(feature, w)), nodeCount(last)];
    const parts = first.shares.flatMap((_, node) => {
      const along = values.slice(node * line, (node + 1) * line);
      const hat = first.shares.map((_, k) => +(k === node));
      return along.some(Boolean)
        ? [{ op: "product", of: [axisExpression(first, hat), axisExpression(last, along)] } as const]
        : [];
    });
    return parts.length > 0 ? [{ op: "sum", of: parts }] : [];
  },
  describe: (features) => ["Pairs", namesOf(features)],
};
