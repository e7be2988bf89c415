import type { KernelSpec } from "../../catalogue/spec.js";
import { InputError } from "../../errors.js";
import { gather, plusScaled, range } from "../../linalg/arrays.js";
import { RowReader, spread } from "../../linalg/kernel/reader.js";
import { kernelSums } from "../../linalg/kernel/score.js";
import { formulaOf } from "../../linalg/kernel/shape.js";
import { placesOfColumns } from "../../linalg/multi-output.js";
import type { DenseRows } from "../../linalg/rows.js";
import { checkRow, type Rows, shapeOf, someColumns } from "../../linalg/rows.js";
import { drain } from "../../linalg/steps.js";
import type { KernelClassifier, KernelSum } from "./types.js";
import { checkedKernel } from "./user-kernel.js";

export function kernelScores({ kernel, supportRows, coefficients, b }: KernelClassifier, x: Rows): Float64Array {
  const { rows, cols } = shapeOf(x);
  if (rows === 0) return new Float64Array(0);
  if (cols !== supportRows.cols)
    throw new InputError(
      kernel.type === "precomputed"
        ? `x has ${cols} columns, but a precomputed kernel needs one for each of the ${supportRows.cols} training ` +
            "rows; give k(new row, training row) for all of them, in their order"
        : `x has ${cols} columns, but the classifier was trained on ${supportRows.cols}; give the same columns`,
    );
  const intercepts = typeof b === "number" ? [b] : b;
  const outputs = intercepts.length;
  const sums =
    kernel.type === "sum"
      ? sumOfKernels(kernel, supportRows, coefficients, x, outputs)
      : oneKernel(kernel, supportRows, coefficients, x, outputs);
  const overflowed = sums.findIndex((sum) => !Number.isFinite(sum));
  if (overflowed >= 0)
    throw new InputError(
      `the kernel overflows on row ${Math.floor(overflowed / outputs)} (counted from 0); scale it as the training rows were`,
    );
  return sums.map((sum, at) => sum - intercepts[at % outputs]);
}

const oneKernel = (
  kernel: KernelSpec,
  supportRows: DenseRows,
  coefficients: ArrayLike<number>,
  x: Rows,
  outputs: number,
) =>
  kernel.type === "custom"
    ? customSums(checkedKernel(kernel.value), supportRows, coefficients, x, outputs)
    : drain(kernelSums(formulaOf(kernel), supportRows, coefficients, x, outputs));

function sumOfKernels(
  { kernels }: KernelSum,
  supportRows: DenseRows,
  coefficients: ArrayLike<number>,
  x: Rows,
  outputs: number,
) {
  const { rows } = supportRows;
  let total: Float64Array = new Float64Array(shapeOf(x).rows * outputs);
  for (let i = 0; i < total.length / outputs; i++) checkRow(x, i);
  for (const [j, { columns, ...kernel }] of kernels.entries()) {
    const own = gather(coefficients, placesOfColumns(range(j * rows, (j + 1) * rows), kernels.length * rows, outputs));
    if (!own.some(Boolean)) continue;
    const sums = oneKernel(kernel, someColumns(supportRows, columns), own, someColumns(x, columns), outputs);
    total = plusScaled(total, 1, sums);
  }
  return total;
}

function customSums(
  value: (x: Float64Array, z: Float64Array) => number,
  supportRows: Rows,
  coefficients: ArrayLike<number>,
  x: Rows,
  outputs: number,
): Float64Array {
  const [known, fresh] = [new RowReader(supportRows), new RowReader(x)];
  const support = Array.from({ length: coefficients.length / outputs }, (_, j) => spread(known.read(j), known.cols));
  const sums = new Float64Array(shapeOf(x).rows * outputs);
  for (let at = 0; at < sums.length; at += outputs) {
    const row = spread(fresh.read(at / outputs), fresh.cols);
    for (const [j, other] of support.entries()) {
      const entry = value(other, row);
      for (let k = 0; k < outputs; k++) sums[at + k] += coefficients[k * support.length + j] * entry;
    }
  }
  return sums;
}
