// Kernels as the matrices see them, and the constants of their arithmetic.

/** A kernel that is a function of inner products. */
export type Formula =
  /** (gamma·x·z + coef0)^degree */
  | { readonly family: "product"; readonly gamma: number; readonly coef0: number; readonly degree: number }
  /** exp(−gamma·‖x − z‖²) */
  | { readonly family: "distance"; readonly gamma: number };

export type KernelShape =
  | Formula
  /** Row i of the data holds k(x_i, x_j) for each training row j. */
  | { readonly family: "given" }
  | { readonly family: "function"; value(x: Float64Array, z: Float64Array): number };

/** The formula behind the JSON of a linear, rbf or polynomial kernel, or one that picks a precomputed value. */
export function formulaOf(kernel: { type: string; gamma?: number; coef0?: number; degree?: number }): Formula {
  const { type, gamma = 1, coef0 = 0, degree = 1 } = kernel;
  return type === "rbf" ? { family: "distance", gamma } : { family: "product", gamma, coef0, degree };
}

const LEAST_EXPONENT = -1023;
/** Adding this rounds to a whole number, and leaves that number's biased exponent in the low bits. */
const ROUNDER = 1.5 * 2 ** 52 + 1023;
const { LN2 } = Math;
const SQUARE = LN2 * LN2;
/** 2^r = (even + odd)/(even − odd) to 1e-15 for |r| ≤ ½: the [5/5] Padé approximant, with a leading coefficient of 1. */
const [C0, C1, C2, C3, C4] = [
  30240 / (SQUARE * SQUARE * LN2),
  15120 / (SQUARE * SQUARE),
  3360 / (SQUARE * LN2),
  420 / SQUARE,
  30 / LN2,
];
export const POWER_CONSTANTS = [LEAST_EXPONENT, ROUNDER, C0, C1, C2, C3, C4];

/** A row's size is rate·‖x − centre‖², and an rbf value is 2^(2·rate·product − both sizes). */
export const rateOf = (formula: Formula) => (formula.family === "distance" ? formula.gamma * Math.LOG2E : 1);

/** Between two rows of a larger size, that difference of large numbers has an error above 1e-12. */
export const FAR = 2000;

/** Whether an exponent lost its digits and matters, so that the distance must be summed directly. */
export const isBlurred = (exponent: number, size: number, otherSize: number) =>
  size > FAR && otherSize > FAR && !(exponent < LEAST_EXPONENT - 1e-12 * (size + otherSize));
