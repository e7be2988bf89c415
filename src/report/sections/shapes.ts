// Each curve of a model above its column's distribution, and each pair as a heat map.
import { type FittedAxis, readAxis, valueOnAxis } from "../../encoders/axis.js";
import { type Curved, shapeOf } from "../../encoders/curve.js";
import { sum } from "../../linalg/arrays.js";
import { nodeCount, positionOn } from "../../linalg/binned/rows.js";
import { listed } from "../../table/names.js";
import type { Table } from "../../table/table.js";
import { few } from "../../wording.js";
import { barChart } from "../charts/bars.js";
import { curveChart } from "../charts/curve.js";
import type { Axis } from "../charts/draw.js";
import { heatMap } from "../charts/heat.js";
import { areaKey, legend } from "../charts/legend.js";
import { colourOf, MUTED } from "../charts/look.js";
import { html } from "../html.js";
import { panel } from "../page.js";
import { commonest } from "../subject.js";
import { dayName, number, percent, shortened } from "../words.js";

/** A feature, with the weights of its prepared columns under each of the scores that are drawn. */
export interface Weighted {
  readonly feature: Curved;
  readonly weights: readonly (readonly number[])[];
}

/** The scores that are drawn: what more of each speaks for, their names if there are several, and what they measure. */
export interface Scores {
  readonly higher: readonly string[];
  readonly names?: readonly string[];
  readonly unit: string;
}

const DENSITY_BINS = 32;
/** The share of the rows at each end that a curve's axis leaves out, since they would squeeze the rest. */
const OUTLYING = 0.005;
const MOST_NODES = 14;

const signed = (value: number) => (value > 0 ? "+" : "") + number(value, 2);

/** A node's value in the column's own terms. The last node has none. */
function nodeName({ input, knots, codes }: FittedAxis, node: number): string {
  const value = [...knots, ...codes].at(node);
  if (input.kind === "category")
    return value === undefined ? "(other)" : shortened(input.levels[value] || "(empty)", 20);
  if (value === undefined) return "(missing)";
  if (input.kind === "date") return dayName(value);
  return node < knots.length ? number(value, 4) : `=${number(value, 6)}`;
}

/** The sum of a column's curves under score k. */
function effectOf(terms: readonly Weighted[], k: number): (value: number) => number {
  const shapes = terms.map(({ feature, weights }) => shapeOf(feature, weights[k]));
  return (value) => sum(terms.map(({ feature }, t) => valueOnAxis(feature.axes[0], shapes[t], value)));
}

/** The knots between which all but the outlying rows lie. */
function centralKnots({ knots, shares }: FittedAxis): number[] {
  const [total, below] = [sum(shares.slice(0, knots.length)), (k: number) => sum(shares.slice(0, k))];
  const central = knots.filter((_, k) => below(k + 1) >= OUTLYING * total && below(k) <= (1 - OUTLYING) * total);
  return central.length > 1 ? central : knots;
}

function densityOf(values: Float64Array, low: number, high: number) {
  const width = (high - low) / DENSITY_BINS;
  const bins = Array.from({ length: DENSITY_BINS }, (_, k) => ({
    from: low + k * width,
    to: low + (k + 1) * width,
    rows: 0,
  }));
  for (const value of values)
    if (value >= low && value <= high) bins[Math.min(DENSITY_BINS - 1, Math.floor((value - low) / width))].rows++;
  return bins;
}

/** What is drawn of one column, from all of its curves. */
function curveOf(terms: readonly Weighted[]) {
  const axes = terms.map(({ feature }) => feature.axes[0]);
  const [axis] = axes.toSorted((a, b) => b.knots.length - a.knots.length);
  const effects = terms[0].weights.map((_, k) => effectOf(terms, k));
  const isLine = axis.input.kind !== "category" && axis.knots.length > 2;
  const knots = isLine ? centralKnots(axis) : axis.knots;
  const codes = [...new Set(axes.flatMap((own) => own.codes))];
  const inside = codes.filter((code) => isLine && code >= knots[0] && code <= knots[knots.length - 1]);
  const series = effects.map((effect) => ({
    // An exact value has an effect of its own, and the line passes by it.
    points: knots.map((x) => ({ x, y: effect(codes.includes(x) ? x + 1e-9 * (Math.abs(x) || 1) : x) })),
    exact: inside.map((x) => ({ x, y: effect(x) })),
  }));
  const heights = isLine ? series.flatMap(({ points, exact }) => [...points, ...exact].map(({ y }) => y)) : [];
  return { axis, isLine, knots, effects, series, heights, outside: codes.filter((code) => !inside.includes(code)) };
}

