// The code inside a `js` export. The build bundles it into one text, so it reads rows exactly as the library does.

import { InputError } from "../../errors.js";
import type { DenseRows, Rows, SparseRows } from "../../linalg/rows.js";
import { someColumns } from "../../linalg/rows.js";
import type { KernelData } from "../../model/kernel-data.js";
import type { KernelPart } from "../../model/kernel-parts.js";
import { kernelParts } from "../../model/kernel-parts.js";
import { Model } from "../../model/model.js";
import type { ModelData } from "../../model/model-data.js";
import type { Table } from "../../table/table.js";

/** Each row in turn, in one reused array. */
export function* denseRows(x: DenseRows & Partial<SparseRows>): Generator<Float64Array> {
  const { rows, cols, values, indptr, indices } = x;
  const row = new Float64Array(cols);
  for (let i = 0; i < rows; i++) {
    if (indptr && indices) {
      row.fill(0);
      for (let k = indptr[i]; k < indptr[i + 1]; k++) row[indices[k]] += values[k];
    } else for (let j = 0; j < cols; j++) row[j] = values[i * cols + j];
    yield row;
  }
}

function kernelAt(kernel: KernelPart["kernel"], x: Float64Array, z: Float64Array): number {
  let sum = 0;
  if (kernel.type === "rbf") {
    for (let j = 0; j < x.length; j++) sum += (x[j] - z[j]) ** 2;
    return Math.exp(-kernel.gamma * sum);
  }
  for (let j = 0; j < x.length; j++) sum += x[j] * z[j];
  return kernel.type === "linear" ? sum : (kernel.gamma * sum + kernel.coef0) ** kernel.degree;
}

function scores(classifier: KernelData & { b: number }, x: Rows): Float64Array {
  const sums = new Float64Array((x as DenseRows).rows).fill(-classifier.b);
  for (const { kernel, coefficients } of kernelParts(classifier)) {
    const supportRows = someColumns(classifier.supportRows, kernel.columns);
    let at = 0;
    for (const row of denseRows(someColumns(x as DenseRows, kernel.columns))) {
      let i = 0;
      for (const support of denseRows(supportRows)) sums[at] += coefficients[i++] * kernelAt(kernel, support, row);
      at++;
    }
  }
  return sums;
}

export const open = (data: ModelData) => new Model(data, scores);

/** Rows such as {3: 0.5, 17: 1}, for a model that was trained on a LIBSVM file. */
export function indexedTable(rows: readonly Record<number, number>[]): Table {
  const entries = rows.map((row) => Object.entries(row));
  const indptr = [0];
  for (const row of entries) indptr.push(indptr[indptr.length - 1] + row.length);
  const indices = entries.flat().map(([index]) => Number(index));
  if (!indices.every(Number.isInteger)) throw new InputError("give each row by its indices, such as {3: 0.5, 17: 1}");
  const indexed = { rows: rows.length, cols: 0, indptr, indices, values: entries.flat().map(([, value]) => value) };
  return { source: "the table", rowCount: rows.length, columns: [], indexed };
}
