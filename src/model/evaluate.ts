import * as v from "valibot";
import { callable, nested, numberThat, oneOf } from "../catalogue/entry.js";
import { parseFields } from "../catalogue/parse-fields.js";
import { describeValue, InputError } from "../errors.js";
import { categoriesOf } from "../table/cells.js";
import { dateFormatOf, datesOf } from "../table/date-column.js";
import { dateText } from "../table/date-text.js";
import { type TableLike, toTable } from "../table/from-values.js";
import { groupBy } from "../table/group-by.js";
import { nameKey } from "../table/names.js";
import { findColumn, type Table } from "../table/table.js";
import { checkRule } from "../tasks/decision/threshold.js";
import { columnName, optionError } from "../tasks/fields.js";
import type { Label } from "../tasks/labels.js";
import type { MetricsOf } from "../tasks/metrics/by-task.js";
import { type Gains, gainsOf } from "../tasks/metrics/gains.js";
import { type Costs, type Outcomes, oneAgainstRest, outcomesOfRows } from "../tasks/metrics/measure.js";
import { rank } from "../tasks/metrics/ranking.js";
import type { TaskName } from "../tasks/predictions.js";
import { TASKS } from "../tasks/task-of.js";
import { exposureOf, rowWeights } from "../tasks/weights.js";
import { checkModel } from "./check-model.js";
import type { Model, ScoreOptions } from "./model.js";
import type { ModelData } from "./model-data.js";

export interface EvaluateOptions extends ScoreOptions {
  /** The column of true classes; the one that the model was trained on by default. */
  readonly label?: string;
  /** A column of row weights; the training one by default, if the table has it. */
  readonly weights?: string;
  /** Also measures each group of this column. */
  readonly by?: string;
  /** Groups the dates of `by`. */
  readonly period?: (typeof PERIODS)[number];
  /** For the precision among the highest scores: a count of rows, or below 1 a share. */
  readonly top?: number;
  /** The model's own by default, if it has any. */
  readonly costs?: Costs;
}

/** With two classes, it also has the `Gains`. Name the task of a model that is no classifier, as `evaluate<"regression">`. */
export type Evaluation<T extends TaskName = "classification"> = MetricsOf[T] &
  Partial<Gains> & {
    /** The order of the confusion matrix. */
    readonly classes: readonly Label[];
    readonly groups?: readonly (MetricsOf[T] & { readonly group: string })[];
  };

export const PERIODS = ["month", "quarter", "year"] as const;

const MAX_GROUPS = 1000;

const optionsSchema = v.partial(
  v.strictObject({
    label: columnName,
    weights: columnName,
    by: columnName,
    period: oneOf(PERIODS),
    top: numberThat((top) => top > 0 && (top < 1 || Number.isInteger(top)), "a count of rows, or a share below 1"),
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
  const labelling = options.label === undefined ? label : { ...label, column: options.label, normal: undefined };
  const truth = TASKS[model.data.task].truthOf(table, labelling, weights);
  return { scores: model.scores(table, options), truth, weights, exposure: exposureOf(label, table) };
}

export function checkEvaluateOptions(model: Model, options: EvaluateOptions): void {
  checkModel(model);
  parseFields(optionsSchema, options, "options");
  checkRule({ costs: options.costs }, model.classes.length);
  if (options.period && options.by === undefined)
    throw optionError("period", "groups dates; name their column to go by");
  if (options.top && model.classes.length !== 2)
    throw optionError("top", "needs a model of two classes", "unsupported");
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
export function evaluate<T extends TaskName = "classification">(
  model: Model,
  rows: TableLike,
  options: EvaluateOptions = {},
): Evaluation<T> {
  checkEvaluateOptions(model, options);
  const table = toTable(rows);
  return evaluationOf<T>(model, table, outcomesOf(model, table, options), options);
}

/** The month, quarter or year of a day since 1970, as 2024-03, 2024-Q1 or 2024. */
function periodName(day: number, period: EvaluateOptions["period"]): string {
  if (Number.isNaN(day)) return "";
  const [year, month] = dateText(day).split("-");
  return period === "year" ? year : `${year}-${period === "month" ? month : `Q${Math.ceil(Number(month) / 3)}`}`;
}

function groupsIn({ preparation }: ModelData, table: Table, by: string, period: EvaluateOptions["period"]) {
  if (!period) return categoriesOf(table, by);
  const known = preparation.features.find((own) => own.kind === "date" && nameKey(own.column) === nameKey(by));
  const order = known?.kind === "date" ? known.format.order : undefined;
  const days = datesOf(table, by, dateFormatOf(table, by, order)).map(Math.floor);
  const names = new Map([...new Set(days)].map((day) => [day, periodName(day, period)]));
  const levels = [...new Set(names.values())].sort();
  const places = new Map(levels.map((level, k) => [level, k]));
  return { levels, codes: Int32Array.from(days, (day) => Number(places.get(String(names.get(day))))) };
}

export function evaluationOf<T extends TaskName = "classification">(
  model: Model,
  table: Table,
  outcomes: Outcomes,
  options: EvaluateOptions,
): Evaluation<T> {
  const { data } = model;
  const measure = (some: Outcomes) => TASKS[data.task].measure(some, data, options.costs ?? data.decision?.costs);
  const metrics = measure(outcomes);
  const gains = metrics.rate !== undefined && gainsOf(rank(oneAgainstRest(outcomes)[0]), metrics.rows, options.top);
  const overall = { classes: model.classes, ...metrics, ...gains } as Evaluation<T>;
  if (options.by === undefined) return overall;

  const { levels, codes } = groupsIn(data, table, options.by, options.period);
  checkGroupsToMeasure(options.by, levels.length);
  const members = groupBy(codes.keys(), (row) => codes[row]);
  const groups = levels.map((group, k) => ({
    group,
    ...measure(outcomesOfRows(outcomes, Int32Array.from(members.get(k) ?? []))),
  }));
  return { ...overall, groups: groups.filter((group) => group.rows > 0) } as Evaluation<T>;
}
