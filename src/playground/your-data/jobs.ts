// Reads, trains, reports and scores. This runs in the worker, which keeps nothing but tables that it can read again.

import { decisionCsv } from "../../formats/decision-csv.js";
import { loadModel } from "../../formats/load-model.js";
import { parseTable } from "../../formats/read/parse-table.js";
import { rounded } from "../../linalg/rounding.js";
import { descriptionOf } from "../../model/description.js";
import type { Model, ScoreOptions } from "../../model/model.js";
import { report } from "../../report/index.js";
import { fit } from "../../selection/fit.js";
import { showGap, showSteps } from "../../selection/progress.js";
import { tune } from "../../selection/tuning/tune.js";
import { type Table, textAt } from "../../table/table.js";
import { optionsOf, READING, roleOptions, SCORING, SEARCH, TRAINING, valuesOf } from "./fields.js";
import { type Excerpt, excerptOf, FIRST_ROWS, previewOf } from "./preview.js";
import { controlFor, problemOf } from "./problem.js";
import type { Answer, Job, Order, Setup, Slot, Source, State } from "./state.js";

export interface Trained {
  /** The model file. */
  readonly json: string;
  readonly description: readonly (readonly [heading: string, text: string])[];
}

export interface Predictions {
  readonly csv: string;
  readonly rows: number;
  readonly excerpt: Excerpt;
}

/** What a job may need of the state. */
export interface Request extends Pick<State, Slot | "setup" | "order" | "by"> {
  readonly json?: string;
}

type OnProgress = (text: string, share: number) => void;
type OnNotice = (notice: string) => void;

/** A message to the page for each step of a fast solver would cost more than the step. */
const PROGRESS_INTERVAL = 50;
const MOST_NOTICES = 20;

const tables = new Map<Slot, { key: string; table: Table; notices: string[] }>();

async function tableOf(slot: Slot, { id, file, reading }: Source, onNotice?: OnNotice): Promise<Table> {
  const key = JSON.stringify([id, reading]);
  let known = tables.get(slot);
  if (known?.key !== key) {
    tables.delete(slot);
    const notices: string[] = [];
    const options = {
      ...optionsOf(READING, reading),
      name: file.name,
      emptyRows: slot === "scoring",
      onNotice: (text: string) => notices.push(text),
      spellOption: controlFor,
    };
    known = { key, notices, table: await parseTable(await file.arrayBuffer(), options) };
    tables.set(slot, known);
  }
  for (const notice of known.notices) onNotice?.(notice);
  return known.table;
}

function train(table: Table, setup: Setup, onNotice: OnNotice, onProgress: OnProgress): Promise<Model> {
  let told = 0;
  const bar = {
    update(share: number, text: string) {
      if (performance.now() - told < PROGRESS_INTERVAL) return;
      told = performance.now();
      onProgress(text, share);
    },
  };
  const values = valuesOf(TRAINING, setup.values, previewOf(table, setup));
  // What was inferred is left to the library, which is more wary of a label that nobody chose.
  const { label, positive } = setup.values;
  return (values.preset === SEARCH ? tune : fit)(table, {
    ...optionsOf(TRAINING, { ...values, label, positive }),
    ...roleOptions(setup.roles),
    onNotice,
    onProgress: showGap(bar),
    onStep: showSteps(bar),
  });
}

async function modelFor(order: Order, onNotice: OnNotice, onProgress: OnProgress): Promise<Trained> {
  const model =
    "file" in order
      ? loadModel(await order.file.text())
      : await train(await tableOf("training", order.training), order.setup, onNotice, onProgress);
  return { json: `${JSON.stringify(model)}\n`, description: descriptionOf(model.data) };
}

async function predictionsOf(model: Model, table: Table, options: ScoreOptions): Promise<Predictions> {
  const kept = table.columns.map((column) => ({ name: column.name, cell: (row: number) => textAt(column, row) }));
  const decisions = model.decide(table, options);
  const csv = decisionCsv(model, { table, kept, first: true }, decisions);
  // On the page the predictions come first, where they are in sight.
  const first = { ...decisions, score: decisions.score.subarray(0, FIRST_ROWS) };
  const saved = await parseTable(decisionCsv(model, { table, kept: [], first: true }, first), { header: true });
  const short = (value: number) => (Number.isInteger(value) ? value : rounded(value, 4));
  const columns = [
    ...saved.columns.map((own) => ({ ...own, numbers: own.numbers.map(short), places: 0 })),
    ...table.columns,
  ];
  return { csv, rows: table.rowCount, excerpt: excerptOf({ ...table, columns }) };
}

async function resultOf(job: Job, request: Request, onNotice: OnNotice, onProgress: OnProgress) {
  const { setup, order, heldOut, by, json = "" } = request;
  const read = (slot: Slot) => tableOf(slot, request[slot] as Source, onNotice);
  const scoring = (slot: Slot) => ({
    allowDrift: optionsOf(SCORING, request[slot]?.reading ?? {}).allowDrift,
    onNotice,
  });
  if (job === "preview") {
    // The chart library loads while the user looks at the columns. If that fails, the report will say so.
    import("../../report/model-page.js").catch(() => {});
    return previewOf(await read("training"), setup, onNotice);
  }
  if (job === "model") return modelFor(order as Order, onNotice, onProgress);
  if (job === "predictions") return predictionsOf(loadModel(json), await read("scoring"), scoring("scoring"));
  const training = order && "training" in order ? await tableOf("training", order.training) : undefined;
  const judged = heldOut || !training ? await read("heldOut") : training;
  return report(loadModel(json), judged, { by: by || undefined, training, ...scoring("heldOut") });
}

export async function answer(job: Job, request: Request, onProgress: OnProgress): Promise<Answer<unknown>> {
  const notices = new Set<string>();
  const onNotice = (notice: string) => notices.size < MOST_NOTICES && notices.add(notice);
  try {
    return { value: await resultOf(job, request, onNotice, onProgress), notices: [...notices] };
  } catch (error) {
    return { problem: problemOf(error), notices: [...notices] };
  }
}
