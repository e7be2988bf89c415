// A trained model. This file and all that it imports are in the small `risksvm/predict` entry: keep the solver out.

import { encode, linearScoresOf } from "../encoders/apply.js";
import { rowsOf } from "../encoders/blocks.js";
import { inputsOf } from "../encoders/preparation.js";
import { InputError } from "../errors.js";
import type { Rows } from "../linalg/rows.js";
import { drain } from "../linalg/steps.js";
import { type TableLike, toTable } from "../table/from-values.js";
import { nameKey } from "../table/names.js";
import { placeOf, type Table } from "../table/table.js";
import type { Label } from "../tasks/labels.js";
import { classProbabilities, type Decisions, decisionsOf, predictionAt } from "../tasks/predictions.js";
import { exposureOf } from "../tasks/weights.js";
import { withAbsentKeys } from "./drift/absent-keys.js";
import { BatchCheck } from "./drift/batch.js";
import { type Flag, flagsOf } from "./drift/cells.js";
import { type Coefficients, coefficientsOf } from "./explanation/coefficients.js";
import { type ExplainOptions, explainRows, type RowExplanation } from "./explanation/contributions.js";
import type { Classifier, ModelData } from "./model-data.js";
import { type Prediction, predictionsOf } from "./prediction.js";

/** The scores of prepared rows under a kernel. A model without one needs no scorer, and so no WebAssembly. */
export type Scorer = (classifier: Extract<Classifier, { kernel: unknown }>, x: Rows) => Float64Array;

export const hasKernel = ({ classifiers }: ModelData) => classifiers.some((classifier) => "kernel" in classifier);

export const statusOf = ({ classifiers }: ModelData): Classifier["status"] =>
  classifiers.every(({ status }) => status === "optimal") ? "optimal" : "stopped";

export interface ScoreOptions {
  /** Scores a batch of 20 rows or more even if it looks broken. */
  readonly allowDrift?: boolean;
  /** Hears of the first cells that `flags` would list, and of indices that were unseen in training. */
  readonly onNotice?: (notice: string) => void;
}

export const uncalibrated = ({ task }: ModelData) =>
  new InputError(
    (option) =>
      task !== "classification"
        ? `a model for ${task} has no probabilities; use its predictions and scores`
        : `this model is not calibrated, so it has scores but no probabilities; train it with tune, or with ${option("calibrate")}`,
    { code: "unsupported" },
  );

/** `L` is the type of its predictions. */
export class Model<L extends Label = Label> {
  constructor(
    /** The contents of the model file. */
    readonly data: ModelData,
    private readonly scorer?: Scorer,
  ) {}

  /** Two classes are [negative, positive]. */
  get classes(): readonly L[] {
    return this.data.label.classes as L[];
  }

  /** `stopped` if a time limit ended the fit before its proof. */
  get status(): Classifier["status"] {
    return statusOf(this.data);
  }

  /** The same model with more, or other, fields. */
  with(fields: Partial<ModelData>): Model<L> {
    return new Model({ ...this.data, ...fields }, this.scorer);
  }

  /** The label of each row, spelt as in training, or its amount. */
  predict(rows: TableLike, options?: ScoreOptions): L[] {
    const decisions = this.decide(rows, options);
    return Array.from(decisions.score, (_, row) => predictionAt(this.data.label, decisions, row) as L);
  }

  /** All that the model says of one row, as a plain object. */
  predictOne(row: object, options?: ScoreOptions): Prediction<L> {
    const table = this.tableOf([row]);
    return predictionsOf(this.data, table, this.scores(table, options))[0] as Prediction<L>;
  }

  /** w·x − b for each row: the higher, the more like the positive class. */
  score(rows: TableLike, options?: ScoreOptions): Float64Array {
    return this.decide(rows, options).score;
  }

  /** The probability of the positive class for each row. */
  probability(rows: TableLike, options?: ScoreOptions): Float64Array {
    const { probability } = this.decide(rows, options);
    if (probability) return probability;
    throw uncalibrated(this.data);
  }

  /** The probability of each class: one array for each of `classes`. */
  probabilities(rows: TableLike, options?: ScoreOptions): Float64Array[] {
    const { calibration } = this.data;
    if (!calibration) throw uncalibrated(this.data);
    return classProbabilities(this.scores(rows, options), calibration);
  }

  /** For each classifier, the coefficients by name and in original units, the most important first. */
  coefficients(): Coefficients[] {
    return coefficientsOf(this.data);
  }

  /** What moved each row's score away from that of the average training row. */
  explain(rows: TableLike, options?: ExplainOptions & ScoreOptions): RowExplanation[] {
    const table = this.tableOf(rows);
    return explainRows(this.data, table, this.decide(table, options), options);
  }

  /** For each row, the cells that are unlike any in training. */
  flags(rows: TableLike): Flag[][] {
    return flagsOf(this.data, this.tableOf(rows));
  }

  /** The scores of each classifier: one array for two classes, and else one for each class. */
  scores(rows: TableLike, { allowDrift, onNotice }: ScoreOptions = {}): Float64Array[] {
    const table = this.tableOf(rows);
    if (table.rowCount === 0) return this.data.classifiers.map(() => new Float64Array(0));
    const blocks = encode(this.data.preparation, table);
    const fault = (!allowDrift || onNotice) && new BatchCheck(this.data, onNotice).add(table).fault();
    if (fault && !allowDrift) throw fault;
    let x: Rows | undefined;
    return this.data.classifiers.map((classifier) => {
      if ("kernel" in classifier) {
        x ??= drain(rowsOf(blocks, table.rowCount));
        return (this.scorer as Scorer)(classifier, x);
      }
      const scores = linearScoresOf(blocks, table.rowCount, classifier.w, classifier.b);
      const row = scores.findIndex((score) => !Number.isFinite(score));
      if (row < 0) return scores;
      throw new InputError(`${placeOf(table, row)} has a value too large to score; correct it`, { code: "data", row });
    });
  }

  /** Label, score and probability in one pass. */
  decide(rows: TableLike, options?: ScoreOptions): Decisions {
    const table = this.tableOf(rows);
    return decisionsOf(this.data, this.scores(table, options), exposureOf(this.data.label, table));
  }

  /** `JSON.stringify(model)` is the model file. */
  toJSON(): ModelData {
    return this.data;
  }

  private tableOf(rows: TableLike): Table {
    const isUsed = (path: string) =>
      inputsOf(this.data.preparation).some(({ column }) => nameKey(column).startsWith(nameKey(`${path}.`)));
    return withAbsentKeys(this.data, toTable(rows, isUsed));
  }
}
