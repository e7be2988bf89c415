// The contract of a task. Labels end here: below, the solver sees only rows, targets and a spec, and above, selection
// and the command ask the task and never count classes.
import type { Spec } from "../catalogue/spec.js";
import type { Rows } from "../linalg/rows.js";
import type { Steps } from "../linalg/steps.js";
import type { AnyResult, Data } from "../solver/types.js";
import type { Column, Table } from "../table/table.js";
import type { Decision, DecisionRule } from "./decision/threshold.js";
import type { Labelling } from "./labels.js";
import type { AnyMetrics } from "./metrics/by-task.js";
import type { Criterion } from "./metrics/criteria.js";
import type { Costs, Outcomes, Truth } from "./metrics/measure.js";
import type { FitOptions } from "./options.js";
import type { Head } from "./predictions.js";
import type { PresetParameters } from "./presets.js";
import type { TrainingSet } from "./training-set.js";

export type TaskData = Data & { readonly y: Float64Array; readonly weights?: Float64Array };

/** What folds share out evenly. With no classes, all rows are alike. */
export interface Strata {
  readonly classes: readonly string[];
  readonly truth: ArrayLike<number>;
}

export interface Task {
  /** What the task makes of the label column. Refuses a label that does not suit it. */
  readLabel(
    table: Table,
    column: Column | undefined,
    weights: Float64Array | undefined,
    options: FitOptions,
  ): Labelling;
  /** Each row's true value, in training or later. */
  truthOf(table: Table, labelling: Labelling, weights?: Float64Array): Truth;

  /** A name for each of the problems that make up one model. They are solved independently. */
  problems(set: TrainingSet): string[];
  /** The solver's data for problem k. `x` holds the given rows, or all, prepared. */
  dataFor(set: TrainingSet, x: Rows, k: number, rows?: Int32Array): TaskData;
  /** The preset's parameters for problem k, with those that the options leave open taken from the data. */
  parameters(
    set: TrainingSet,
    data: Data,
    k: number,
    specAt: (parameters: PresetParameters) => Spec,
  ): Steps<PresetParameters>;
  /** The slope of the loss in each row's score under the best constant model, times its weight: one list for each score. */
  nullSlopes?(set: TrainingSet, data: TaskData): Float64Array[];
  /** Any step between the solver's optimum and the function that is kept. */
  afterSolve?(result: AnyResult, spec: Spec, data: Data, set: TrainingSet): AnyResult;

  /** The functions that score rows, if those are not just the result of a problem. */
  outputsOf?(result: AnyResult): AnyResult[];

  /** How the model's scores become predictions, before any calibration. */
  headOf(set: TrainingSet): Head;
  strata(set: TrainingSet): Strata;

  measure(outcomes: Outcomes, head: Head, costs?: Costs): AnyMetrics;
  /** What models can be ranked by, if anything. The first is the default. */
  criteria(set: TrainingSet): readonly Criterion[];
  /** The criterion on `outcomes`, with any calibration learned on `basis`. NaN where the rows do not define it. */
  judge(set: TrainingSet, criterion: Criterion, outcomes: Outcomes, basis?: Outcomes): number;

  /** What is learned after the fit, from the scores of held-out rows. */
  readonly calibration: {
    /** Whether `fit` calibrates. `tune` always does. */
    isWanted(options: FitOptions): boolean;
    /** Whether the scores of each fold's model are first brought to one scale. */
    readonly rescales: boolean;
    /** Checks the options, and gives the rule that they ask for. */
    ruleOf(set: TrainingSet): DecisionRule;
    decide(set: TrainingSet, held: Outcomes, rule: DecisionRule): Decision;
  };
}
