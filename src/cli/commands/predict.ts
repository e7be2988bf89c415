import { once } from "node:events";
import type { Command } from "commander";
import { csvCell } from "../../formats/csv-cell.js";
import { readBatches, readModel } from "../../formats/files.js";
import { columnOf, textAt } from "../../learn/table/table.js";
import { addReadFlags, listFlag, type ReadFlags, readOptionsFrom, withExamples } from "../flags.js";
import { notice } from "../output.js";

interface Flags extends ReadFlags {
  readonly keep?: string[];
}

async function predict(modelPath: string, path: string, flags: Flags): Promise<void> {
  const { keep = [] } = flags;
  const model = await readModel(modelPath);
  const labels = model.classes.map((label) => csvCell(String(label)));
  let first = true;
  for await (const table of readBatches(path, { ...readOptionsFrom(flags), verbatim: keep })) {
    const kept = keep.map((name) => columnOf(table, name));
    const { classes, score, probability } = model.decide(table, { onNotice: notice });
    const names = [
      ...kept.map(({ name }) => csvCell(name)),
      "prediction",
      "score",
      ...(probability ? ["probability"] : []),
    ];
    let text = first ? `${names.join(",")}\n` : "";
    first = false;
    for (let row = 0; row < table.rowCount; row++) {
      for (const column of kept) text += `${csvCell(column.verbatim?.[row] ?? textAt(column, row))},`;
      text += `${labels[classes[row]]},${score[row]}${probability ? `,${probability[row]}` : ""}\n`;
    }
    if (!process.stdout.write(text)) await once(process.stdout, "drain");
  }
}

export function define(command: Command): void {
  command
    .description("Score rows with a saved model. Prints CSV, in the order of the input.")
    .argument("<model>", "a file that train or tune wrote")
    .argument("<data>", "the rows to score, with the training file's column names; - for standard input")
    .option("--keep <columns>", "columns to pass through, such as an id", listFlag)
    .action(predict);
  withExamples(addReadFlags(command), "risksvm predict model.json applicants.csv --keep id > scored.csv");
}
