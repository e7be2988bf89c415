import type { Command } from "commander";
import { report } from "../../report/index.js";
import { addEvaluateFlags, type EvaluateFlags, evaluateInputs } from "../evaluate-flags.js";
import { withExamples } from "../flags.js";
import { save } from "../output.js";

async function run(modelPath: string, path: string, flags: EvaluateFlags & { out: string }): Promise<void> {
  await save(flags.out, [await report(...(await evaluateInputs(modelPath, path, flags)))]);
}

export function define(command: Command): void {
  command
    .description("Draw a saved model's results on labelled rows, as one HTML file that needs no network.")
    .option("-o, --out <file>", "where to save the page; - for standard output", "report.html")
    .action(run);
  withExamples(
    addEvaluateFlags(command),
    "risksvm report model.json held-out.csv --out report.html",
    "risksvm report model.json held-out.csv --by region --cost-missed 5",
  );
}
