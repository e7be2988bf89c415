import type { Command } from "commander";
import { readBatches, readModel } from "../../formats/files.js";
import { type ColumnDrift, type Drift, type Monitoring, monitorBatches } from "../../model/drift/monitor.js";
import { monitorReport } from "../../report/index.js";
import { listed } from "../../table/names.js";
import { percent } from "../../tasks/metrics/wording.js";
import { counted } from "../../wording.js";
import { type EngineFlags, engineOption, inEngine, usesEngine } from "../engine-flags.js";
import { addReadFlags, readOptionsFrom, withExamples } from "../flags.js";
import { aligned, printJson, printLine, save } from "../output.js";

const DRIFT_STATUS = 2;
const CAUSES = { psi: "PSI", missing: "missing", unseen: "unseen", outOfRange: "out of range" };

const indexCells = ({ psi, limit }: Drift) => [psi, limit].map((value) => value?.toFixed(3) ?? "");

/** Later dates have a high index, and so have the scores of a model that knows its training rows too well. */
const verdictOn = ({ psi, limit }: Drift, causes: string) =>
  causes || (Number(psi) > Number(limit) ? "(as expected)" : "");

function columnCells(drift: ColumnDrift): string[] {
  const { column, missing, unseen, outOfRange, causes } = drift;
  const shares = [missing, unseen, outOfRange].map((share) => (share === null ? "" : percent(share)));
  return [column, ...indexCells(drift), ...shares, verdictOn(drift, causes.map((cause) => CAUSES[cause]).join(", "))];
}

function monitoringText({ rows, drifted, columns, score }: Monitoring): string {
  const moved = columns.filter((one) => one.drifted).map(({ column }) => column);
  const where = [moved.length > 0 && listed(moved), score.drifted && "the score"].filter(Boolean).join(", and ");
  const table = aligned([
    ["Column", "PSI", "Limit", "Missing", "Unseen", "Out of range", "Drift"],
    ...columns.map(columnCells),
    ["(score)", ...indexCells(score), "", "", "", verdictOn(score, score.drifted ? CAUSES.psi : "")],
  ]);
  return `${table}\n\n${counted(rows, "row")}: ${drifted ? `drift in ${where}` : "no drift"}.`;
}

async function run(
  modelPath: string,
  path: string,
  flags: EngineFlags & { json?: boolean; out?: string },
): Promise<void> {
  const model = await readModel(modelPath);
  const monitoring = usesEngine(path, flags)
    ? await inEngine(path, flags, ({ monitorInEngine }, source, signal) => monitorInEngine(model, source, { signal }))
    : await monitorBatches(model, readBatches(path, readOptionsFrom(flags)));
  if (monitoring.drifted) process.exitCode = DRIFT_STATUS;
  if (flags.out !== undefined) await save(flags.out, [await monitorReport(monitoring, { name: path })]);
  if (flags.out !== "-") await (flags.json ? printJson(monitoring) : printLine(monitoringText(monitoring)));
}

export function define(command: Command): void {
  command
    .description("Compare new rows with those that a model was trained on. Needs no labels, and exits with 2 on drift.")
    .argument("<model>", "a file that train or tune wrote")
    .argument("<data>", "the new rows; - for standard input")
    .option("-o, --out <file>", "also draw it, as an HTML file")
    .option("--json", "print one JSON object")
    .addOption(engineOption())
    .action(run);
  withExamples(addReadFlags(command), "risksvm monitor model.json this-month.csv");
}
