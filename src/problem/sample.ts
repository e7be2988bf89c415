import type { Sample } from "../catalogue/types.js";
import { describeValue, InputError } from "../errors.js";
import { gather, largest, positiveIndices, scaled, sum } from "../linalg/arrays.js";
import type { Rows } from "../linalg/rows.js";
import { entryOf, isList, shapeOf } from "../linalg/rows.js";

export interface Data {
  readonly x: Rows;
  /** +1 or −1 for each row, or what the spec's loss takes: amounts, counts, or classes from 0. */
  readonly y: ArrayLike<number>;
  /** Rows of weight 0 are dropped; the other weights are normalised to add up to 1. */
  readonly weights?: ArrayLike<number>;
  /** Added to each row's score. */
  readonly offset?: ArrayLike<number>;
}

const isUsable = (value: unknown) => typeof value === "number" && Math.abs(value) <= 1e100;

function checkLength(list: unknown, name: string, rows: number): void {
  if (!isList(list))
    throw new InputError(`${name} is ${describeValue(list)}; give an array with one number for each row`);
  if (list.length !== rows)
    throw new InputError(`${name} has ${list.length} entries but x has ${rows} rows; give one for each row`);
}

/** Checks that labels, weights and offsets are numbers, drops the rows of weight 0 and normalises the other weights. */
export function readSample(data: Data): Sample {
  if (typeof data !== "object" || data === null)
    throw new InputError(`the data is ${describeValue(data)}; give { x, y }, and weights if the rows have any`);
  const unknown = Object.keys(data).find((key) => /^weight$|^sample_?weights?$/i.test(key));
  if (unknown) throw new InputError(`data.${unknown} is not a known field; row weights go in data.weights`);
  const { x, y, weights, offset } = data;
  const { rows, cols } = shapeOf(x);
  if (rows === 0) throw new InputError("x has no rows; give at least one");
  checkLength(y, "y", rows);
  if (weights !== undefined) checkLength(weights, "weights", rows);

  if (offset !== undefined) checkLength(offset, "offset", rows);

  const masses = new Float64Array(rows);
  for (let i = 0; i < rows; i++) {
    if (!isUsable(y[i]))
      throw new InputError(
        `y[${i}] is ${describeValue(y[i])}; labels must be 1 or -1, or finite numbers under another loss (fit takes any labels)`,
        { code: "data", field: "y", row: i },
      );
    if (offset && !isUsable(offset[i]))
      throw new InputError(`offset[${i}] is ${describeValue(offset[i])}; give a finite number`, {
        code: "data",
        field: "offset",
        row: i,
      });
    const weight = weights ? weights[i] : 1;
    if (!(typeof weight === "number" && weight >= 0 && weight < Infinity))
      throw new InputError(
        `weights[${i}] is ${describeValue(weight)}; give a finite number of at least 0 (0 drops the row)`,
        { code: "data", field: "weights", row: i },
      );
    masses[i] = weight;
  }
  const kept = positiveIndices(masses);
  if (kept.length === 0)
    throw new InputError("all weights are 0; give some rows a weight above 0", { code: "data", field: "weights" });

  const relative = weights ? scaled(gather(masses, kept), 1 / largest(masses)) : undefined;
  return {
    y: gather(y, kept),
    offset: offset && gather(offset, kept),
    p: relative ? scaled(relative, 1 / sum(relative)) : masses.fill(1 / rows),
    kept,
    inputRows: rows,
    inputColumns: cols,
    column: (index) => Float64Array.from(kept, (i) => entryOf(x, i, index)),
  };
}
