// The model files of LIBLINEAR and LIBSVM.

import { preparedColumns } from "../../encoders/preparation.js";
import { encoderOf } from "../../encoders/registry.js";
import type { KernelData } from "../../model/kernel-data.js";
import type { Classifier, ModelData } from "../../model/model-data.js";
import { listed } from "../../table/names.js";
import {
  checkTerms,
  type ExportOptions,
  linearClassifiers,
  numericReads,
  refuse,
  unscaled,
  WITH_PREPARATION,
} from "./parts.js";
import { denseRows } from "./standalone.js";

/** Both programs give a score of 0 to their second label, and we give it to their first. */
const TIE_BREAK = 1e-300;
/** LIBLINEAR's file has a line for every index up to the largest. */
const LARGEST_INDEX = 2 ** 24;

/** The index of each prepared column. A table's features count from 1, in their order. */
function indicesOf(model: ModelData, format: string, { without }: ExportOptions): number[] {
  const reads = numericReads(model, format);
  const { features } = model.preparation;
  const flagged = features.flatMap((one) => ("indicator" in one ? [one.column] : []));
  if (flagged.length > 0) refuse(format, `the missing-value indicators of ${listed(flagged)}`, WITH_PREPARATION);
  checkTerms(model, format, (terms) => terms.every(({ op }) => op === "line"), WITH_PREPARATION);
  const filled = features.filter((_, f) => model.training.missing?.[f]).flatMap((one) => encoderOf(one).inputs(one));
  if (filled.length > 0 && !without?.includes("missing"))
    refuse(
      format,
      `the values that replace missing ones in ${listed(filled.map(({ column }) => column))}`,
      (option) => `export it as sql, js or onnx, or add ${option("without", "missing")} and fill them in yourself`,
    );
  const limited = features.flatMap((one) => ("limits" in one ? [one.column] : []));
  if (limited.length > 0 && !without?.includes("limits"))
    refuse(
      format,
      `the limits that clip the outliers of ${listed(limited)}`,
      (option) => `export it as sql, js or onnx, or give ${option("without", "limits")} and apply them yourself`,
    );
  return reads.map((read, j) => (read.op === "index" && read.vector === undefined ? read.index : j + 1));
}

/** The classes as integers, with the positive one of two first. An amount has none. */
function labelsOf({ label }: ModelData, format: string, { without }: ExportOptions): number[] {
  const { classes, link, quantiles = [] } = label;
  if (link) refuse(format, "an amount that is the exponential of its score", "export it as sql, js or onnx");
  if (quantiles.length > 1) refuse(format, "several quantiles", "export it as sql, js or onnx");
  const binary = classes.length === 2;
  if (without?.includes("labels")) return binary ? [1, -1] : classes.map((_, k) => k + 1);
  if (!classes.every((name) => typeof name !== "boolean" && (Number(name) | 0) === Number(name)))
    refuse(
      format,
      `the labels ${listed(classes)}, which are not integers`,
      (option) => `add ${option("without", "labels")} to number them ${binary ? "-1 and 1" : "from 1"}, in that order`,
    );
  return (binary ? classes.toReversed() : classes).map(Number);
}

export function toLiblinear(model: ModelData, options: ExportOptions): string {
  const classifiers = linearClassifiers(model, "liblinear").map((one) => unscaled(model, one));
  const indices = indicesOf(model, "liblinear", options);
  const labels = labelsOf(model, "liblinear", options);
  // Probabilities that a logistic model has of itself were not asked for, so they are left out in silence.
  if (model.calibration && (model.decision || model.training.preset !== "logistic"))
    refuse(
      "liblinear",
      "this model's probabilities",
      (option) => `export it as libsvm, or add ${option("without", "probabilities")}`,
    );
  const count = indices.at(-1) ?? 0;
  if (indices[0] === 0) refuse("liblinear", "index 0", "export it as libsvm");
  if (count > LARGEST_INDEX) refuse("liblinear", `indices as large as ${count}`, "export it as libsvm");

  const weights = new Array<string>(count).fill(classifiers.map(() => 0).join(" "));
  for (const [j, index] of indices.entries()) weights[index - 1] = classifiers.map(({ w }) => w[j]).join(" ");
  // We score w·x − b, while LIBLINEAR adds its bias term.
  const bias = classifiers.map(({ b }) => -b || TIE_BREAK).join(" ");
  const header = [
    ...(labels.length === 0
      ? ["solver_type L2R_L2LOSS_SVR", "nr_class 2"]
      : ["solver_type L2R_L2LOSS_SVC", `nr_class ${labels.length}`, `label ${labels.join(" ")}`]),
    `nr_feature ${count}`,
  ];
  return `${[...header, "bias 1", "w", ...weights, bias].join("\n")}\n`;
}

