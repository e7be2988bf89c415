// Anomalies, by the one-class SVM (Schölkopf et al., 2001): every row is +1 and there is no intercept. The function that
// it finds is high where rows are usual, so the model keeps its negative. A label is never learned from, and only judges.
import { gather, scaled, sum } from "../linalg/arrays.js";
import { categoriesOf } from "../table/cells.js";
import { cellError, columnOf, type Table } from "../table/table.js";
import { cutFor, ruleFrom } from "./decision/threshold.js";
import { type Label, labelKey } from "./labels.js";
import type { AlarmMetrics } from "./metrics/by-task.js";
import { measure, oneAgainstRest } from "./metrics/measure.js";
import { auc, averagePrecision, rank } from "./metrics/ranking.js";
import { presetOf } from "./options.js";
import type { Task } from "./task.js";

const CLASSES = ["normal", "anomaly"];
export const DEFAULT_ALARM_SHARE = 0.05;
/**
 * Each support row holds the function up around itself by 1/(ν·m). If that is much, an odd training row passes for a
 * usual one, so the preset `outliers` fits with a ν that spreads the weight over this many rows, or over half of all.
 */
const FEWEST_SUPPORT_ROWS = 500;
const NORMAL = /^(normal|ok|0|false|no|n)$/i;

/** The value of a label that marks a normal row: one that says so, or else the commonest. All others mark anomalies. */
function normalOf(table: Table, name: string, positive?: Label): string {
  const { levels, codes } = categoriesOf(table, name);
  const counts = levels.map(() => 0);
  for (const code of codes) counts[code]++;
  const others = [...levels.keys()].filter((k) => labelKey(levels[k]) !== labelKey(positive ?? "anomaly"));
  const commonest = others.sort((a, b) => counts[b] - counts[a]).map((k) => levels[k]);
  return commonest.find((level) => NORMAL.test(level)) ?? commonest[0] ?? CLASSES[0];
}

export const anomaly: Task = {
  readLabel(table, column, _weights, { positive }) {
    if (!column) return { column: "", classes: CLASSES };
    return { column: column.name, classes: CLASSES, normal: normalOf(table, column.name, positive) };
  },
  truthOf(table, { column, normal }) {
    if (column === "") return new Float64Array(table.rowCount).fill(Number.NaN);
    const { levels, codes } = categoriesOf(table, column);
    if (levels[0] === "")
      throw cellError(
        table,
        columnOf(table, column),
        codes.indexOf(0),
        "the label is empty; fill it in or drop the row",
      );
    const key = labelKey(normal ?? normalOf(table, column));
    const isAnomaly = levels.map((level) => +(labelKey(level) !== key));
    return codes.map((code) => isAnomaly[code]);
  },

  problems: () => ["the fit"],
  dataFor: ({ truth, weights }, x, _k, rows) => ({
    x,
    y: new Float64Array((rows ?? truth).length).fill(1),
    weights: weights && rows ? gather(weights, rows) : weights,
  }),
  // biome-ignore lint/correctness/useYield: nothing here takes time
  *parameters({ options, truth }) {
    if (options.spec) return {};
    const { nu = DEFAULT_ALARM_SHARE } = options;
    const least = presetOf(options) === "outliers" ? Math.min(0.5, FEWEST_SUPPORT_ROWS / truth.length) : 0;
    return { nu: Math.max(nu, least) };
  },
  outputsOf: (result) => [
    "w" in result
      ? { ...result, w: scaled(result.w, -1) }
      : { ...result, coefficients: scaled(result.coefficients, -1) },
  ],

  headOf: ({ labelling }) => ({ task: "anomaly", label: labelling }),
  strata: ({ truth }) => ({ classes: [], truth: new Int32Array(truth.length) }),

  measure(outcomes, _head, costs): AlarmMetrics {
    const { scores, truth, weights = new Float64Array(truth.length).fill(1) } = outcomes;
    const alarmRate = sum(weights.filter((_, i) => scores[0][i] >= 0)) / sum(weights);
    if (!Number.isNaN(truth[0])) return { ...measure(outcomes, { costs }), alarmRate };
    return { rows: weights.filter((weight) => weight > 0).length, alarmRate };
  },
  criteria: ({ labelling }) => (labelling.column === "" ? [] : ["auc", "averagePrecision"]),
  judge: (_set, criterion, outcomes) =>
    (criterion === "auc" ? auc : averagePrecision)(rank(oneAgainstRest(outcomes)[0])),

  // The training rows hold the function up around themselves, so a threshold from their scores flags too many new rows.
  calibration: {
    isWanted: () => true,
    rescales: true,
    ruleOf: ({ options: { budget, nu = DEFAULT_ALARM_SHARE }, truth }) =>
      budget === undefined ? { budget: nu } : ruleFrom({ budget }, 2, truth.length),
    decide: (_set, held, rule) => ({ shifts: [cutFor(rule, held)] }),
  },
};