async function curvePanel(curve: ReturnType<typeof curveOf>, table: Table, y: Axis, { names }: Scores) {
  const { axis, isLine, knots, effects, series, outside } = curve;
  const { input, shares } = axis;
  const title = shortened(input.column, 60);
  const missing = shares[shares.length - 1];
  if (!isLine) {
    const values = [...axis.knots, ...axis.codes, Number.NaN];
    const nodes = commonest(shares, MOST_NODES).filter((node) => shares[node] > 0);
    const bars = nodes.map((node) => ({
      name: `${nodeName(axis, node)} (${percent(shares[node], 0)})`,
      value: effects[0](values[node]),
    }));
    return panel(
      title,
      `Each value, with its share of the training rows${names ? `, for ${names[0]}` : ""}.`,
      await barChart(bars, { title: "Effect" }),
    );
  }
  const [low, high] = [knots[0], knots[knots.length - 1]];
  const apart = [
    ...(missing > 0 ? [`missing ${signed(effects[0](Number.NaN))}`] : []),
    ...outside.map((code) => `${number(code, 6)} has ${signed(effects[0](code))}`),
  ];
  const caption = apart.length > 0 && !names ? `Off the curve: ${few(apart, 4)}.` : "";
  const chart = await curveChart({
    x: { title: shortened(input.column, 40), domain: [low, high], dates: input.kind === "date" },
    y,
    series: series.map((own, k) => ({ ...own, name: names?.[k] })),
    density: densityOf(readAxis(table, input), low, high),
  });
  return panel(title, caption, chart);
}

/** All curves share one vertical scale, so that their heights compare. */
export function curvePanels(columns: readonly (readonly Weighted[])[], table: Table, scores: Scores) {
  const curves = columns.map(curveOf);
  const heights = curves.flatMap((curve) => curve.heights);
  const y: Axis = {
    title: scores.unit.length > 20 ? "Effect" : `Effect on ${scores.unit}`,
    domain: [Math.min(0, ...heights), Math.max(0, ...heights)],
  };
  return curves.map((curve) => curvePanel(curve, table, y, scores));
}

/** Under the score that it moves most. A dot's area is the number of the report's rows that lie nearest to its cell. */
export function pairPanel({ feature, weights }: Weighted, table: Table, { names }: Scores) {
  const [down, across] = feature.axes as FittedAxis[];
  const shapes = weights.map((w) => shapeOf(feature, w));
  const [k] = commonest(
    shapes.map((shape) => sum(shape.map(Math.abs))),
    1,
  );
  const [rows, columns] = [down, across].map((axis) =>
    commonest(axis.shares, MOST_NODES).filter((node) => axis.shares[node] > 0),
  );
  const cell = (i: number, j: number) => i * nodeCount(across) + j;
  const counts = new Float64Array(shapes[k].length);
  const [first, second] = [down, across].map((axis) =>
    readAxis(table, axis.input).map((value) => Math.round(positionOn(axis, value))),
  );
  for (const [row, node] of first.entries()) counts[cell(node, second[row])]++;
  const cells = rows.flatMap((i) => columns.map((j) => cell(i, j)));
  const reach = Math.max(...cells.map((at) => Math.abs(shapes[k][at]))) || 1;
  const most = Math.max(1, ...cells.map((at) => counts[at]));
  const map = heatMap(
    rows.map((node) => nodeName(down, node)),
    columns.map((node) => nodeName(across, node)),
    (i, j) => {
      const at = cell(rows[i], columns[j]);
      const size = (11 * Math.sqrt(counts[at] / most)).toFixed(1);
      return { shade: shapes[k][at] / reach, content: html`<i style="--size: ${size}px"></i>` };
    },
  );
  const keys = legend([
    [areaKey(colourOf(1), 0.5), signed(-reach)],
    [areaKey(colourOf(0), 0.5), signed(reach)],
    [html`<circle cx="12" cy="6" r="4" fill="${MUTED}"/>`, "Rows"],
  ]);
  return panel(
    shortened(feature.column, 60),
    `What the two add together${names ? ` for ${names[k]}` : ""}, beyond their own effects. ${listed([down.input.column])} runs down, and ${listed([across.input.column])} across.`,
    [map, keys],
  );
}
