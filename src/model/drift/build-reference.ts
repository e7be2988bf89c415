// Builds a model's reference from its training rows.

import { applyPreparation } from "../../encoders/apply.js";
import type { Input } from "../../encoders/encoder.js";
import { statisticOf } from "../../encoders/fit.js";
import { placesOf } from "../../encoders/levels.js";
import { extentOf, widened } from "../../encoders/outliers.js";
import { inputsOf, widthOf } from "../../encoders/preparation.js";
import { isAmount } from "../../encoders/values.js";
import { range } from "../../linalg/arrays.js";
import { scattered } from "../../linalg/order.js";
import { roundBetween, rounded } from "../../linalg/rounding.js";
import { decisionFunction } from "../../solver/score.js";
import type { Table } from "../../table/table.js";
import { rowsWithWeight } from "../../tasks/moments.js";
import type { ModelData } from "../model-data.js";
import type { ColumnReference, Reference } from "./reference.js";
import { topScores } from "./tally.js";

const BINS = 10;
const MOST_LEVELS = 20;
/** With this many rows, chance adds under 0.005 to a stability index. A wide table gets fewer, to bound the work. */
const [MOST_ROWS, FEWEST_ROWS, MOST_CELLS] = [2000, 200, 2 ** 17];
/** More would outweigh the model. In so wide a table no one column matters much, and these speak for the rest. */
const MOST_COLUMNS = 1000;

/** A product costs about this many times less than sorting a cell. */
const CHEAPER = 32;

const sizeFor = (columns: number) => Math.max(FEWEST_ROWS, Math.min(MOST_ROWS, Math.floor(MOST_CELLS / columns)));

/** One from each of `size` equal stretches. */
const sampleOf = (rows: Int32Array, size: number) =>
  rows.length <= size ? rows : range(0, size).map((k) => rows[Math.floor(((k + scattered(k)) * rows.length) / size)]);

/** Bins of about equal share. A value that fills a bin or more has one to itself. */
function histogramOf(sorted: Float64Array) {
  const [edges, shares]: number[][] = [[], []];
  const size = sorted.length / BINS;
  for (let i = 1, start = 0; i <= sorted.length; i++) {
    if (sorted[i] === sorted[i - 1]) continue;
    const isFull = i - start >= size - 0.5 || sorted[i] === sorted[i + Math.ceil(size)];
    if (!isFull && i < sorted.length) continue;
    if (i < sorted.length) edges.push(roundBetween(sorted[i - 1], sorted[i]));
    shares.push(rounded((i - start) / sorted.length));
    start = i;
  }
  return { edges, shares };
}

function ofLevels({ column, levels }: Extract<Input, { kind: "category" }>, table: Table, rows: Int32Array) {
  const places = placesOf(table, column, levels);
  const counts = new Int32Array(levels.length + 1);
  for (let i = 0; i < rows.length; i++) counts[places[rows[i]]]++;
  const missing = levels[0] === "" ? counts[0] : 0;
  const filled = Math.max(1, rows.length - missing);
  const common = range(+(levels[0] === ""), levels.length)
    .sort((a, b) => counts[b] - counts[a] || a - b)
    .slice(0, MOST_LEVELS);
  const rest = common.reduce((others, k) => others - counts[k], rows.length - missing);
  return {
    missing: rounded(missing / rows.length),
    unseen: rounded(counts.filter((count) => count === 1).length / filled),
    levels: Array.from(common, (k) => levels[k]),
    shares: [...Array.from(common, (k) => counts[k]), rest].map((count) => rounded(count / filled)),
  };
}

function ofValues(input: Exclude<Input, { kind: "category" }>, table: Table, sample: Int32Array) {
  const values = statisticOf(table, input);
  const { low, high, missing } = extentOf(values);
  const limits = isAmount(input) ? input.limits : undefined;
  const share = { missing: rounded(missing / values.length) };
  if (missing === values.length) return share;
  const [present, sizes]: number[][] = [[], []];
  for (const row of sample) {
    if (!Number.isNaN(values[row])) present.push(values[row]);
    if (values[row] && input.kind === "number") sizes.push(Math.abs(values[row]));
  }
  const sorted = Float64Array.from(sizes).sort();
  const decile = (k: number) => rounded(sorted[Math.floor((k * sorted.length) / 10)], 2);
  return {
    ...share,
    ...(isAmount(input) && { range: limits ?? widened(low, high) }),
    ...(limits && {
      outliers: rounded(values.filter((value) => value < limits[0] || value > limits[1]).length / values.length),
    }),
    ...(sorted.length >= BINS && { sizes: [decile(1), decile(9)] as [number, number] }),
    ...(present.length > 0 && histogramOf(Float64Array.from(present).sort())),
  };
}

export function referenceOf(data: ModelData, table: Table, weights?: Float64Array): Reference {
  const rows = rowsWithWeight(weights, table.rowCount);
  const all = inputsOf(data.preparation);
  const inputs = Array.from(sampleOf(range(0, all.length), MOST_COLUMNS), (j) => all[j]);
  const sample = sampleOf(rows, sizeFor(inputs.length));
  const columns = inputs.map(
    (input): ColumnReference => ({
      column: input.column,
      ...(input.kind === "category" ? ofLevels(input, table, rows) : ofValues(input, table, sample)),
    }),
  );
  const weightCount = data.classifiers.length * widthOf(data.preparation);
  const scored = sampleOf(rows, "w" in data.classifiers[0] ? sizeFor(weightCount / CHEAPER) : FEWEST_ROWS);
  const x = applyPreparation(data.preparation, table, scored);
  const scores = data.classifiers.map((classifier) => decisionFunction(classifier, x));
  const score = histogramOf(topScores(scores).sort());
  return { rows: sample.length, columns, score: { rows: scored.length, ...score } };
}
