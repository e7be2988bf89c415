// What a model says of each row, as plain objects that survive JSON.
import type { Table } from "../table/table.js";
import type { Label } from "../tasks/labels.js";
import { classProbabilities, decisionsOf, predictionAt } from "../tasks/predictions.js";
import { exposureOf } from "../tasks/weights.js";
import { type Flag, flagsOf } from "./drift/cells.js";
import type { ModelData } from "./model-data.js";

export interface Prediction<L extends Label = Label> {
  /** The class, or the amount. */
  readonly label: L;
  readonly score: number;
  /** By class, if the model is calibrated. */
  readonly probabilities?: Readonly<Record<`${L}`, number>>;
  /** By level, if the model has several. */
  readonly quantiles?: Readonly<Record<number, number>>;
  /** The cells that are unlike any in training. */
  readonly flags: readonly Flag[];
}

export function predictionsOf(data: ModelData, table: Table, scores: readonly Float64Array[]): Prediction[] {
  const { calibration, label } = data;
  const decisions = decisionsOf(data, scores, exposureOf(label, table));
  const { score, quantiles } = decisions;
  const byClass = calibration && classProbabilities(scores, calibration);
  return flagsOf(data, table).map((flags, row) => ({
    label: predictionAt(label, decisions, row),
    score: score[row],
    ...(byClass && { probabilities: Object.fromEntries(byClass.map((all, k) => [label.classes[k], all[row]])) }),
    ...(quantiles && { quantiles: Object.fromEntries(quantiles.map((all, k) => [label.quantiles?.[k], all[row]])) }),
    flags,
  }));
}
