// A trained model. This file and all that it imports are in the small `risksvm/predict` entry: keep the solver out.

import { encode, linearScoresOf } from "../encoders/apply.js";
import { rowsOf } from "../encoders/blocks.js";
import { InputError } from "../errors.js";
import type { Rows } from "../linalg/rows.js";
import { drain } from "../linalg/steps.js";
import { type TableLike, toTable } from "../table/from-values.js";
import { placeOf } from "../table/table.js";
import { classOf, probabilitiesOf } from "../tasks/decision/probability.js";
import type { Label } from "../tasks/labels.js";
import { type Coefficients, coefficientsOf } from "./explanation/coefficients.js";
import { type ExplainOptions, explainRows, type RowExplanation } from "./explanation/contributions.js";
import type { Classifier, ModelData } from "./model-data.js";

/** The scores of prepared rows under a kernel. A model without one needs no scorer, and so no WebAssembly. */
export type Scorer = (classifier: Extract<Classifier, { kernel: unknown }>, x: Rows) => Float64Array;

export const hasKernel = ({ classifiers }: ModelData) => classifiers.some((classifier) => "kernel" in classifier);

export interface ScoreOptions {
  /** Hears of categories and indices that were unseen in training. */
  readonly onNotice?: (notice: string) => void;
}

/** What the model says of each row. With more than two classes, score and probability are the predicted class's. */
export interface Decisions {
  /** The predicted class, as its place in `classes`. */
  readonly classes: Int32Array;
  readonly score: Float64Array;
  readonly probability?: Float64Array;
}

const uncalibrated = () =>
  new InputError(
    "this model is not calibrated, so it has scores but no probabilities; train it with tune, or with calibrate",
  );

export class Model {
  constructor(
    /** The contents of the model file. */
    readonly data: ModelData,
    private readonly scorer?: Scorer,
  ) {}

  /** Two classes are [negative, positive]. */
  get classes(): readonly Label[] {
    return this.data.label.classes;
  }

  /** `stopped` if a time limit ended the fit before its proof. */
  get status(): Classifier["status"] {
    return this.data.classifiers.every(({ status }) => status === "optimal") ? "optimal" : "stopped";
  }

  /** The same model with more, or other, fields. */
  with(fields: Partial<ModelData>): Model {
    return new Model({ ...this.data, ...fields }, this.scorer);
  }

  /** The label of each row, spelt as in training. */
  predict(rows: TableLike, options?: ScoreOptions): Label[] {
    return Array.from(this.decide(rows, options).classes, (k) => this.classes[k]);
  }

  /** w·x − b for each row: the higher, the more like the positive class. */
  score(rows: TableLike, options?: ScoreOptions): Float64Array {
    return this.decide(rows, options).score;
  }

  /** The probability of the positive class for each row. */
  probability(rows: TableLike, options?: ScoreOptions): Float64Array {
    const { probability } = this.decide(rows, options);
    if (probability) return probability;
    throw uncalibrated();
  }

  /** The probability of each class: one array for each of `classes`. */
  probabilities(rows: TableLike, options?: ScoreOptions): Float64Array[] {
    const { calibration } = this.data;
    if (!calibration) throw uncalibrated();
    const scores = this.scores(rows, options);
    const result = this.classes.map(() => new Float64Array(scores[0].length));
    const all = new Float64Array(result.length);
    for (let i = 0; i < scores[0].length; i++)
      for (const [k, value] of probabilitiesOf(scores, i, calibration, all).entries()) result[k][i] = value;
    return result;
  }

  /** For each classifier, the coefficients by name and in original units, the most important first. */
  coefficients(): Coefficients[] {
    return coefficientsOf(this.data);
  }

  /** What moved each row's score away from that of the average training row. */
  explain(rows: TableLike, options?: ExplainOptions & ScoreOptions): RowExplanation[] {
    const table = toTable(rows);
    return explainRows(this.data, table, this.decide(table, options), options);
  }

  /** The scores of each classifier: one array for two classes, and else one for each class. */
  scores(rows: TableLike, { onNotice }: ScoreOptions = {}): Float64Array[] {
    const table = toTable(rows);
    if (table.rowCount === 0) return this.data.classifiers.map(() => new Float64Array(0));
    const blocks = encode(this.data.preparation, table, onNotice);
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
    return this.decideFrom(this.scores(rows, options));
  }

  decideFrom(scores: readonly Float64Array[]): Decisions {
    const classes = new Int32Array(scores[0].length).map((_, i) => classOf(scores, i));
    const score = scores.length === 1 ? scores[0] : scores[0].map((_, i) => scores[classes[i]][i]);
    const { calibration } = this.data;
    if (!calibration) return { classes, score };
    const all = new Float64Array(this.classes.length);
    const probability = score.map(
      (_, i) => probabilitiesOf(scores, i, calibration, all)[scores.length > 1 ? classes[i] : 1],
    );
    return { classes, score, probability };
  }

  /** `JSON.stringify(model)` is the model file. */
  toJSON(): ModelData {
    return this.data;
  }
}
