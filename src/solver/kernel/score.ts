import { InputError } from "../../errors.js";
import { RowReader, spread } from "../../linalg/kernel/reader.js";
import { kernelSums } from "../../linalg/kernel/score.js";
import { formulaOf } from "../../linalg/kernel/shape.js";
import { type Rows, shapeOf } from "../../linalg/rows.js";
import { drain } from "../../linalg/steps.js";
import type { KernelClassifier } from "./types.js";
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
  const sums =
    kernel.type === "custom"
      ? customSums(checkedKernel(kernel.value), supportRows, coefficients, x, rows)
      : drain(kernelSums(formulaOf(kernel), supportRows, coefficients, x));
  const overflowed = sums.findIndex((sum) => !Number.isFinite(sum));
  if (overflowed >= 0)
    throw new InputError(
      `the kernel overflows on row ${overflowed} (counted from 0); scale it as the training rows were`,
    );
  return sums.map((sum) => sum - b);
}

function customSums(
  value: (x: Float64Array, z: Float64Array) => number,
  supportRows: Rows,
  coefficients: ArrayLike<number>,
  x: Rows,
  length: number,
): Float64Array {
  const [known, fresh] = [new RowReader(supportRows), new RowReader(x)];
  const support = Array.from(coefficients, (_, j) => spread(known.read(j), known.cols));
  return Float64Array.from({ length }, (_, i) => {
    const row = spread(fresh.read(i), fresh.cols);
    return support.reduce((sum, other, j) => sum + coefficients[j] * value(other, row), 0);
  });
}
