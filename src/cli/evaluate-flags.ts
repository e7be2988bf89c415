// The arguments and flags of the commands that judge a saved model on labelled rows.
import { type Command, Option } from "commander";
import { readModel, readTable } from "../formats/files.js";
import { type EvaluateOptions, PERIODS } from "../model/evaluate.js";
import { allowDriftOption } from "./batches.js";
import { type CostFlags, costOptions, costsFrom } from "./decision-flags.js";
import { addReadFlags, type ReadFlags, readOptionsFrom } from "./flags.js";
import { notice } from "./output.js";

export interface EvaluateFlags
  extends ReadFlags,
    CostFlags,
    Pick<EvaluateOptions, "label" | "weights" | "by" | "period" | "allowDrift"> {}

export function addEvaluateFlags(command: Command): Command {
  command
    .argument("<model>", "a file that train or tune wrote")
    .argument("<data>", "rows with their true labels; - for standard input")
    .option("--label <column>", "the column of true labels (default: as in training)")
    .option("--weights <column>", "a column of row weights (default: as in training, if it is there)")
    .option("--by <column>", "also measure each group of this column")
    .addOption(new Option("--period <length>", "group the dates of --by").choices(PERIODS));
  for (const option of costOptions()) command.addOption(option);
  return addReadFlags(command.addOption(allowDriftOption()));
}

export function evaluateOptionsFrom(flags: EvaluateFlags): EvaluateOptions {
  const { label, weights, by, period, allowDrift } = flags;
  return { label, weights, by, period, allowDrift, costs: costsFrom(flags), onNotice: notice };
}

/** The model, the rows and the options, as `evaluate` and `report` take them. */
export async function evaluateInputs(modelPath: string, path: string, flags: EvaluateFlags) {
  return [
    await readModel(modelPath),
    await readTable(path, readOptionsFrom(flags)),
    evaluateOptionsFrom(flags),
  ] as const;
}
