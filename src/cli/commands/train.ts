import type { Command } from "commander";
import { readTable, writeModel } from "../../formats/files.js";
import { accountOf, certificateOf } from "../../learn/account.js";
import { fit } from "../../learn/fit.js";
import { addFitFlags, type FitFlags, fitOptionsFrom } from "../fit-flags.js";
import { readOptionsFrom, withExamples } from "../flags.js";
import { printJson } from "../output.js";
import { showGap, withProgress } from "../progress.js";

interface Flags extends FitFlags {
  readonly out: string;
  readonly json?: boolean;
}

async function train(path: string, flags: Flags): Promise<void> {
  const start = performance.now();
  const table = await readTable(path, readOptionsFrom(flags));
  const model = await withProgress((bar) =>
    fit(table, { ...fitOptionsFrom(flags), onProgress: showGap(bar, flags.tolerance) }),
  );
  await writeModel(flags.out, model);
  const seconds = (performance.now() - start) / 1000;

  const account = [...accountOf(model.data), ["Saved", `${flags.out}, after ${seconds.toFixed(2)} s`]];
  const text = account.map(([heading, line]) => heading.padEnd(12) + line).join("\n");
  if (!flags.json) return console.log(text);
  console.error(text);
  printJson({ ...certificateOf(model.data), seconds, out: flags.out, label: model.data.label, ...model.data.training });
}

export function define(command: Command): void {
  command
    .description("Fit one model to a table, and save it with its preparation.")
    .argument("<data>", "a CSV, TSV, LIBSVM, JSON Lines, Parquet or xlsx file, gzipped or not; - for standard input")
    .option("-o, --out <file>", "where to save the model", "model.json")
    .option("--json", "print the result as one JSON object")
    .action(train);
  withExamples(
    addFitFlags(command),
    "risksvm train loans.csv --label outcome",
    "risksvm train loans.csv --preset nu-svm --norm cvar:0.8 --class-weights balanced",
    `risksvm train mail.libsvm.gz --spec '{"risk":{"type":"logistic","t":1}}' --out spam.json`,
  );
}
