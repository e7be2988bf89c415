import type { Command } from "commander";
import type { Spec } from "../../catalogue/spec.js";
import { readTable } from "../../formats/files.js";
import { solve } from "../../solver/solve.js";
import { dataOf, type MatrixColumns } from "../../tasks/matrix-data.js";
import { jsonFlag } from "../fit-flags.js";
import { addReadFlags, listFlag, numberFlag, type ReadFlags, readOptionsFrom, withExamples } from "../flags.js";
import { save } from "../output.js";

interface Flags extends ReadFlags, MatrixColumns {
  readonly spec: Spec;
  readonly tolerance?: number;
  readonly timeLimit?: number;
  readonly out?: string;
}

/** JSON has no typed arrays, and writes an infinite number as null. */
const plain = (_: string, value: unknown) => (ArrayBuffer.isView(value) ? Array.from(value as Float64Array) : value);

async function run(path: string, flags: Flags): Promise<void> {
  const { spec, tolerance, timeLimit, out = "-" } = flags;
  const { data, columns } = dataOf(await readTable(path, readOptionsFrom(flags)), flags);
  const result = solve(data, spec, { tolerance, timeLimit });
  await save(out, [`${JSON.stringify({ ...result, ...columns }, plain)}\n`]);
}

export function define(command: Command): void {
  command
    .description("Solve a spec on a table of numbers, exactly as given, and print the whole result as JSON.")
    .argument("<data>", "any file that train reads, with numbers only; - for standard input")
    .requiredOption("--spec <json|file>", "the problem", jsonFlag)
    .option("--label <column>", "y: 1 or -1, or what the spec's loss takes (default: the last column)")
    .option("--weights <column>", "a column of row weights")
    .option("--offset <column>", "a column to add to the scores")
    .option("--ignore <columns>", "columns to leave out", listFlag)
    .option("--tolerance <gap>", "the relative gap to prove (default: 1e-6)", numberFlag)
    .option("--time-limit <seconds>", "then print the best point so far, as stopped", numberFlag)
    .option("-o, --out <file>", "where to write it (default: standard output)")
    .action(run);
  withExamples(addReadFlags(command), "risksvm solve rows.csv --spec spec.json > result.json");
}
