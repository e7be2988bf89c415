import type { Command } from "commander";
import { readModel, readTable } from "../../formats/files.js";
import { type EvaluateOptions, evaluate } from "../../learn/metrics/evaluate.js";
import { type CostFlags, costOptions, costsFrom } from "../decision-flags.js";
import { addReadFlags, type ReadFlags, readOptionsFrom, withExamples } from "../flags.js";
import { metricsText, partsText } from "../metrics-text.js";
import { notice, printJson } from "../output.js";

interface Flags extends ReadFlags, CostFlags, Pick<EvaluateOptions, "label" | "weights" | "by"> {
  readonly json?: boolean;
}

async function run(modelPath: string, path: string, flags: Flags): Promise<void> {
  const { label, weights, by } = flags;
  const model = await readModel(modelPath);
  const table = await readTable(path, readOptionsFrom(flags));
  const evaluation = evaluate(model, table, { label, weights, by, costs: costsFrom(flags), onNotice: notice });
  if (flags.json) return printJson(evaluation);
  console.log(metricsText(evaluation, evaluation.classes));
  const groups = evaluation.groups?.map((metrics) => [metrics.group || "(empty)", metrics] as const);
  if (groups) console.log(`\n${partsText(String(by), groups)}`);
}

export function define(command: Command): void {
  command
    .description("Measure a saved model on labelled rows.")
    .argument("<model>", "a file that train or tune wrote")
    .argument("<data>", "rows with their true classes; - for standard input")
    .option("--label <column>", "the column of true classes (default: as in training)")
    .option("--weights <column>", "a column of row weights (default: as in training, if it is there)")
    .option("--by <column>", "also measure each group of this column")
    .option("--json", "print the metrics as one JSON object")
    .action(run);
  for (const option of costOptions()) command.addOption(option);
  withExamples(addReadFlags(command), "risksvm evaluate model.json held-out.csv --by region");
}
