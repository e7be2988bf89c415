// What all kernels share: how a kernel turns into a problem, and how much of it is kept.
import * as v from "valibot";
import type { KernelShape } from "../../linalg/kernel/shape.js";
import { type Define, defineEntry, numberThat, oneOf, positive } from "../entry.js";

export const STRATEGIES = ["representer", "dual", "coefficients"] as const;

export interface KernelOptions {
  /**
   * - `representer` (the default): w holds coordinates along the eigenvectors of the kernel matrix.
   * - `dual`: the same problem, but the classifier is read off the dual solution.
   * - `coefficients`: w holds one coefficient for each training row. The kernel may be indefinite.
   */
  strategy?: (typeof STRATEGIES)[number];
  /** Keeps only this many leading eigenvectors. */
  rank?: number;
  /** Approximates the kernel from at most this many training rows, chosen by randomly pivoted Cholesky. */
  landmarks?: number;
  /** The memory for kernel values in MiB; 1024 by default. It affects only the speed. */
  cache?: number;
}

export interface Kernel extends KernelOptions {
  shape(defaultGamma: () => number): KernelShape;
  /** The dimension of the feature space, if the kernel is positive semidefinite by its formula. */
  readonly dimension?: number;
}

export const defineKernel: Define<Kernel> = defineEntry<Kernel>();

export const wholeNumber = (most: number) =>
  numberThat((value) => Number.isInteger(value) && value >= 1 && value <= most, `a whole number from 1 to ${most}`);

export const optionFields = {
  strategy: v.optional(oneOf(STRATEGIES)),
  rank: v.optional(wholeNumber(1e9)),
  landmarks: v.optional(wholeNumber(1e9)),
  cache: v.optional(numberThat((value) => value >= 1 && value <= 3072, "a number of MiB from 1 to 3072")),
};

export const gammaField = v.optional(positive);

export const buildGamma = (gamma: number | undefined): { gamma?: number } => (gamma === undefined ? {} : { gamma });
