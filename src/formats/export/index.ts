import { describeValue, InputError } from "../../errors.js";
import { checkModel } from "../../model/check-model.js";
import type { Model } from "../../model/model.js";
import { listed } from "../../table/names.js";
import { optionError } from "../../tasks/fields.js";
import { type ExportOptions, OPTIONAL_PARTS } from "./parts.js";

export type { ExportOptions };

const WRITERS = {
  sql: async () => (await import("./sql.js")).toSql,
  js: async () => (await import("./js.js")).toJs,
  onnx: async () => (await import("./onnx.js")).toOnnx,
  liblinear: async () => (await import("./libsvm.js")).toLiblinear,
  libsvm: async () => (await import("./libsvm.js")).toLibsvm,
  scorecard: async () => (await import("./scorecard.js")).toScorecard,
};

const OPTIONS_OF: { [format in ExportFormat]?: string[] } = {
  sql: ["dialect", "table", "keep"],
  scorecard: ["basePoints", "baseOdds", "doubling"],
};

export type ExportFormat = keyof typeof WRITERS;
export const EXPORT_FORMATS = Object.keys(WRITERS) as ExportFormat[];

/** The model in another program's format. A format that cannot carry a part of the model refuses, and names it. */
export function exportModel(model: Model, format: "onnx", options?: ExportOptions): Promise<Uint8Array>;
export function exportModel(
  model: Model,
  format: Exclude<ExportFormat, "onnx">,
  options?: ExportOptions,
): Promise<string>;
export function exportModel(model: Model, format: ExportFormat, options?: ExportOptions): Promise<string | Uint8Array>;
export async function exportModel(model: Model, format: ExportFormat, options: ExportOptions = {}) {
  checkModel(model);
  if (!EXPORT_FORMATS.includes(format))
    throw new InputError(`${describeValue(format)} is not a format; choose from ${listed(EXPORT_FORMATS)}`, {
      field: "format",
    });
  for (const name of ["without", "keep"] as const)
    if (options[name] !== undefined && !Array.isArray(options[name]))
      throw optionError(name, `is ${describeValue(options[name])}; give a list`);
  const { without = [], ...others } = options;
  const unknown = without.find((part) => !OPTIONAL_PARTS.includes(part));
  if (unknown !== undefined)
    throw new InputError(`${describeValue(unknown)} cannot be left out; choose from ${listed(OPTIONAL_PARTS)}`, {
      field: "without",
    });
  for (const [name, value] of Object.entries(others))
    if (value !== undefined && !OPTIONS_OF[format]?.includes(name))
      throw new InputError(`the ${format} format has no option ${describeValue(name)}; leave it out`, { field: name });
  const data = without.includes("probabilities") ? { ...model.data, calibration: undefined } : model.data;
  return (await WRITERS[format]())(data, options);
}
