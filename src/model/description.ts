// What a fit inferred and proved, in a few lines.

import { featuresOf, preparedColumns, widthOf } from "../encoders/preparation.js";
import { byKind, encoderOf, printerOf } from "../encoders/registry.js";
import { libraryOption } from "../errors.js";
import { sum } from "../linalg/arrays.js";
import { rounded } from "../linalg/rounding.js";
import { listed } from "../table/names.js";
import { nameOf, percent, significant } from "../tasks/metrics/wording.js";
import { counted, few } from "../wording.js";
import { decisionLines } from "./decision-description.js";
import type { KernelPart } from "./kernel-parts.js";
import { statusOf } from "./model.js";
import { type ModelData, quotedLabel } from "./model-data.js";

function featureLines({ preparation, training }: ModelData): [string, string][] {
  const missing = preparation.features.flatMap((feature, f) =>
    training.missing?.[f]
      ? [`${training.missing[f]} in ${listed([encoderOf(feature).inputs(feature)[0].column])}`]
      : [],
  );
  const clipped = preparation.features.flatMap((one) =>
    "limits" in one && one.limits
      ? [listed([one.column]) + (one.kind === "number" ? ` (${one.limits.join(" to ")})` : "")]
      : [],
  );
  return [
    ...byKind(featuresOf(preparation)).map((own) => printerOf(own[0]).describe(own)),
    ["Missing", missing.length ? `${few(missing)}; filled with the median` : ""],
    ["Outliers", clipped.length ? `${few(clipped)}; clipped to the range of the other cells` : ""],
    ["Left out", few(training.ignored.map(({ column, reason }) => `${listed([column])} (${reason})`))],
  ];
}

function modelLine({ training, classifiers, preparation }: ModelData): string {
  const { preset, c, epsilon, delta, classWeights, weights, options } = training;
  const nus = new Set(classifiers.flatMap(({ nu }) => (nu === undefined ? [] : [significant(nu)])));
  const norms = [classifiers[0].spec.regularizer ?? []].flat().map((term) => nameOf((term as { norm?: object })?.norm));
  return [
    preset ?? `risk ${nameOf(classifiers[0].spec.risk as object)}`,
    norms.some((norm) => norm !== "l2") && `norm ${few(norms)}`,
    c !== undefined && `C = ${significant(c)}`,
    epsilon !== undefined && !options?.tail && `ε = ${significant(epsilon)}`,
    delta !== undefined && `δ = ${significant(delta)}`,
    options?.tail && `for the worst ${percent(Number(options.tail))} of the losses`,
    nus.size > 0 && `ν = ${few([...nus])}`,
    weights !== undefined && `row weights from ${listed([weights])}`,
    classWeights &&
      `class weights ${classWeights === "balanced" ? classWeights : few(classWeights.map((value) => significant(value)))}`,
    counted(widthOf(preparation), "prepared column"),
  ]
    .filter(Boolean)
    .join(", ");
}

function kernelName({ columns, type, ...parameters }: KernelPart["kernel"], { preparation }: ModelData): string {
  const prepared = columns && preparedColumns(preparation);
  const seen = prepared && ` on ${listed([...new Set(columns.map((j) => prepared[j].column))])}`;
  const settings = Object.entries(parameters).map(([name, value]) => `${name} = ${significant(value)}`);
  return [type + (seen ?? ""), ...settings].join(", ");
}

/** With several kernels, a line for each that is used, with its share of the lengths of all classifiers' functions. */
function shareLines(data: ModelData): [string, string][] {
  const [first] = data.classifiers;
  if (!("kernel" in first) || first.kernel.type !== "sum") return [];
  const lengths = first.kernel.kernels.map((_, j) =>
    sum(data.classifiers.map((one) => ("lengths" in one && one.lengths?.[j]) || 0)),
  );
  return first.kernel.kernels
    .map((kernel, j) => ({ kernel, share: lengths[j] / sum(lengths) }))
    .filter(({ share }) => share > 0)
    .sort((a, b) => b.share - a.share)
    .map(({ kernel, share }) => ["Share", `${percent(share)} for ${kernelName(kernel, data)}`]);
}

function kernelLine(data: ModelData): string {
  const kernels = data.classifiers.flatMap((classifier) => ("kernel" in classifier ? [classifier] : []));
  if (kernels.length === 0) return "";
  const [{ kernel }] = kernels;
  const name =
    kernel.type === "sum" ? `${shareLines(data).length} of ${kernel.kernels.length} in use` : kernelName(kernel, data);
  const rows = kernels.reduce((count, { supportRows }) => count + supportRows.rows, 0);
  return `${name}; ${counted(rows, "support row")}`;
}

function engineLine({ training: { engine, rows }, tuning }: ModelData): string {
  if (!engine) return "";
  const cost = `${counted(engine.scans, "scan")} of ${counted(rows, "row")}, ${counted(engine.rowsFetched, "row")} fetched`;
  if (engine.sampleRows === undefined) return cost;
  return `${cost}; ${tuning ? "chosen and " : ""}calibrated on a sample of ${counted(engine.sampleRows, "row")}, and fitted on all`;
}

/** The certificate of all classifiers together: the sums of their objectives and bounds, and the widest gap. */
export function certificateOf(data: ModelData) {
  const classifiers = data.training.multiclass ? data.classifiers.slice(0, 1) : data.classifiers;
  return {
    status: statusOf(data),
    objective: classifiers.reduce((total, { objective }) => total + (objective ?? Infinity), 0),
    lowerBound: classifiers.reduce((total, { lowerBound }) => total + (lowerBound ?? -Infinity), 0),
    gap: Math.max(...classifiers.map(({ gap }) => gap ?? Infinity)),
  };
}

function labelLine(data: ModelData): string {
  const { task, label, training } = data;
  const { column, link, exposure, quantiles } = label;
  if (task === "anomaly")
    return column
      ? `${listed([column])} is not learned from; all but ${listed([String(label.normal)])} count as anomalies`
      : "none, for anomalies";
  if (task === "regression")
    return [
      `${listed([column])}: an amount (${counted(training.rows, "row")})`,
      exposure !== undefined && `for each unit of ${listed([exposure])}`,
      link && "with its logarithm as the score",
      quantiles && `at the quantile${quantiles.length > 1 ? "s" : ""} ${quantiles.join(", ")}`,
    ]
      .filter(Boolean)
      .join(", ");
  const classes = label.classes.map(
    (name, k) => `${quotedLabel(data, name)} (${counted(training.classRows[k], "row")})`,
  );
  if (classes.length === 2) return `${listed([column])}: ${classes[1]} is positive, against ${classes[0]}`;
  return `${listed([column])}: ${few(classes)}; ${training.multiclass ? "in one joint model" : "each against the rest"}`;
}

/** Pairs of a heading and a sentence. */
export function descriptionOf(data: ModelData, option = libraryOption): [heading: string, text: string][] {
  const { status, objective, gap } = certificateOf(data);
  const proof = Number.isFinite(gap) ? `proven gap ${gap.toExponential(1)}` : "no bound yet";
  const lines: [string, string][] = [
    ["Label", labelLine(data)],
    ...featureLines(data),
    ["Model", modelLine(data)],
    ["Kernel", kernelLine(data)],
    ...shareLines(data),
    ["Engine", engineLine(data)],
    ["Result", `${status}: objective ${rounded(objective, 9)}, ${proof}`],
    ...decisionLines(data, option),
  ];
  return lines.filter(([, text]) => text);
}
