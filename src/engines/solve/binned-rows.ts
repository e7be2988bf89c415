// Prepared rows, which may be binned, beside rows that are given as vectors.
import type { PreparedRows } from "../../encoders/blocks.js";
import { gather } from "../../linalg/arrays.js";
import { type Interpolated, nodeBasis, nodeMasses, termsOf } from "../../linalg/binned/rows.js";
import { type DenseRows, eachEntry, isBinned, type SparseRows } from "../../linalg/rows.js";

/** xᵀ·u */
export function transposedProduct(x: PreparedRows, u: Float64Array): Float64Array {
  const total = new Float64Array(x.cols);
  const plain = isBinned(x) ? x.plain : x;
  for (let i = 0; i < plain.rows; i++)
    eachEntry(plain, i, (j, value) => {
      total[j] += u[i] * value;
    });
  if (!isBinned(x)) return total;
  for (const { axes, start, ...term } of termsOf(x)) {
    const [basis, { width }] = [nodeBasis(term), term];
    for (const [node, mass] of nodeMasses(axes, u, x.places).entries())
      for (let j = 0; j < width; j++) total[start + j] += mass * basis[node * width + j];
  }
  return total;
}

type Vectors = ReadonlyMap<number, Float64Array>;

function plainWith(x: DenseRows | SparseRows, vectors: Vectors): DenseRows {
  const { rows, cols } = x;
  const values = new Float64Array(rows * cols);
  for (let i = 0; i < rows; i++)
    eachEntry(x, i, (j, value) => {
      values[i * cols + j] = value;
    });
  for (const [i, vector] of vectors) values.set(vector.subarray(0, cols), i * cols);
  return { rows, cols, values };
}

/** Far beyond any cell. */
const codeOf = (k: number) => 1e300 * (1 + k / 1024);

/** Each vector gets a code on each axis. There the first basis holds the vector, and any second one holds ones. */
function termWith(
  { width, start, ...term }: Interpolated & { start: number },
  vectors: Vectors,
  places?: Int32Array,
): Interpolated {
  const codes = Array.from(vectors, (_, k) => codeOf(k));
  const axes = term.axes.map((axis) => {
    const values = places ? gather(axis.values, places) : axis.values.slice();
    for (const [k, i] of [...vectors.keys()].entries()) values[i] = codes[k];
    return { knots: axis.knots, codes: [...axis.codes, ...codes], values };
  });
  const bases = term.bases.map((basis, side) => {
    const added = [...vectors.values()].flatMap((vector) =>
      Array.from(vector.subarray(start, start + width), (value) => (side ? 1 : value)),
    );
    // The node of the missing values stays the last.
    return Float64Array.from([...basis.subarray(0, -width), ...added, ...basis.subarray(-width)]);
  });
  return { width, axes, bases };
}

/** The rows, of which those at the map's places are replaced by its vectors. */
export function withVectorRows(x: PreparedRows, vectors: Vectors): PreparedRows {
  if (vectors.size === 0) return x;
  if (!isBinned(x)) return plainWith(x, vectors);
  const terms = termsOf(x).map((term) => termWith(term, vectors, x.places));
  return { ...x, plain: plainWith(x.plain, vectors), terms, places: undefined } as PreparedRows;
}
