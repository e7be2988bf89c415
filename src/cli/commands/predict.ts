import type { Command } from "commander";
import { InputError } from "../../errors.js";
import { csvCell } from "../../formats/csv-cell.js";
import { readBatches, readModel } from "../../formats/files.js";
import type { Model } from "../../learn/model.js";
import { columnOf, textAt } from "../../learn/table/table.js";
import { type EngineFlags, engineOption, inEngine, usesEngine } from "../engine-flags.js";
import { addReadFlags, listFlag, readOptionsFrom, withExamples } from "../flags.js";
import { deliver, notice, save } from "../output.js";

interface Flags extends EngineFlags {
  readonly keep?: string[];
  readonly out?: string;
}

const headerOf = (model: Model, kept: readonly string[]) =>
  `${[...kept.map(csvCell), "prediction", "score", ...(model.data.calibration ? ["probability"] : [])].join(",")}\n`;

async function* csvBlocks(model: Model, path: string, flags: Flags): AsyncGenerator<string> {
  const { keep = [] } = flags;
  const labels = model.classes.map((label) => csvCell(String(label)));
  let first = true;
  for await (const table of readBatches(path, { ...readOptionsFrom(flags), verbatim: keep })) {
    const kept = keep.map((name) => columnOf(table, name));
    const { classes, score, probability } = model.decide(table, { onNotice: notice });
    let text = first
      ? headerOf(
          model,
          kept.map(({ name }) => name),
        )
      : "";
    first = false;
    for (let row = 0; row < table.rowCount; row++) {
      for (const column of kept) text += `${csvCell(column.verbatim?.[row] ?? textAt(column, row))},`;
      text += `${labels[classes[row]]},${score[row]}${probability ? `,${probability[row]}` : ""}\n`;
    }
    yield text;
  }
}

async function predictFile(model: Model, path: string, flags: Flags): Promise<void> {
  const { out = "-" } = flags;
  if (/\.(parquet|xlsx|jsonl?|gz)$/i.test(out))
    throw new InputError(
      `the predictions are CSV, so give ${out} a name that ends in .csv; Parquet needs --engine duckdb`,
    );
  await save(out, csvBlocks(model, path, flags));
}

const predictThere = (model: Model, path: string, flags: Flags) =>
  inEngine(path, flags, async ({ predictInEngine, streamPredictions }, source, signal) => {
    const { keep, out = "-" } = flags;
    if (out !== "-") {
      const rows = await predictInEngine(model, source, { out, keep, signal });
      return console.error(`Saved ${rows.toLocaleString("en")} predictions in ${out}`);
    }
    let first = true;
    await streamPredictions(model, source, { keep, signal }, (names, rows) => {
      const lines = rows.map((row) => `${row.map((cell) => csvCell(String(cell ?? ""))).join(",")}\n`);
      if (first) lines.unshift(headerOf(model, names));
      first = false;
      return deliver(out, [lines.join("")]);
    });
  });

async function predict(modelPath: string, path: string, flags: Flags): Promise<void> {
  await (usesEngine(path, flags) ? predictThere : predictFile)(await readModel(modelPath), path, flags);
}

export function define(command: Command): void {
  command
    .description("Score rows with a saved model. Prints CSV, in the order of the input.")
    .argument("<model>", "a file that train or tune wrote")
    .argument("<data>", "the rows to score, with the training file's column names; - for standard input")
    .option("--keep <columns>", "columns to pass through, such as an id", listFlag)
    .addOption(engineOption())
    .option("-o, --out <name>", "a CSV file to write; with an engine, a new Parquet file (DuckDB) or table (Trino)")
    .action(predict);
  withExamples(addReadFlags(command), "risksvm predict model.json applicants.csv --keep id > scored.csv");
}
