import type { ModelData } from "../../model/model-data.js";
import { quantileNames } from "../../tasks/predictions.js";
import { RUNTIME } from "./standalone.generated.js";

/** A string literal that is also safe inside a page's script element. */
const literal = (text: string) =>
  `'${text.replace(/[\\']/g, "\\$&").replace(/[<\u2028\u2029]/g, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`)}'`;

/** An ES module without imports. */
export function toJs({ task, label, preparation, classifiers, calibration }: ModelData): string {
  const scoring = classifiers.map(({ spec, ...rest }) => rest);
  const data = { task, label, preparation, classifiers: scoring, calibration };
  const input = preparation.indexed
    ? "an array of rows such as {3: 0.5, 17: 1}"
    : "an array of objects, or an object of columns";
  const rows = preparation.indexed ? "runtime.indexedTable(rows)" : "rows";
  return `// A model exported by risksvm (MIT licence). Each function takes ${input}.
${RUNTIME}
const model = runtime.open(JSON.parse(${literal(JSON.stringify(data))}));
const options = { allowDrift: true };

export const classes = model.classes;
export const predict = (rows) => model.predict(${rows}, options);
export const score = (rows) => model.score(${rows}, options);
${calibration ? `export const probability = (rows) => model.probability(${rows}, options);\n` : ""}${
  quantileNames(label).length > 0
    ? `export const quantiles = (rows) => model.decide(${rows}, options).quantiles;\n`
    : ""
}`;
}
