import { setFlagsFromString } from "node:v8";
import { type Command, Option } from "commander";
import { readTable } from "../../formats/files.js";
import type { Candidate, Tuning } from "../../model/records.js";
import { showGap, showSteps } from "../../selection/progress.js";
import type { Grid } from "../../selection/tuning/grid.js";
import { tune } from "../../selection/tuning/tune.js";
import { CRITERIA, type Criterion, directionOf } from "../../tasks/metrics/criteria.js";
import { figure, headingOf, significant } from "../../tasks/metrics/wording.js";
import { type EngineFlags, engineOption, inEngine, usesEngine } from "../engine-flags.js";
import { addFitFlags, type FitFlags, fitOptionsFrom, jsonFlag, normFlag } from "../fit-flags.js";
import { readOptionsFrom, withExamples } from "../flags.js";
import { aligned } from "../output.js";
import { withProgress } from "../progress.js";
import { type SaveFlags, saveModel } from "../save.js";

interface Flags extends FitFlags, SaveFlags, EngineFlags {
  readonly grid?: Grid;
  readonly metric?: Criterion;
  readonly all?: boolean;
}

/** In a grid, a norm may be spelt as in --norm. */
function gridFlag(text: string): unknown {
  const spelt = (norm: unknown) => (typeof norm === "string" ? normFlag(norm) : norm);
  return [jsonFlag(text)]
    .flat()
    .map((block) =>
      typeof block === "object" && block && "norm" in block
        ? { ...block, norm: [block.norm].flat().map(spelt) }
        : block,
    );
}

/** Best first. Unless `all` are asked for, each family shows its best, and the winner and the failures show too. */
function leaderboard({ candidates, chosen, metric }: Tuning, all = false): string {
  const byLoss = candidates[chosen].loss !== undefined;
  const merit = ({ score, loss }: Candidate) =>
    score === null ? -Number.MAX_VALUE : byLoss ? -Number(loss) : directionOf(metric as Criterion) * score;
  const isOut = ({ status }: Candidate) => +(status === "dropped");
  const ranked = candidates.toSorted((a, b) => isOut(a) - isOut(b) || merit(b) - merit(a));
  const leaders = new Map(ranked.toReversed().map((candidate) => [candidate.family, candidate]));
  const shown = ranked.filter(
    (one) =>
      all ||
      ranked.length <= 12 ||
      leaders.get(one.family) === one ||
      one === candidates[chosen] ||
      (one.score === null && one.status !== "dropped"),
  );
  const table = aligned([
    ["", "Candidate", "Setting", headingOf(metric), "±", ...(byLoss ? ["Loss"] : []), "Coefficients", ""],
    ...shown.map((one) => [
      one === candidates[chosen] ? "*" : "",
      one.family,
      one.parameter ? `${one.parameter} ${one.value}` : "",
      figure(one.score),
      figure(one.standardError),
      ...(byLoss ? [typeof one.loss === "number" ? significant(one.loss, 4) : ""] : []),
      figure(one.nonzeros, 0),
      isOut(one) || one.score === null ? one.status : "",
    ]),
  ]);
  const rest = shown.length < ranked.length ? ` --all lists the other ${ranked.length - shown.length}.` : "";
  return `${table}\n* The simplest of those that tie with the best${byLoss ? " in loss" : ""}.${rest}\n`;
}

/**
 * A search passes through hundreds of functions, each for a moment, and the V8 of Node 20 spends as long on optimising
 * them as they run. This has it wait for the hot ones, and compile less of each. Later versions have a cheap compiler
 * in between, and other flags. A small heap that grows by V8's own largest factor is also collected half as often.
 */
function optimiseLess(): void {
  const isNode20 = !process.versions.bun && process.versions.v8.startsWith("11.");
  if (isNode20)
    setFlagsFromString(
      "--interrupt-budget=1000000 --no-turbo-inlining --no-turbo-loop-peeling --heap-growing-percent=300",
    );
}

async function run(path: string, flags: Flags): Promise<void> {
  optimiseLess();
  const start = performance.now();
  const { grid, metric } = flags;
  const model = await withProgress(async (bar) => {
    const options = async () => ({ ...(await fitOptionsFrom(flags, start)), grid, metric, onStep: showSteps(bar) });
    if (!usesEngine(path, flags)) return tune(await readTable(path, readOptionsFrom(flags)), await options());
    const onProgress = showGap(bar, flags.tolerance);
    return inEngine(path, flags, async ({ tuneInEngine }, source, signal) =>
      tuneInEngine(source, { ...(await options()), onProgress, signal }),
    );
  });
  await saveModel(model, flags, start, leaderboard(model.data.tuning as Tuning, flags.all));
}

export function define(command: Command): void {
  command
    .description(
      "Search straight, sparse and curved models by cross-validation, refit the winner, give it probabilities, and save it.",
    )
    .argument("<data>", "a file as for train")
    .option("-o, --out <file>", "where to save the model", "model.json")
    .addOption(
      new Option("--metric <name>", "what to judge by (default: auc, or rmse for an amount)").choices(CRITERIA),
    )
    .option("--grid <json|file>", "what to search; a model flag fixes its part of the default search", gridFlag)
    .option("--all", "list every candidate")
    .option("--json", "print the result as one JSON object")
    .addOption(engineOption())
    .action(run);
  withExamples(
    addFitFlags(command),
    "risksvm tune loans.csv --label outcome --cost-missed 5 --cost-false-alarm 1",
    "risksvm tune loans.csv --label outcome --time issued --target-recall 0.8",
    `risksvm tune loans.csv --grid '{"preset":"nu-svm","norm":["l1","cvar:0.8","linf"]}'`,
  );
}
