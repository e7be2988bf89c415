import type { Command } from "commander";
import { readTable } from "../../formats/files.js";
import { fit } from "../../learn/fit.js";
import { showGap } from "../../learn/progress.js";
import { addFitFlags, type FitFlags, fitOptionsFrom } from "../fit-flags.js";
import { readOptionsFrom, withExamples } from "../flags.js";
import { withProgress } from "../progress.js";
import { type SaveFlags, saveModel } from "../save.js";

interface Flags extends FitFlags, SaveFlags {}

async function train(path: string, flags: Flags): Promise<void> {
  const start = performance.now();
  const table = await readTable(path, readOptionsFrom(flags));
  const model = await withProgress((bar) =>
    fit(table, { ...fitOptionsFrom(flags), onProgress: showGap(bar, flags.tolerance) }),
  );
  await saveModel(model, flags, start);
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
