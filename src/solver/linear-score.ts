import { InputError } from "../errors.js";
import { addInterpolated, nodeValues, termsOf } from "../linalg/binned/rows.js";
import { checkRow, isBinned, isNested, isSparse, type Rows, shapeOf } from "../linalg/rows.js";

export interface LinearClassifier {
  readonly w: ArrayLike<number>;
  /** With K classes, a list, and w then holds K rows one after the other. */
  readonly b: number | ArrayLike<number>;
}

/** The score w·x − b of each row. With K classes, each row's K scores lie together. */
export function linearScores({ w, b }: LinearClassifier, x: Rows): Float64Array {
  const { rows, cols } = shapeOf(x);
  if (typeof b !== "number") {
    const [all, width] = [Float64Array.from(w), w.length / b.length];
    const scores = new Float64Array(rows * b.length);
    for (let k = 0; k < b.length; k++) {
      const own = linearScores({ w: all.subarray(k * width, (k + 1) * width), b: b[k] }, x);
      for (let i = 0; i < rows; i++) scores[i * b.length + k] = own[i];
    }
    return scores;
  }
  if (rows > 0 && cols !== w.length)
    throw new InputError(`x has ${cols} columns, but the classifier was trained on ${w.length}; give the same columns`);
  if (isBinned(x)) {
    const scores = linearScores({ w: Array.from({ length: x.plain.cols }, (_, j) => w[j]), b }, x.plain);
    for (const term of termsOf(x)) addInterpolated(term.axes, nodeValues(term, w, term.start), scores, x.places);
    return scores;
  }
  const scores = new Float64Array(rows);
  for (let i = 0; i < rows; i++) {
    const product = isSparse(x)
      ? sparseProduct(w, x.indices, x.values, x.indptr[i], x.indptr[i + 1])
      : denseProduct(w, isNested(x) ? x[i] : x.values, isNested(x) ? 0 : i * cols);
    if (!Number.isFinite(product)) checkRow(x, i);
    scores[i] = product - b;
  }
  return scores;
}

const numeric = (value: unknown) => (typeof value === "number" ? value : Number.NaN);

function denseProduct(w: ArrayLike<number>, values: ArrayLike<number>, from: number): number {
  let sum = 0;
  for (let j = 0; j < w.length; j++) sum += w[j] * numeric(values[from + j]);
  return sum;
}

function sparseProduct(
  w: ArrayLike<number>,
  indices: ArrayLike<number>,
  values: ArrayLike<number>,
  from: number,
  to: number,
) {
  let sum = 0;
  for (let k = from; k < to; k++) sum += w[indices[k]] * numeric(values[k]);
  return sum;
}
