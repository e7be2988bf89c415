import { checkEvaluateOptions, type EvaluateOptions, evaluationOf, outcomesOf } from "../model/evaluate.js";
import type { Model } from "../model/model.js";
import { type TableLike, toTable } from "../table/from-values.js";
import { findColumn } from "../table/table.js";
import { MOST_SERIES } from "./charts/look.js";
import { callout, page } from "./page.js";
import { coefficients } from "./sections/coefficients.js";
import { decisions } from "./sections/decisions.js";
import { groups } from "./sections/groups.js";
import { ranking } from "./sections/ranking.js";
import { risk } from "./sections/risk.js";
import { summary } from "./sections/summary.js";
import { tuning } from "./sections/tuning.js";
import { commonest, type Subject } from "./subject.js";
import { shortened } from "./words.js";

export async function modelPage(model: Model, rows: TableLike, options: EvaluateOptions): Promise<string> {
  checkEvaluateOptions(model, options);
  const { label, training, classifiers, decision } = model.data;
  const table = toTable(rows);
  const guarded = training.guards?.worstGroup;
  const by = options.by ?? (typeof guarded === "string" ? findColumn(table, guarded)?.name : undefined);
  const outcomes = outcomesOf(model, table, options);
  const evaluation = evaluationOf(model, table, outcomes, { ...options, by });
  const shown = commonest(training.classRows.slice(0, classifiers.length), MOST_SERIES);
  const subject: Subject = { model, table, outcomes, evaluation, by, shown, costs: options.costs ?? decision?.costs };

  const omission =
    shown.length < classifiers.length &&
    callout(`Charts of single classes show the ${shown.length} most common of the ${classifiers.length}.`);
  const sections = [ranking, decisions, risk, coefficients, tuning, groups].map((section) => section(subject));
  return page(
    `Model report: ${shortened(label.column, 80)}`,
    [summary(subject), omission],
    await Promise.all(sections),
  );
}
