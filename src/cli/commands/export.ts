import { type Command, Option } from "commander";
import { InputError } from "../../errors.js";
import { EXPORT_FORMATS, type ExportFormat, type ExportOptions, exportModel } from "../../formats/export/index.js";
import { OPTIONAL_PARTS } from "../../formats/export/parts.js";
import { readModel } from "../../formats/files.js";
import { DIALECTS } from "../../formats/sql/dialects/index.js";
import { listFlag, withExamples } from "../flags.js";
import { save } from "../output.js";

interface Flags extends ExportOptions {
  readonly format: ExportFormat;
  readonly out?: string;
}

async function run(modelPath: string, { format, out = "-", ...options }: Flags): Promise<void> {
  if (out === "-" && format === "onnx" && process.stdout.isTTY)
    throw new InputError("ONNX is binary; name a file with --out");
  await save(out, [await exportModel(await readModel(modelPath), format, options)]);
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
    .action(run);
  withExamples(
    command,
    "risksvm export model.json --format sql --table applicants --keep id --out score.sql",
    "risksvm export model.json --format js --out model.mjs",
  );
}
