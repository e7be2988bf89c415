import type { Command } from "commander";
import { preparedColumns } from "../../encoders/preparation.js";
import { InputError } from "../../errors.js";
import { csvCell } from "../../formats/csv-cell.js";
import { decisionCsv, flagsCell } from "../../formats/decision-csv.js";
import { readModel } from "../../formats/files.js";
import { classOfClassifier } from "../../model/explanation/coefficients.js";
import { DEFAULT_TOP, explainRows, type RowExplanation } from "../../model/explanation/contributions.js";
import type { Curve } from "../../model/explanation/curves.js";
import type { Model } from "../../model/model.js";
import { quotedLabel } from "../../model/model-data.js";
import { significant } from "../../tasks/metrics/wording.js";
import { allowDriftOption, batchesOf, CHECKED, type KeepFlags } from "../batches.js";
import { addReadFlags, listFlag, numberFlag, withExamples } from "../flags.js";
import { aligned, deliver, printJson, printLine } from "../output.js";

interface Flags extends KeepFlags {
  readonly top?: number;
  readonly reasons?: boolean;
  readonly json?: boolean;
}

const MOST_COEFFICIENTS = 30;

function summaryOf(model: Model) {
  const { classifiers, explanation } = model.data;
  const linear = classifiers.every((classifier) => "w" in classifier) ? model.coefficients() : [];
  return classifiers.map((_, k) => ({
    class: classOfClassifier(model.data, k),
    intercept: linear.at(k)?.intercept,
    coefficients: linear.at(k)?.terms,
    curves: linear.at(k)?.curves,
    heaviestRows: explanation?.heaviestRows[k],
  }));
}

const kindOf = ({ axes }: Curve) => (axes.length > 1 ? "a pair" : axes[0].knots.length > 0 ? "a curve" : "by value");

function summaryText({ data }: Model, summary: ReturnType<typeof summaryOf>[number], top = MOST_COEFFICIENTS): string {
  const { intercept, coefficients, curves = [], heaviestRows } = summary;
  const parts = [
    data.task === "regression"
      ? `The score is ${data.label.link ? "the logarithm of " : ""}${quotedLabel(data, summary.class)}.`
      : `A higher score speaks for ${quotedLabel(data, summary.class)}.`,
  ];
  if (coefficients) {
    const all = [...coefficients, ...curves].sort((a, b) => b.importance - a.importance);
    const rows = all
      .slice(0, top)
      .map((one) => [
        one.name,
        "axes" in one ? kindOf(one) : significant(one.coefficient),
        significant(one.importance, 3),
      ]);
    const more = all.length > top ? `\nand ${all.length - top} more; raise --top to see them` : "";
    const header = ["Column", "Per unit", "Importance"];
    parts.push(aligned([header, ...rows, ["(intercept)", significant(Number(intercept)), ""]]) + more);
  } else parts.push("A kernel model has no coefficient for each column.");
  if (heaviestRows?.length) {
    const rows = heaviestRows.map(({ row, share }) => [String(row), `${significant(100 * share, 3)}%`]);
    parts.push(`The training rows that weigh most, counted from 0:\n${aligned([["Row", "Share"], ...rows])}`);
  }
  return parts.join("\n\n");
}

function reasonCells({ baseline, contributions, other, flags }: RowExplanation, top: number): string {
  let text = `,${baseline}`;
  for (const { column, value, contribution } of contributions)
    text += `,${csvCell(column)},${csvCell(value)},${contribution}`;
  return `${text}${",,,0".repeat(top - contributions.length)},${other},${flagsCell(flags)}`;
}

async function* csvBlocks(model: Model, path: string, flags: Flags, top: number): AsyncGenerator<string> {
  const reasons = Array.from({ length: top }, (_, k) => `column${k + 1},value${k + 1},contribution${k + 1}`);
  const names = ["baseline", ...reasons, "other", "flags"];
  for await (const batch of batchesOf(model, path, flags)) {
    const decisions = model.decide(batch.table, CHECKED);
    const rows = explainRows(model.data, batch.table, decisions, { top, reasons: flags.reasons });
    yield decisionCsv(model, batch, decisions, { names, cells: (row) => reasonCells(rows[row], top) });
  }
}

/** One JSON object, in pieces, since the whole may be longer than a string can be. */
async function* jsonBlocks(model: Model, path: string, flags: Flags, top: number): AsyncGenerator<string> {
  let text = `{"classifiers":${JSON.stringify(summaryOf(model))},"rows":[`;
  let comma = "";
  for await (const { table, kept } of batchesOf(model, path, flags)) {
    for (const [row, one] of model.explain(table, { top, reasons: flags.reasons, ...CHECKED }).entries()) {
      const cells = kept.length > 0 && { kept: Object.fromEntries(kept.map(({ name, cell }) => [name, cell(row)])) };
      text += `${comma}\n${JSON.stringify({ ...cells, ...one })}`;
      comma = ",";
    }
    yield text;
    text = "";
  }
  yield `${text}\n]}\n`;
}

async function run(modelPath: string, path: string | undefined, flags: Flags): Promise<void> {
  if (flags.top !== undefined && !(Number.isInteger(flags.top) && flags.top >= 1))
    throw new InputError(`--top is ${flags.top}; give a whole number of at least 1`);
  const model = await readModel(modelPath);
  if (path !== undefined) {
    const groups = new Set(preparedColumns(model.data.preparation).map(({ column }) => column));
    const top = Math.min(flags.top ?? DEFAULT_TOP, groups.size);
    return deliver("-", (flags.json ? jsonBlocks : csvBlocks)(model, path, flags, top));
  }
  if (flags.json) return printJson({ classifiers: summaryOf(model) });
  await printLine(
    summaryOf(model)
      .map((summary) => summaryText(model, summary, flags.top))
      .join("\n\n"),
  );
}

export function define(command: Command): void {
  command
    .description(
      "Print a model's coefficients in original units, and the training rows that weigh most. " +
        "With data, print CSV instead: what moved each row's score from that of the average training row.",
    )
    .argument("<model>", "a file that train or tune wrote")
    .argument("[data]", "rows to explain; - for standard input")
    .option(
      "--top <count>",
      `how many to list (default: ${MOST_COEFFICIENTS} coefficients, ${DEFAULT_TOP} for a row)`,
      numberFlag,
    )
    .option("--reasons", "list only what speaks for each row's prediction, such as the reasons for a decline")
    .option("--keep <columns>", "columns to pass through, such as an id", listFlag)
    .addOption(allowDriftOption())
    .option("--json", "print one JSON object")
    .action(run);
  withExamples(
    addReadFlags(command),
    "risksvm explain model.json",
    "risksvm explain model.json applicants.csv --keep id --top 3",
  );
}
