import type { Command } from "commander";
import { InputError } from "../../errors.js";
import { csvCell } from "../../formats/csv-cell.js";
import { decisionCsv, flagsCell, headerLine, probabilityNames } from "../../formats/decision-csv.js";
import { decisionJsonLines } from "../../formats/decision-json.js";
import { readModel } from "../../formats/files.js";
import type { Model } from "../../model/model.js";
import { labelText } from "../../model/model-data.js";
import { predictionsOf } from "../../model/prediction.js";
import { type ScorecardOptions, scorecardOf } from "../../model/scorecard/scorecard.js";
import { withCommas } from "../../wording.js";
import { allowDriftOption, batchesOf, CHECKED, type KeepFlags } from "../batches.js";
import { type EngineFlags, engineOption, inEngine, usesEngine } from "../engine-flags.js";
import { addReadFlags, listFlag, withExamples } from "../flags.js";
import { deliver, notice, save } from "../output.js";
import { scorecardOptions } from "../scorecard-flags.js";

interface Flags extends EngineFlags, KeepFlags, ScorecardOptions {
  readonly scorecard?: boolean;
  readonly out?: string;
  readonly flags?: boolean;
  readonly json?: boolean;
  readonly probabilities?: boolean;
}

async function* csvBlocks(model: Model, path: string, flags: Flags): AsyncGenerator<string> {
  const card = flags.scorecard ? scorecardOf(model, flags) : undefined;
  for await (const batch of batchesOf(model, path, flags)) {
    const { table } = batch;
    const found = flags.flags && model.flags(table);
    const numbers = [
      ...(flags.probabilities ? model.probabilities(table, CHECKED) : []),
      ...(card ? [card.points(table)] : []),
    ];
    const names = [
      ...(flags.probabilities ? probabilityNames(model.data).map(csvCell) : []),
      ...(card ? ["points"] : []),
      ...(found ? ["flags"] : []),
    ];
    const cells = (row: number) =>
      numbers.map((own) => `,${own[row]}`).join("") + (found ? `,${flagsCell(found[row])}` : "");
    yield decisionCsv(model, batch, model.decide(table, CHECKED), names.length > 0 ? { names, cells } : undefined);
  }
}

async function* jsonBlocks(model: Model, path: string, flags: Flags): AsyncGenerator<string> {
  for await (const batch of batchesOf(model, path, flags))
    yield decisionJsonLines(batch, predictionsOf(model.data, batch.table, model.scores(batch.table, CHECKED)));
}

const wantsJson = ({ json, out = "" }: Flags) => json || /\.(jsonl|ndjson)$/i.test(out);

async function predictFile(model: Model, path: string, flags: Flags): Promise<void> {
  const { out = "-" } = flags;
  if (/\.(parquet|xlsx|json|gz)$/i.test(out))
    throw new InputError(
      `the predictions are CSV or JSON Lines, so give ${out} a name that ends in .csv or .jsonl; Parquet needs --engine duckdb`,
    );
  await save(out, (wantsJson(flags) ? jsonBlocks : csvBlocks)(model, path, flags));
}

const predictThere = (model: Model, path: string, flags: Flags) =>
  inEngine(path, flags, async ({ predictInEngine, streamPredictions }, source, signal) => {
    const { keep, allowDrift, probabilities, out = "-" } = flags;
    const options = { keep, allowDrift, probabilities, signal, onNotice: notice };
    if (flags.flags)
      throw new InputError("an engine does not flag rows; leave out --flags, or run monitor", { code: "unsupported" });
    if (wantsJson(flags))
      throw new InputError("an engine writes no JSON Lines; write Parquet, which keeps cells exact too", {
        code: "unsupported",
      });
    if (out !== "-") {
      const rows = await predictInEngine(model, source, { ...options, out });
      return console.error(`Saved ${withCommas(rows)} predictions in ${out}`);
    }
    let first = true;
    await streamPredictions(model, source, options, (names, rows) => {
      const cellText = (cell: unknown, j: number) =>
        csvCell(j === names.length ? labelText(model.data, cell) : String(cell ?? ""));
      const lines = rows.map((row) => `${row.map(cellText).join(",")}\n`);
      if (first)
        lines.unshift(headerLine(model, names, probabilities ? probabilityNames(model.data).map(csvCell) : []));
      first = false;
      return deliver(out, [lines.join("")]);
    });
  });

async function predict(modelPath: string, path: string, flags: Flags): Promise<void> {
  if (flags.scorecard && (usesEngine(path, flags) || wantsJson(flags)))
    throw new InputError("the points of a scorecard are written as CSV, and without an engine", {
      code: "unsupported",
    });
  await (usesEngine(path, flags) ? predictThere : predictFile)(await readModel(modelPath), path, flags);
}

export function define(command: Command): void {
  command
    .description("Score rows with a saved model. Prints CSV, in the order of the input.")
    .argument("<model>", "a file that train or tune wrote")
    .argument("<data>", "the rows to score, with the training file's column names; - for standard input")
    .option("--keep <columns>", "columns to pass through, such as an id", listFlag)
    .option("--flags", "add a column that names each row's cells that are unlike any in training")
    .option("--json", "write JSON Lines, as for a name that ends in .jsonl")
    .addOption(allowDriftOption())
    .option("--probabilities", "add the probability of each class")
    .option("--scorecard", "add each row's points on the model's scorecard")
    .addOption(engineOption())
    .option(
      "-o, --out <name>",
      "a CSV or JSON Lines file to write; with an engine, a new Parquet file (DuckDB) or table (Trino)",
    )
    .action(predict);
  for (const option of scorecardOptions()) command.addOption(option);
  withExamples(addReadFlags(command), "risksvm predict model.json applicants.csv --keep id > scored.csv");
}
