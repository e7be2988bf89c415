import { type Command, Option } from "commander";
import { readTable } from "../../formats/files.js";
import { pathReport } from "../../report/index.js";
import { showSteps } from "../../selection/progress.js";
import { type Path, type PathOptions, path } from "../../selection/validation/path.js";
import { CRITERIA } from "../../tasks/metrics/criteria.js";
import { figure, headingOf, significant } from "../../tasks/metrics/wording.js";
import { addFitFlags, type FitFlags, fitOptionsFrom } from "../fit-flags.js";
import { listFlag, numberFlag, readOptionsFrom, withExamples } from "../flags.js";
import { aligned, notice, printJson, printLine, save } from "../output.js";
import { withProgress } from "../progress.js";

interface Flags extends FitFlags, Pick<PathOptions, "vary" | "values" | "count" | "metric"> {
  readonly json?: boolean;
  readonly out?: string;
}

const pathText = ({ vary, metric, folds, points }: Path) =>
  aligned([
    [vary, "Status", "Objective", "Gap", "Coefficients", ...(folds ? [headingOf(metric), "±"] : [])],
    ...points.map(({ value, status, objective, gap, nonzeros, score, standardError }) => [
      String(value),
      status,
      objective === undefined ? "-" : significant(objective, 8),
      gap?.toExponential(1) ?? "-",
      figure(nonzeros, 0),
      ...(folds ? [figure(score), figure(standardError)] : []),
    ]),
  ]);

async function run(file: string, flags: Flags): Promise<void> {
  const start = performance.now();
  const { vary, values, count, metric } = flags;
  const table = await readTable(file, readOptionsFrom(flags));
  const options = { ...(await fitOptionsFrom(flags, start)), vary, values, count, metric } as PathOptions;
  const result = await withProgress((bar) => path(table, { ...options, onStep: showSteps(bar) }));
  const failed = result.points.find(({ reason }) => reason);
  if (failed) notice(`at ${result.vary} = ${failed.value} the fit ended ${failed.status}: ${failed.reason}`);
  const unscored = result.points.find((point) => point.unscored);
  if (unscored) notice(`at ${result.vary} = ${unscored.value} there is no score: ${unscored.unscored}`);
  if (flags.out !== undefined) await save(flags.out, [await pathReport(result)]);
  if (flags.out === "-") return;
  if (!flags.json) return printLine(pathText(result));
  const points = result.points.map(({ classifiers, ...point }) => ({
    ...point,
    classifiers: classifiers?.map(({ w, ...rest }) => ({ w: w && Array.from(w), ...rest })),
  }));
  await printJson({ ...result, points });
}

export function define(command: Command): void {
  command
    .description("Fit and cross-validate one model at many values of one parameter. --folds 0 skips the validation.")
    .argument("<data>", "a file as for train")
    .option("--vary <name>", "c, nu, alpha, tau, p, shift, or a number of --spec (default: the preset's c or nu)")
    .option("--values <numbers>", "the values, between commas", (text) => listFlag(text).map(numberFlag))
    .option("--count <count>", "or this many values that suit the data (default: 20)", numberFlag)
    .addOption(
      new Option("--metric <name>", "what the folds judge by (default: auc, or rmse for an amount)").choices(CRITERIA),
    )
    .option("-o, --out <file>", "also draw the coefficients and the score, as an HTML file")
    .option("--json", "print the path, with its coefficients, as one JSON object")
    .action(run);
  withExamples(
    addFitFlags(command),
    "risksvm path loans.csv --label outcome --preset logistic --norm l1 --out path.html",
    "risksvm path loans.csv --label outcome --nu 0.5 --vary alpha --values 0,0.5,0.8,0.95",
  );
}
