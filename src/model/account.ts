// A short account of what a fit inferred and proved.

import { widthOf } from "../encoders/preparation.js";
import { listed } from "../table/names.js";
import { nameOf, significant } from "../tasks/metrics/wording.js";
import { decisionLines } from "./decision-account.js";
import { type ModelData, quotedLabel } from "./model-data.js";

/** `toLocaleString` would spend longer on loading locales than a small fit takes. */
export const counted = (count: number, one: string, many = `${one}s`) =>
  `${String(count).replace(/\B(?=(\d{3})+$)/g, ",")} ${count === 1 ? one : many}`;

const few = (parts: readonly string[], most = 6) =>
  parts.slice(0, most).join(", ") + (parts.length > most ? ` and ${parts.length - most} more` : "");

function featureLines({ preparation, training }: ModelData): [string, string][] {
  const { features, indexed } = preparation;
  if (indexed) {
    const scaled = indexed.scales ? "scaled by their deviations" : "not scaled";
    return [["Features", `${counted(indexed.count, "index", "indices")} counted from ${indexed.first}, ${scaled}`]];
  }
  const numbers = features.filter((feature) => feature.kind === "number");
  const scaled = numbers.some(({ centre, scale }) => centre !== 0 || scale !== 1) ? "standardised" : "not scaled";
  const dates = features.flatMap((feature) =>
    feature.kind === "date" ? [listed([feature.column]) + (feature.order ? ` (${feature.order})` : "")] : [],
  );
  const categories = features.flatMap((feature) =>
    feature.kind === "category" ? [`${listed([feature.column])} (${counted(feature.levels.length, "level")})`] : [],
  );
  const missing = features.flatMap(({ column }, k) =>
    training.missing?.[k] ? [`${training.missing[k]} in ${listed([column])}`] : [],
  );
  const names = numbers.map(({ column }) => column);
  return [
    ["Numbers", names.length ? `${listed(names, 6)}; ${scaled}` : ""],
    ["Dates", dates.length ? `${few(dates)}; as days since 1970` : ""],
    ["Categories", few(categories)],
    ["Missing", missing.length ? `${few(missing)}; filled with the median` : ""],
    ["Left out", few(training.ignored.map(({ column, reason }) => `${listed([column])} (${reason})`))],
  ];
}

function modelLine({ training, classifiers, preparation }: ModelData): string {
  const { preset, c, classWeights, weights } = training;
  const risks = classifiers.map(({ spec }) => spec.risk as { type?: string; alpha?: number } | undefined);
  const nus = new Set(risks.flatMap((risk) => (risk?.type === "cvar" ? [significant(1 - Number(risk.alpha))] : [])));
  const norms = [classifiers[0].spec.regularizer ?? []].flat().map((term) => nameOf((term as { norm?: object })?.norm));
  return [
    preset ?? `risk ${risks[0]?.type}`,
    norms.some((norm) => norm !== "l2") && `norm ${few(norms)}`,
    c !== undefined && `C = ${significant(c)}`,
    nus.size > 0 && `ν = ${few([...nus])}`,
    weights !== undefined && `row weights from ${listed([weights])}`,
    classWeights &&
      `class weights ${classWeights === "balanced" ? classWeights : few(classWeights.map((value) => significant(value)))}`,
    counted(widthOf(preparation), "prepared column"),
  ]
    .filter(Boolean)
    .join(", ");
}

function kernelLine({ classifiers }: ModelData): string {
  const kernels = classifiers.flatMap((classifier) => ("kernel" in classifier ? [classifier] : []));
  if (kernels.length === 0) return "";
  const { type, ...parameters } = kernels[0].kernel;
  const settings = Object.entries(parameters).map(([name, value]) => `${name} = ${significant(value)}`);
  const rows = kernels.reduce((count, { supportRows }) => count + supportRows.rows, 0);
  return `${[type, ...settings].join(", ")}; ${counted(rows, "support row")}`;
}

function engineLine({ training: { engine, rows }, tuning }: ModelData): string {
  if (!engine) return "";
  const cost = `${counted(engine.scans, "scan")} of ${counted(rows, "row")}, ${counted(engine.rowsFetched, "row")} fetched`;
  if (engine.sampleRows === undefined) return cost;
  return `${cost}; ${tuning ? "chosen and " : ""}calibrated on a sample of ${counted(engine.sampleRows, "row")}, and fitted on all`;
}

/** The certificate of all classifiers together: the sums of their objectives and bounds, and the widest gap. */
export function certificateOf({ classifiers }: ModelData) {
  return {
    status: classifiers.every(({ status }) => status === "optimal") ? "optimal" : "stopped",
    objective: classifiers.reduce((total, { objective }) => total + (objective ?? Infinity), 0),
    lowerBound: classifiers.reduce((total, { lowerBound }) => total + (lowerBound ?? -Infinity), 0),
    gap: Math.max(...classifiers.map(({ gap }) => gap ?? Infinity)),
  };
}

/** Pairs of a heading and a sentence. */
export function accountOf(data: ModelData): [heading: string, text: string][] {
  const { label, training } = data;
  const classes = label.classes.map(
    (name, k) => `${quotedLabel(data, name)} (${counted(training.classRows[k], "row")})`,
  );
  const sides =
    classes.length === 2
      ? `${classes[1]} is positive, against ${classes[0]}`
      : `${few(classes)}; each against the rest`;
  const { status, objective, gap } = certificateOf(data);
  const proof = Number.isFinite(gap) ? `proven gap ${gap.toExponential(1)}` : "no bound yet";
  const lines: [string, string][] = [
    ["Label", `${listed([label.column])}: ${sides}`],
    ...featureLines(data),
    ["Model", modelLine(data)],
    ["Kernel", kernelLine(data)],
    ["Engine", engineLine(data)],
    ["Result", `${status}: objective ${Number(objective.toPrecision(9))}, ${proof}`],
    ...decisionLines(data),
  ];
  return lines.filter(([, text]) => text);
}
