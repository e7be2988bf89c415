import { type Command, Option } from "commander";
import { InputError } from "../../errors.js";
import { readModel } from "../../formats/files.js";
import { modelText } from "../../formats/write.js";
import { compare } from "../../model/compare.js";
import { withThreshold } from "../../model/decided.js";
import { type Evaluation, evaluate } from "../../model/evaluate.js";
import { findColumn } from "../../table/table.js";
import { type DecisionRule, hasRule } from "../../tasks/decision/threshold.js";
import { shareFlag, targetOptions } from "../decision-flags.js";
import { type EngineFlags, engineOption, inEngine, usesEngine } from "../engine-flags.js";
import { addEvaluateFlags, type EvaluateFlags, evaluateInputs, evaluateOptionsFrom } from "../evaluate-flags.js";
import { withExamples } from "../flags.js";
import { comparisonText, liftText, metricsText, partsText } from "../metrics-text.js";
import { printJson, printLine, save } from "../output.js";

interface Flags extends EvaluateFlags, EngineFlags, DecisionRule {
  readonly json?: boolean;
  readonly top?: number;
  readonly lift?: boolean;
  readonly against?: string;
  readonly out?: string;
}

/** The inputs, with the threshold moved if a target asks for that, or if costs do and the model is to be saved. */
async function movedInputs(modelPath: string, path: string, flags: Flags) {
  const [saved, table, options] = await evaluateInputs(modelPath, path, flags);
  const { targetRecall, targetPrecision, budget, maxFalseAlarmRate, out } = flags;
  const target = { targetRecall, targetPrecision, budget, maxFalseAlarmRate };
  if (!hasRule(target) && out === undefined) return { model: saved, table, options };
  const model = withThreshold(saved, { ...options, ...(hasRule(target) && { costs: undefined }), ...target }, table);
  if (out !== undefined) await save(out, [modelText(model)]);
  return { model, table, options };
}

async function print(evaluation: Evaluation, flags: Flags): Promise<void> {
  if (flags.json) return printJson(evaluation);
  await printLine(metricsText(evaluation, evaluation.classes));
  if (flags.lift && evaluation.lift) await printLine(`\n${liftText(evaluation.lift)}`);
  const groups = evaluation.groups?.map((metrics) => [metrics.group || "(empty)", metrics] as const);
  if (groups) await printLine(`\n${partsText(String(flags.by), groups)}`);
}

async function run(modelPath: string, path: string, flags: Flags): Promise<void> {
  const { top, against, out } = flags;
  if (usesEngine(path, flags)) {
    if (hasRule(flags) || (against ?? out) !== undefined)
      throw new InputError("moving a threshold and comparing models need the rows in memory; give a sample of them", {
        code: "unsupported",
      });
    const evaluation = await inEngine(path, flags, async ({ evaluateInEngine }, source, signal) =>
      evaluateInEngine(await readModel(modelPath), source, { ...evaluateOptionsFrom(flags), top, signal }),
    );
    return print(evaluation, flags);
  }
  const { model, table, options } = await movedInputs(modelPath, path, flags);
  // A budget can be set on rows without labels, and then there is nothing to measure.
  const isLabelled = model.data.task === "anomaly" || findColumn(table, options.label ?? model.data.label.column);
  if (out === "-" || (out !== undefined && !isLabelled)) return;
  if (against === undefined) return print(evaluate(model, table, { ...options, top }), flags);
  const comparison = compare(model, await readModel(against), table, options);
  await (flags.json ? printJson(comparison) : printLine(comparisonText(comparison, [modelPath, against])));
}

export function define(command: Command): void {
  command
    .description("Measure a saved model on labelled rows, compare it with another, or move its threshold.")
    .option("--top <rows>", "also give the precision among the highest scores, such as 200 or 1%", shareFlag)
    .option("--lift", "also print the lift of each tenth of the rows")
    .addOption(
      new Option("--against <model>", "compare with this model, on the same rows").conflicts(["by", "top", "lift"]),
    )
    .option("--json", "print the metrics as one JSON object")
    .addOption(engineOption())
    .action(run);
  for (const option of [
    ...targetOptions(),
    new Option("-o, --out <file>", "save the model with the threshold of a target, a budget or costs"),
  ])
    command.addOption(option.helpGroup("Moving the threshold:"));
  withExamples(
    addEvaluateFlags(command),
    "risksvm evaluate model.json held-out.csv --by issued --period month",
    "risksvm evaluate new.json held-out.csv --against old.json",
    "risksvm evaluate model.json held-out.csv --budget 1% --out strict.json",
  );
}
