import type { Sample } from "../catalogue/types.js";
import { describeValue, InputError } from "../errors.js";
import { gather, largest, positiveIndices, scaled, sum } from "../linalg/arrays.js";
import { entryOf, isList, shapeOf } from "../linalg/rows.js";
import type { Data } from "./types.js";

function checkLength(list: unknown, name: string, rows: number): void {
  if (!isList(list))
    throw new InputError(`${name} is ${describeValue(list)}; give an array with one number for each row`);
  if (list.length !== rows)
    throw new InputError(`${name} has ${list.length} entries but x has ${rows} rows; give one for each row`);
}

/** Checks the labels and weights, drops the rows of weight 0 and normalises the other weights. */
export function readSample(data: Data): Sample {
  if (typeof data !== "object" || data === null)
    throw new InputError(`the data is ${describeValue(data)}; give { x, y }, and weights if the rows have any`);
  const unknown = Object.keys(data).find((key) => /^weight$|^sample_?weights?$/i.test(key));
  if (unknown) throw new InputError(`data.${unknown} is not a known field; row weights go in data.weights`);
  const { x, y, weights } = data;
  const { rows, cols } = shapeOf(x);
  if (rows === 0) throw new InputError("x has no rows; give at least one row of each class");
  checkLength(y, "y", rows);
  if (weights !== undefined) checkLength(weights, "weights", rows);

  const masses = new Float64Array(rows);
  for (let i = 0; i < rows; i++) {
    if (y[i] !== 1 && y[i] !== -1)
      throw new InputError(`y[${i}] is ${describeValue(y[i])}; labels must be 1 or -1 (fit takes any labels)`);
    const weight = weights ? weights[i] : 1;
    if (!(typeof weight === "number" && weight >= 0 && weight < Infinity))
      throw new InputError(
        `weights[${i}] is ${describeValue(weight)}; give a finite number of at least 0 (0 drops the row)`,
      );
    masses[i] = weight;
  }
  const kept = positiveIndices(masses);
  if (kept.length === 0) throw new InputError("all weights are 0; give some rows of each class a weight above 0");
  const labels = gather(y, kept);
  if (!labels.includes(-labels[0]))
    throw new InputError(
      `every row${weights ? " with a weight above 0" : ""} has the label ${labels[0]}; training needs both classes`,
    );

  const relative = weights ? scaled(gather(masses, kept), 1 / largest(masses)) : undefined;
  return {
    y: labels,
    p: relative ? scaled(relative, 1 / sum(relative)) : masses.fill(1 / rows),
    kept,
    inputRows: rows,
    inputColumns: cols,
    column: (index) => Float64Array.from(kept, (i) => entryOf(x, i, index)),
  };
}

/** P₊ and P₋. */
export function classMasses({ y, p }: Pick<Sample, "y" | "p">): Float64Array {
  let [positive, negative] = [0, 0];
  // Adding up in blocks keeps the errors of many equal terms from piling up.
  for (let from = 0; from < y.length; from += 1024) {
    let [plus, minus] = [0, 0];
    for (let i = from, to = Math.min(y.length, from + 1024); i < to; i++) {
      plus += p[i] * (1 + y[i]);
      minus += p[i] * (1 - y[i]);
    }
    [positive, negative] = [positive + plus, negative + minus];
  }
  return Float64Array.of(positive / (positive + negative), negative / (positive + negative));
}
