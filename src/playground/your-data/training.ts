// Reads a file, trains on it and reports. This runs in the worker.
import { parseTable } from "../../formats/read/parse-table.js";
import { certificateOf } from "../../model/account.js";
import { report } from "../../report/index.js";
import { fit } from "../../selection/fit.js";
import { showGap, showSteps } from "../../selection/progress.js";
import { tune } from "../../selection/tuning/tune.js";
import type { Table } from "../../table/table.js";
import type { FitOptions } from "../../tasks/options.js";

export interface Order {
  readonly file: File;
  /** The rows that the report judges the model on, in place of the training ones. */
  readonly heldOut?: File;
  readonly search: boolean;
  readonly options: FitOptions;
  readonly by?: string;
}

export type News = { readonly notice: string } | { readonly share?: number; readonly text: string };

/** A message to the page for each step of a fast solver would cost more than the step. */
const PROGRESS_INTERVAL = 50;

let opened: Table | undefined;

const read = async (file: File, onNotice: (notice: string) => void) =>
  parseTable(await file.arrayBuffer(), { name: file.name, onNotice });

/** Reads the file that the next fits learn from. */
export async function open(file: File) {
  const notices: string[] = [];
  opened = undefined;
  const table = await read(file, (notice) => notices.push(notice));
  opened = table;
  return { rows: table.rowCount, columns: table.columns.map(({ name }) => name), notices };
}

export async function train({ file, heldOut, search, options, by }: Order, tell: (news: News) => void) {
  const onNotice = (notice: string) => tell({ notice });
  let told = 0;
  const bar = {
    update(share: number, text: string) {
      if (performance.now() - told < PROGRESS_INTERVAL) return;
      told = performance.now();
      tell({ share, text });
    },
  };
  // After a cancel the worker is a new one.
  const table = opened ?? (await read(file, onNotice));
  const judged = heldOut ? await read(heldOut, onNotice) : table;
  const model = await (search ? tune : fit)(table, {
    ...options,
    onNotice,
    onProgress: showGap(bar),
    onStep: showSteps(bar),
  });
  tell({ text: "drawing the report" });
  // A report that cannot be made is no reason to lose the model.
  const drawn: { page?: string; problem?: string } = await report(model, judged, { by, onNotice }).then(
    (page) => ({ page }),
    (error: Error) => ({ problem: error.message }),
  );
  return { model: `${JSON.stringify(model)}\n`, ...certificateOf(model.data), ...drawn };
}
