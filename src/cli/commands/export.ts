import { type Command, Option } from "commander";
import { InputError } from "../../errors.js";
import { EXPORT_FORMATS, type ExportFormat, type ExportOptions, exportModel } from "../../formats/export/index.js";
import { OPTIONAL_PARTS } from "../../formats/export/parts.js";
import { readModel, readTable } from "../../formats/files.js";
import { DIALECTS } from "../../formats/sql/dialects/index.js";
import { scaled } from "../../linalg/arrays.js";
import { outcomesOf } from "../../model/evaluate.js";
import type { Model } from "../../model/model.js";
import { scorecardOf } from "../../model/scorecard/scorecard.js";
import { auc, rank } from "../../tasks/metrics/ranking.js";
import { figure } from "../../tasks/metrics/wording.js";
import { listFlag, withExamples } from "../flags.js";
import { notice, save } from "../output.js";
import { scorecardOptions } from "../scorecard-flags.js";

interface Flags extends ExportOptions {
  readonly format: ExportFormat;
  readonly out?: string;
  readonly data?: string;
}

/** What the card's bins and whole points cost on labelled rows. */
async function costOfCard(model: Model, options: ExportOptions, path?: string): Promise<string> {
  if (path === undefined)
    return "bins and whole points cost a little AUC; give labelled rows in --data to measure how much";
  const table = await readTable(path);
  const outcomes = outcomesOf(model, table, {});
  const [exact, rounded] = [outcomes.scores[0], scaled(scorecardOf(model, options).points(table), -1)].map((scores) =>
    auc(rank({ scores, y: outcomes.truth, weights: outcomes.weights })),
  );
  return `the card has an AUC of ${figure(rounded)} on ${path}, against the model's ${figure(exact)}, so it costs ${figure(exact - rounded)}`;
}

async function run(modelPath: string, { format, out = "-", data, ...options }: Flags): Promise<void> {
  if (out === "-" && format === "onnx" && process.stdout.isTTY)
    throw new InputError("ONNX is binary; name a file with --out");
  if (data !== undefined && format !== "scorecard") throw new InputError("--data measures a scorecard; leave it out");
  const model = await readModel(modelPath);
  const exported = await exportModel(model, format, options);
  if (format === "scorecard") notice(await costOfCard(model, options, data));
  await save(out, [exported]);
}

export function define(command: Command): void {
  command
    .description("Write a saved model in a form that runs without risksvm.")
    .argument("<model>", "a file that train or tune wrote")
    .addOption(new Option("--format <format>", "what to write").choices(EXPORT_FORMATS).makeOptionMandatory())
    .option("-o, --out <file>", "where to write it (default: standard output)")
    .option("--without <parts>", `parts to leave out: ${OPTIONAL_PARTS.join(", ")}`, listFlag)
    .addOption(new Option("--dialect <engine>", "for sql (default: duckdb)").choices(Object.keys(DIALECTS)))
    .option("--table <name>", "for sql: the table to score (default: data)")
    .option("--keep <columns>", "for sql: columns to pass through, such as an id", listFlag)
    .option("--data <file>", "for scorecard: labelled rows, to measure the AUC that the card costs")
    .action(run);
  for (const option of scorecardOptions()) command.addOption(option);
  withExamples(
    command,
    "risksvm export model.json --format sql --table applicants --keep id --out score.sql",
    "risksvm export model.json --format js --out model.mjs",
  );
}
