import { checkEvaluateOptions, evaluationOf, outcomesOf } from "../model/evaluate.js";
import type { Model } from "../model/model.js";
import { type TableLike, toTable } from "../table/from-values.js";
import { findColumn } from "../table/table.js";
import type { TaskName } from "../tasks/predictions.js";
import { MOST_SERIES } from "./charts/look.js";
import type { ReportOptions } from "./options.js";
import { page } from "./page.js";
import { provenanceOf } from "./provenance.js";
import { making } from "./sections/making.js";
import { summary } from "./sections/summary.js";
import { commonest, type Presentation, type Subject } from "./subject.js";
import { classification } from "./tasks/classification.js";
import { shortened } from "./words.js";

const PRESENTATIONS = { classification } as Record<TaskName, Presentation>;

export async function modelPage(model: Model, rows: TableLike, given: ReportOptions): Promise<string> {
  const { training: trainingRows, ...options } = given;
  checkEvaluateOptions(model, options);
  const { task, label, training, classifiers, decision } = model.data;
  const table = toTable(rows);
  const guarded = training.guards?.worstGroup;
  const by = options.by ?? (typeof guarded === "string" ? findColumn(table, guarded)?.name : undefined);
  const outcomes = outcomesOf(model, table, options);
  const subject: Subject = {
    model,
    table,
    outcomes,
    by,
    evaluation: evaluationOf(model, table, outcomes, { ...options, by }),
    provenance: provenanceOf(model, table, outcomes, trainingRows && toTable(trainingRows)),
    shown: commonest(training.classRows.slice(0, classifiers.length), MOST_SERIES),
    costs: options.costs ?? decision?.costs,
  };

  const presentation = PRESENTATIONS[task];
  const sections = [...presentation.sections, making];
  return page(
    `Model report: ${shortened(label.column, 80)}`,
    summary(subject, presentation),
    await Promise.all(sections.map((section) => section(subject, presentation))),
  );
}
