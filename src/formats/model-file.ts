// Reads a model file back, and refuses one that is cut off, foreign, newer or inconsistent.

import * as v from "valibot";
import { widthOf } from "../encoders/preparation.js";
import { InputError } from "../errors.js";
import { shapeOf } from "../linalg/rows.js";
import { kernelParts } from "../model/kernel-parts.js";
import { type Classifier, FORMAT, type ModelData, modelSchema, VERSION } from "../model/model-data.js";
import { migrated } from "./migrate.js";

const unreadable = (message: string) => new InputError(message, { code: "file" });

function parseJson(text: string, source: string): unknown {
  try {
    return JSON.parse(text.trim());
  } catch {
    throw unreadable(
      text.slice(0, 100).includes(FORMAT)
        ? `${source} is cut off or damaged; copy it again, or train again`
        : `${source} is not a risksvm model; give the JSON that train or tune wrote`,
    );
  }
}

const allFinite = (value: unknown, depth = 0): boolean =>
  typeof value === "object" && value !== null
    ? depth < 200 && (Array.isArray(value) ? value : Object.values(value)).every((part) => allFinite(part, depth + 1))
    : typeof value !== "number" || Number.isFinite(value);

function fits(classifier: Classifier, width: number): boolean {
  if ("w" in classifier) return classifier.w.length === width;
  try {
    const { rows, cols } = shapeOf(classifier.supportRows);
    const parts = kernelParts(classifier);
    const seesColumns = parts.every(({ kernel }) => kernel.columns?.every((j) => j < width) ?? true);
    return cols === width && seesColumns && rows * parts.length === classifier.coefficients.length;
  } catch {
    return false;
  }
}

/** What the schema cannot say. */
function inconsistency(data: ModelData): string | undefined {
  const { label, preparation, classifiers, explanation } = data;
  const width = widthOf(preparation);
  const { only, scales } = preparation.indexed ?? {};
  const { length } = label.classes;
  const needed =
    data.task === "regression" ? !length && (label.quantiles?.length ?? 1) : length > 2 ? length : length - 1;
  if (classifiers.length !== needed) return `it has ${classifiers.length} classifiers for ${length} classes`;
  const byColumn = [only, scales, explanation?.means, explanation?.deviations];
  if (byColumn.some((list) => list && list.length !== width) || !classifiers.every((one) => fits(one, width)))
    return `its coefficients do not match its ${width} prepared columns`;
  return allFinite(data) ? undefined : "it holds a number that is not finite";
}

/** `json` is the text of a model file, or the parsed object. */
export function parseModelData(json: unknown, source = "the model"): ModelData {
  const input = typeof json === "string" ? parseJson(json, source) : json;
  if (!v.is(v.object({ format: v.literal(FORMAT) }), input))
    throw unreadable(`${source} is not a risksvm model; give the JSON that train or tune wrote`);
  if ("version" in input && Number(input.version) > VERSION)
    throw unreadable(
      `${source} has format version ${input.version}, and this release reads up to ${VERSION}; update risksvm`,
    );
  const { success, output, issues } = v.safeParse(modelSchema, migrated(input), { abortEarly: true });
  const fault = success ? inconsistency(output) : `${v.getDotPath(issues[0])} is missing or wrong`;
  if (!success || fault) throw unreadable(`${source} is damaged: ${fault}; copy it again, or train again`);
  return output;
}
