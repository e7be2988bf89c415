import { solveInSteps } from "../solver/solve.js";
import { assemble, type Solved } from "./assemble.js";
import { targetsOf } from "./labels.js";
import type { Model } from "./model.js";
import type { FitOptions } from "./options.js";
import { pacer } from "./pool/pace.js";
import { applyPreparation } from "./preparation/apply.js";
import { specFor } from "./spec-for.js";
import type { TableLike } from "./table/from-values.js";
import { dataFor, defineTask, fitPreparation, type Task } from "./task.js";

/** Fits on all rows, and also gives what the model leaves out: the prepared rows and the solver's full results. */
export async function fitTask(task: Task) {
  const { tolerance, timeLimit, signal, onProgress, onNotice } = task.options;
  const preparation = fitPreparation(task);
  const x = applyPreparation(preparation, task.table);
  const solved: Solved[] = [];
  for (const target of targetsOf(task.labelling)) {
    const data = dataFor(task, x, target);
    const spec = specFor(task, preparation, data);
    const result = await pacer(signal)(solveInSteps(data, spec, { tolerance, timeLimit, onProgress }));
    for (const notice of result.notices) onNotice?.(notice);
    solved.push({ spec, result });
  }
  return { model: assemble(task, preparation, solved), x, solved };
}

/** Trains a classifier on rows as users have them: named columns, text labels, categories and missing cells. */
export async function fit(table: TableLike, options: FitOptions = {}): Promise<Model> {
  return (await fitTask(defineTask(table, options))).model;
}
