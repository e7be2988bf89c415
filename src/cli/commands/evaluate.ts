import type { Command } from "commander";
import { readModel } from "../../formats/files.js";
import { evaluate } from "../../model/evaluate.js";
import { type EngineFlags, engineOption, inEngine, usesEngine } from "../engine-flags.js";
import { addEvaluateFlags, type EvaluateFlags, evaluateInputs, evaluateOptionsFrom } from "../evaluate-flags.js";
import { withExamples } from "../flags.js";
import { metricsText, partsText } from "../metrics-text.js";
import { printJson, printLine } from "../output.js";

async function run(
  modelPath: string,
  path: string,
  flags: EvaluateFlags & EngineFlags & { json?: boolean },
): Promise<void> {
  const evaluation = !usesEngine(path, flags)
    ? evaluate(...(await evaluateInputs(modelPath, path, flags)))
    : await inEngine(path, flags, async ({ evaluateInEngine }, source, signal) =>
        evaluateInEngine(await readModel(modelPath), source, { ...evaluateOptionsFrom(flags), signal }),
      );
  if (flags.json) return printJson(evaluation);
  await printLine(metricsText(evaluation, evaluation.classes));
  const groups = evaluation.groups?.map((metrics) => [metrics.group || "(empty)", metrics] as const);
  if (groups) await printLine(`\n${partsText(String(flags.by), groups)}`);
}

export function define(command: Command): void {
  command
    .description("Measure a saved model on labelled rows.")
    .option("--json", "print the metrics as one JSON object")
    .addOption(engineOption())
    .action(run);
  withExamples(addEvaluateFlags(command), "risksvm evaluate model.json held-out.csv --by region");
}
