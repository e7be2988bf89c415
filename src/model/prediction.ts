// What a model says of each row, as plain objects that survive JSON.
import type { Table } from "../table/table.js";
import type { Label } from "../tasks/labels.js";
import { classProbabilities, decisionsOf } from "../tasks/predictions.js";
import { type Flag, flagsOf } from "./drift/cells.js";
import type { ModelData } from "./model-data.js";

export interface Prediction<L extends Label = Label> {
  readonly label: L;
  readonly score: number;
  /** By class, if the model is calibrated. */
  readonly probabilities?: Readonly<Record<`${L}`, number>>;
  /** The cells that are unlike any in training. */
  readonly flags: readonly Flag[];
}

export function predictionsOf(data: ModelData, table: Table, scores: readonly Float64Array[]): Prediction[] {
  const { calibration, label } = data;
  const { classes, score } = decisionsOf(data, scores);
  const byClass = calibration && classProbabilities(scores, calibration);
  return flagsOf(data, table).map((flags, row) => ({
    label: label.classes[classes[row]],
    score: score[row],
    ...(byClass && { probabilities: Object.fromEntries(byClass.map((all, k) => [label.classes[k], all[row]])) }),
    flags,
  }));
}
