import type { Command } from "commander";
import { readTable } from "../../formats/files.js";
import { fit } from "../../selection/fit.js";
import { showGap } from "../../selection/progress.js";
import { type EngineFlags, engineOption, inEngine, usesEngine } from "../engine-flags.js";
import { addFitFlags, type FitFlags, fitOptionsFrom } from "../fit-flags.js";
import { readOptionsFrom, withExamples } from "../flags.js";
import { withProgress } from "../progress.js";
import { type SaveFlags, saveModel } from "../save.js";

interface Flags extends FitFlags, SaveFlags, EngineFlags {}

async function train(path: string, flags: Flags): Promise<void> {
  const start = performance.now();
  const model = await withProgress(async (bar) => {
    const options = async () => ({
      ...(await fitOptionsFrom(flags, start)),
      onProgress: showGap(bar, flags.tolerance),
    });
    if (!usesEngine(path, flags)) return fit(await readTable(path, readOptionsFrom(flags)), await options());
    return inEngine(path, flags, async ({ fitInEngine }, source, signal) =>
      fitInEngine(source, { ...(await options()), signal }),
    );
  });
  await saveModel(model, flags, start);
}

export function define(command: Command): void {
  command
    .description("Fit one model to a table, and save it with its preparation.")
    .argument("<data>", "a CSV, TSV, LIBSVM, JSON Lines, Parquet or xlsx file, gzipped or not; - for standard input")
    .option("-o, --out <file>", "where to save the model", "model.json")
    .option("--json", "print the result as one JSON object")
    .addOption(engineOption())
    .action(train);
  withExamples(
    addFitFlags(command),
    "risksvm train loans.csv --label outcome",
    "risksvm train loans.csv --preset nu-svm --norm cvar:0.8 --class-weights balanced",
    "risksvm train 'loans/*.parquet' --engine duckdb --label outcome --preset c-svm",
    `risksvm train mail.libsvm.gz --spec '{"risk":{"type":"logistic","t":1}}' --out spam.json`,
  );
}
