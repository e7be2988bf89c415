import * as v from "valibot";
import { parseFields } from "../catalogue/compile.js";
import { callable, nested } from "../catalogue/entry.js";
import { describeValue, InputError } from "../errors.js";
import { categoriesOf } from "../table/cells.js";
import { type TableLike, toTable } from "../table/from-values.js";
import { findColumn, type Table } from "../table/table.js";
import { checkRule } from "../tasks/decision/threshold.js";
import { columnName } from "../tasks/fields.js";
import type { Label } from "../tasks/labels.js";
import { type Costs, type Metrics, type Outcomes, outcomesOfRows } from "../tasks/metrics/measure.js";
import { TASKS } from "../tasks/task-of.js";
import { rowWeights } from "../tasks/training-set.js";
import type { Model, ScoreOptions } from "./model.js";

export interface EvaluateOptions extends ScoreOptions {
  /** The column of true classes; the one that the model was trained on by default. */
  readonly label?: string;
  /** A column of row weights; the training one by default, if the table has it. */
  readonly weights?: string;
  /** Also measures each group of this column. */
  readonly by?: string;
  /** The model's own by default, if it has any. */
  readonly costs?: Costs;
}

export interface Evaluation extends Metrics {
  /** The order of the confusion matrix. */
  readonly classes: readonly Label[];
  readonly groups?: readonly (Metrics & { readonly group: string })[];
}

const MAX_GROUPS = 1000;

const optionsSchema = v.partial(
  v.strictObject({
    label: columnName,
    weights: columnName,
    by: columnName,
    costs: nested,
    allowDrift: v.boolean(),
    onNotice: callable(),
  }),
);

/** A model's scores of labelled rows, beside the truth. */
export function outcomesOf(model: Model, table: Table, options: EvaluateOptions = {}): Outcomes {
  const { label, training } = model.data;
  if (table.rowCount === 0) throw new InputError(`${table.source} has no rows to judge the model on`, { code: "data" });
  const inherited = training.weights !== undefined && findColumn(table, training.weights)?.name;
  const column = options.weights ?? inherited;
  const weights = column ? rowWeights(table, column) : undefined;
  if (weights?.every((weight) => weight === 0))
    throw new InputError(`every weight in ${table.source} is 0; give some rows a weight`, {
      code: "data",
      field: "weights",
    });
  if (column && options.weights === undefined)
    options.onNotice?.(`the rows are weighted by ${describeValue(column)}, as in training`);
  const truth = TASKS[model.data.task].truthOf(table, { ...label, column: options.label ?? label.column }, weights);
  return { scores: model.scores(table, options), truth, weights };
}

export function checkEvaluateOptions(model: Model, options: EvaluateOptions): void {
  parseFields(optionsSchema, options, "options");
  checkRule({ costs: options.costs }, model.classes.length);
}

export function checkGroupsToMeasure(column: string | undefined, count: number): void {
  if (count > MAX_GROUPS)
    throw new InputError(
      `column ${describeValue(column)} has ${count} groups, and the limit is ${MAX_GROUPS}; ` +
        "merge the small ones, or put numbers into bands",
      { code: "limit", column },
    );
}

/** How well a model does on labelled rows. Row weights count; class weights never do. */
export function evaluate(model: Model, rows: TableLike, options: EvaluateOptions = {}): Evaluation {
  checkEvaluateOptions(model, options);
  const table = toTable(rows);
  return evaluationOf(model, table, outcomesOf(model, table, options), options);
}

export function evaluationOf(model: Model, table: Table, outcomes: Outcomes, options: EvaluateOptions): Evaluation {
  const { data } = model;
  const measure = (some: Outcomes) => TASKS[data.task].measure(some, data, options.costs ?? data.decision?.costs);
  const overall = { classes: model.classes, ...measure(outcomes) };
  if (options.by === undefined) return overall;

  const { levels, codes } = categoriesOf(table, options.by);
  checkGroupsToMeasure(options.by, levels.length);
  const members = levels.map((): number[] => []);
  for (let row = 0; row < codes.length; row++) members[codes[row]].push(row);
  const groups = levels.map((group, k) => ({
    group,
    ...measure(outcomesOfRows(outcomes, Int32Array.from(members[k]))),
  }));
  return { ...overall, groups: groups.filter((group) => group.rows > 0) };
}
