import type { Command } from "commander";
import { readTable } from "../../formats/files.js";
import { showSteps } from "../../selection/progress.js";
import { validate } from "../../selection/validation/validate.js";
import { addFitFlags, type FitFlags, fitOptionsFrom } from "../fit-flags.js";
import { readOptionsFrom, withExamples } from "../flags.js";
import { metricsText, partsText } from "../metrics-text.js";
import { printJson, printLine } from "../output.js";
import { withProgress } from "../progress.js";

async function run(path: string, flags: FitFlags & { json?: boolean }): Promise<void> {
  const start = performance.now();
  const table = await readTable(path, readOptionsFrom(flags));
  const options = await fitOptionsFrom(flags, start);
  const validation = await withProgress((bar) => validate(table, { ...options, onStep: showSteps(bar) }));
  const seconds = (performance.now() - start) / 1000;
  if (flags.json) return printJson({ ...validation, seconds });

  const { folds, fits, classes, byFold } = validation;
  const positive = classes.length === 2 ? `; ${JSON.stringify(classes[1])} is positive` : "";
  await printLine(
    `${folds === "loo" ? "Leave-one-out" : `${folds} folds`}: ${fits} fits in ${seconds.toFixed(2)} s${positive}\n`,
  );
  await printLine(metricsText(validation, classes));
  if (byFold)
    await printLine(
      `\n${partsText(
        "Fold",
        byFold.map((metrics, k) => [
          metrics.from === undefined ? String(k + 1) : `${metrics.from} to ${metrics.to}`,
          metrics,
        ]),
      )}`,
    );
}

export function define(command: Command): void {
  command
    .description("Cross-validate one model: by stratified folds, or with --folds loo by exact leave-one-out.")
    .argument("<data>", "a file as for train")
    .option("--json", "print the metrics as one JSON object")
    .action(run);
  withExamples(
    addFitFlags(command),
    "risksvm validate loans.csv --label outcome --preset logistic --c 0.1",
    "risksvm validate loans.csv --label outcome --nu 0.5 --norm l1 --folds loo",
  );
}
