import type { Command } from "commander";
import { evaluate } from "../../learn/metrics/evaluate.js";
import { addEvaluateFlags, type EvaluateFlags, evaluateInputs } from "../evaluate-flags.js";
import { withExamples } from "../flags.js";
import { metricsText, partsText } from "../metrics-text.js";
import { printJson } from "../output.js";

async function run(modelPath: string, path: string, flags: EvaluateFlags & { json?: boolean }): Promise<void> {
  const evaluation = evaluate(...(await evaluateInputs(modelPath, path, flags)));
  if (flags.json) return printJson(evaluation);
  console.log(metricsText(evaluation, evaluation.classes));
  const groups = evaluation.groups?.map((metrics) => [metrics.group || "(empty)", metrics] as const);
  if (groups) console.log(`\n${partsText(String(flags.by), groups)}`);
}

export function define(command: Command): void {
  command
    .description("Measure a saved model on labelled rows.")
    .option("--json", "print the metrics as one JSON object")
    .action(run);
  withExamples(addEvaluateFlags(command), "risksvm evaluate model.json held-out.csv --by region");
}