/** Any classifier as a kernel expansion on the original columns. A linear one has w as its only support row. */
function expansionOf(model: ModelData, classifier: Classifier): KernelData & { b: number } {
  if (!("kernel" in classifier)) {
    const { w, b } = unscaled(model, classifier);
    return { kernel: { type: "linear" }, supportRows: { rows: 1, cols: w.length, values: w }, coefficients: [1], b };
  }
  if (preparedColumns(model.preparation).some(({ centre, scale }) => centre !== 0 || scale !== 1))
    refuse(
      "libsvm",
      "the scaling of a kernel model's columns",
      (option) => `export it as js or onnx, or train with ${option("scale", "none")}`,
    );
  return classifier;
}

/** LIBSVM lets each pair of classes vote. If i beats j when score i exceeds score j, the highest score wins. */
export function toLibsvm(model: ModelData, options: ExportOptions): string {
  const indices = indicesOf(model, "libsvm", options);
  const labels = labelsOf(model, "libsvm", options);
  const parts = model.classifiers.map((one) => expansionOf(model, one));
  const { type, ...parameters } = parts[0].kernel;
  if (type === "sum") refuse("libsvm", "several kernels", "export it as js or onnx");
  if (parts.some(({ kernel }) => JSON.stringify(kernel) !== JSON.stringify(parts[0].kernel)))
    refuse(
      "libsvm",
      "a different kernel for each class",
      (option) => `export it as js or onnx, or train with ${option("gamma")}`,
    );
  // LIBSVM keeps a regression as it does one pair of classes.
  const sides = labels.length > 0 ? labels : [1, -1];
  const rho = sides.flatMap((_, i) =>
    sides.slice(i + 1).map((_, k) => parts[i].b - (parts[i + 1 + k]?.b ?? 0) || -TIE_BREAK),
  );
  const vectors = parts.flatMap(({ supportRows, coefficients }, own) =>
    Array.from(denseRows(supportRows), (row, i) => {
      const against = sides.slice(1).map((_, other) => (other < own ? -1 : 1) * coefficients[i]);
      return [...against, ...indices.flatMap((index, j) => (row[j] ? [`${index}:${row[j]}`] : []))].join(" ");
    }),
  );
  const { calibration } = model;
  const forPairs = (value: number) => rho.map(() => value).join(" ");
  const lines = [
    `svm_type ${labels.length > 0 ? "c_svc" : "epsilon_svr"}`,
    `kernel_type ${type}`,
    ...Object.entries(parameters).map(([name, value]) => `${name} ${value}`),
    `nr_class ${sides.length}`,
    `total_sv ${vectors.length}`,
    `rho ${rho.join(" ")}`,
    ...(labels.length > 0 ? [`label ${labels.join(" ")}`] : []),
    ...(calibration
      ? [`probA ${forPairs(-calibration.slope)}`, `probB ${forPairs(parts.length > 1 ? 0 : -calibration.offset)}`]
      : []),
    ...(labels.length > 0 ? [`nr_sv ${labels.map((_, k) => parts[k]?.supportRows.rows ?? 0).join(" ")}`] : []),
    "SV",
  ];
  return `${[...lines, ...vectors].join("\n")}\n`;
}
