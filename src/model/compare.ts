// Two models on the same rows: is the difference more than chance, and which decisions change?

import { InputError } from "../errors.js";
import { sum } from "../linalg/arrays.js";
import { scattered } from "../linalg/order.js";
import { type TableLike, toTable } from "../table/from-values.js";
import { groupBy } from "../table/group-by.js";
import { listed } from "../table/names.js";
import { type Label, labelKey } from "../tasks/labels.js";
import type { Interval } from "../tasks/metrics/gains.js";
import { type Outcomes, outcomesOfRows } from "../tasks/metrics/measure.js";
import { namesIn } from "../tasks/metrics/wording.js";
import { rowsWithWeight } from "../tasks/moments.js";
import { decisionsOf } from "../tasks/predictions.js";
import { TASKS } from "../tasks/task-of.js";
import { exposureOf } from "../tasks/weights.js";
import { checkModel } from "./check-model.js";
import { checkEvaluateOptions, type EvaluateOptions, outcomesOf } from "./evaluate.js";
import type { Model } from "./model.js";

export interface Comparison {
  readonly rows: number;
  /** For each metric that both have. The interval is of 95%, for `model` less `other`. */
  readonly metrics: readonly {
    readonly metric: string;
    readonly model: number;
    readonly other: number;
    readonly difference: number;
    readonly interval: Interval;
  }[];
  /** The rows, counted from 0, that `other` calls `from` and `model` calls `to`. `right` of them are truly `to`. */
  readonly flips?: readonly { readonly from: Label; readonly to: Label; readonly rows: number[]; right?: number }[];
}

/** The jackknife leaves out this many groups of rows in turn. */
const GROUPS = 40;

/** The 97.5% point of Student's t, by the Cornish–Fisher expansion. */
const studentQuantile = (freedom: number) => 1.96 + 2.372 / freedom + 2.823 / freedom ** 2 + 2.556 / freedom ** 3;

/** Two metrics that are closer than this share of their size differ only by the rounding of their sums. */
const ROUNDING = 1e-12;

const differenceOf = (a: number, b: number) => (Math.abs(a - b) < ROUNDING * Math.abs(a) ? 0 : a - b);

function checkComparable({ data: a }: Model, { data: b }: Model): void {
  const [own, others] = [a, b].map(({ label }) => label.classes.map(labelKey).join("\n"));
  if (a.task === b.task && own === others && String(a.label.quantiles) === String(b.label.quantiles)) return;
  const answer = ({ task, label }: typeof a) =>
    `${task} of ${listed(label.quantiles ?? (label.classes.length > 0 ? label.classes : [label.column]))}`;
  throw new InputError(
    `the models answer different questions, ${answer(a)} and ${answer(b)}; train both on one label, with one positive class`,
    { code: "unsupported" },
  );
}

function flipsOf(models: readonly Model[], outcomes: readonly Outcomes[], kept: Int32Array): Comparison["flips"] {
  const [{ classes }, { truth }] = [models[0], outcomes[0]];
  const [to, from] = models.map(({ data }, k) => decisionsOf(data, outcomes[k].scores).classes);
  const flips = groupBy(
    kept.filter((row) => from[row] !== to[row]),
    (row) => from[row] * classes.length + to[row],
  );
  return [...flips.values()]
    .sort((a, b) => b.length - a.length)
    .map((rows) => ({
      from: classes[from[rows[0]]],
      to: classes[to[rows[0]]],
      rows,
      ...(!Number.isNaN(truth[0]) && { right: rows.filter((row) => truth[row] === to[row]).length }),
    }));
}

/** `model` against `other`, both judged by the label, weights and costs of `model` unless the options give them. */
export function compare(
  model: Model,
  other: Model,
  rows: TableLike,
  options: Omit<EvaluateOptions, "by" | "period" | "top"> = {},
): Comparison {
  checkEvaluateOptions(model, options);
  checkModel(other);
  checkComparable(model, other);
  const [table, models] = [toTable(rows), [model, other]];
  const own = outcomesOf(model, table, options);
  const outcomes = [
    own,
    { ...own, scores: other.scores(table, options), exposure: exposureOf(other.data.label, table) },
  ];
  const costs = options.costs ?? model.data.decision?.costs;
  const measure = (some: Int32Array) =>
    models.map(({ data }, k) => TASKS[data.task].measure(outcomesOfRows(outcomes[k], some), data, costs));
  const kept = rowsWithWeight(own.weights, table.rowCount);
  const [first, second] = measure(kept);
  const count = Math.min(GROUPS, kept.length);
  const groupOf = (k: number) => (count < GROUPS ? k : Math.floor(GROUPS * scattered(k)));
  const parts = Array.from({ length: count }, (_, group) => measure(kept.filter((_, k) => groupOf(k) !== group)));

  const metrics = namesIn(first)
    .filter((metric) => metric in second && metric !== "rate")
    .map((metric) => {
      const differences = parts.map(([a, b]) => differenceOf(Number(a[metric]), Number(b[metric])));
      const mean = sum(differences) / count;
      const reach =
        studentQuantile(count - 1) * Math.sqrt((1 - 1 / count) * sum(differences.map((one) => (one - mean) ** 2)));
      const [a, b] = [Number(first[metric]), Number(second[metric])];
      const difference = differenceOf(a, b);
      return { metric, model: a, other: b, difference, interval: [difference - reach, difference + reach] as const };
    });
  return { rows: kept.length, metrics, ...(model.classes.length > 0 && { flips: flipsOf(models, outcomes, kept) }) };
}
