// Metrics from sums in the engine.
import type { Amount } from "../../encoders/expression.js";
import { describeValue, InputError } from "../../errors.js";
import { scoredRows } from "../../formats/sql/scoring.js";
import { asText, select } from "../../formats/sql/syntax.js";
import {
  checkEvaluateOptions,
  checkGroupsToMeasure,
  type EvaluateOptions,
  type Evaluation,
} from "../../model/evaluate.js";
import type { Model } from "../../model/model.js";
import type { ModelData } from "../../model/model-data.js";
import { optionError } from "../../tasks/fields.js";
import type { TaskName } from "../../tasks/predictions.js";
import { GROUP, groupsOf, ROWS, total } from "../prepare/profile.js";
import { amountOf, checkWeights, storedValue, weightOf } from "../prepare/reading.js";
import { type EngineSource, type RemoteTable, withTable } from "../remote-table.js";
import { scoringIn } from "../scoring.js";
import { measureAmounts } from "./amounts.js";
import { measureClasses } from "./classes.js";
import { BAD_WEIGHTS, type SumSource } from "./sums.js";

/** Ends a result early if a wrong column makes it huge. */
const MOST_CELLS = 2_000_000;

async function evaluateTable(model: ModelData, table: RemoteTable, options: EvaluateOptions) {
  const { label: name = model.label.column, by } = options;
  const inherited =
    model.training.weights !== undefined && table.has(model.training.weights) ? model.training.weights : undefined;
  const weights = options.weights ?? inherited;
  if (weights !== options.weights)
    options.onNotice?.(`the rows are weighted by ${describeValue(weights)}, as in training`);
  const isAmount = model.task === "regression";
  const weightRead: Amount | undefined = weights === undefined ? undefined : { op: "number", column: weights };
  const labelRead: Amount | undefined = isAmount
    ? { op: "number", column: name, format: model.label.format }
    : undefined;
  const scoring = await scoringIn(table, model, options, [weightRead ?? [], labelRead ?? []].flat());
  const stored = (column = "") => (column === "" ? "''" : storedValue(table, column));
  const scored = scoredRows(model, {
    ...scoring,
    carried: [
      labelRead ? amountOf(table, scoring.adapted(labelRead)) : stored(name),
      stored(by),
      weightOf(table, weightRead && scoring.adapted(weightRead)),
    ],
  });

  const basics = ["count(CASE WHEN k2 > 0 THEN 1 END)", "sum(k2)", "count(*) - count(CASE WHEN k2 >= 0 THEN 1 END)"];
  const scan: SumSource["scan"] = async (key, sums, from) => {
    const list = [isAmount ? "''" : asText("k0"), asText("k1"), key, ...basics, ...sums];
    const all = await table.scan(
      `${scored}\n${select(list, from)} GROUP BY ${isAmount ? "" : "k0, "}k1, 3 LIMIT ${MOST_CELLS}`,
    );
    if (all.length === MOST_CELLS)
      throw new InputError(
        (option) => `there are too many classes and groups to measure together; leave out ${option("by")}`,
        {
          code: "limit",
        },
      );
    checkWeights(table, weights, total(all, BAD_WEIGHTS));
    const cells = all.filter((row) => Number(row[ROWS]) > 0);
    if (cells.length > 0) return cells;
    throw new InputError(`${table.name} has no rows of positive weight to judge the model on`, { code: "data" });
  };
  const sums = { table, model, options, label: name, scan };
  const { cells, measure } = await (isAmount ? measureAmounts : measureClasses)(sums);
  const overall = { classes: model.label.classes, ...measure() };
  if (by === undefined) return overall;
  const { levels, codeOf } = groupsOf(table, by, cells);
  checkGroupsToMeasure(by, levels.length);
  const groups = levels.map((group, g) => ({ group, ...measure((row) => codeOf.get(String(row[GROUP])) === g) }));
  return { ...overall, groups };
}

/** `evaluate`, for a table that stays in DuckDB or Trino. */
export async function evaluateInEngine<T extends TaskName = "classification">(
  model: Model,
  source: EngineSource,
  { signal, ...options }: EvaluateOptions & { readonly signal?: AbortSignal } = {},
): Promise<Evaluation<T>> {
  checkEvaluateOptions(model, options);
  if (options.period) throw optionError("period", "cannot run in an engine; give the periods a column", "unsupported");
  const watch = { signal, onNotice: options.onNotice };
  return (await withTable(source, watch, (table) => evaluateTable(model.data, table, options))) as Evaluation<T>;
}
