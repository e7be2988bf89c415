import { withAbsentKeys } from "../model/drift/absent-keys.js";
import { checkEvaluateOptions, evaluationOf, outcomesOf } from "../model/evaluate.js";
import type { Model } from "../model/model.js";
import { type TableLike, toTable } from "../table/from-values.js";
import { findColumn } from "../table/table.js";
import { centralOf, type TaskName } from "../tasks/predictions.js";
import { MOST_SERIES } from "./charts/look.js";
import type { ReportOptions } from "./options.js";
import { page } from "./page.js";
import { provenanceOf } from "./provenance.js";
import { making } from "./sections/making.js";
import { summary } from "./sections/summary.js";
import { commonest, type Presentation, type Subject } from "./subject.js";
import { anomaly } from "./tasks/anomaly.js";
import { classification } from "./tasks/classification.js";
import { regression } from "./tasks/regression.js";
import { shortened } from "./words.js";

const PRESENTATIONS: { [T in TaskName]: Presentation<T> } = { classification, regression, anomaly };

export async function modelPage<T extends TaskName>(
  model: Model,
  rows: TableLike,
  given: ReportOptions,
): Promise<string> {
  const { training: trainingRows, ...options } = given;
  checkEvaluateOptions(model, options);
  const { task, label, training, decision } = model.data;
  const table = withAbsentKeys(model.data, toTable(rows));
  const guarded = training.guards?.worstGroup;
  const by = options.by ?? (typeof guarded === "string" ? findColumn(table, guarded)?.name : undefined);
  const outcomes = outcomesOf(model, table, options);
  const subject: Subject<T> = {
    model,
    table,
    outcomes,
    by,
    evaluation: evaluationOf<T>(model, table, outcomes, { ...options, by }),
    provenance: provenanceOf(model, table, outcomes, trainingRows && toTable(trainingRows)),
    shown: label.classes.length > 2 ? commonest(training.classRows, MOST_SERIES) : [centralOf(label)],
    costs: options.costs ?? decision?.costs,
  };

  const presentation = PRESENTATIONS[task as T];
  const sections = [...presentation.sections, making];
  return page(
    `Model report: ${shortened(label.column || "anomalies", 80)}`,
    summary(subject, presentation),
    await Promise.all(sections.map((section) => section(subject, presentation))),
  );
}
