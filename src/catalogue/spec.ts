import type * as modelConstraints from "./constraints/index.js";
import type * as kernels from "./kernels/index.js";
import type * as losses from "./losses/index.js";
import type { GroupedSpec } from "./norms/grouped.js";
import type * as norms from "./norms/index.js";
import type * as risks from "./risks/index.js";
import type { MaxOfSpec } from "./risks/max-of.js";
import type { OceSpec } from "./risks/oce.js";
import type { SumSpec } from "./risks/sum.js";
import type { WorstCaseSpec } from "./risks/worst-case.js";
import type * as constraints from "./sets/constraints/index.js";
import type * as sets from "./sets/index.js";
import type * as terms from "./terms/index.js";

/** The risks that hold other risks. TypeScript cannot infer a type that refers to itself. */
type Nesting = { maxOf: MaxOfSpec; oce: OceSpec; sum: SumSpec; worstCase: WorstCaseSpec };

export type RiskSpec = ReturnType<(typeof risks)[Exclude<keyof typeof risks, keyof Nesting>]> | Nesting[keyof Nesting];
export type NormSpec = ReturnType<(typeof norms)[Exclude<keyof typeof norms, "grouped">]> | GroupedSpec;
export type TermSpec = ReturnType<(typeof terms)[keyof typeof terms]>;
export type KernelSpec = ReturnType<(typeof kernels)[keyof typeof kernels]>;
export type SetSpec = ReturnType<(typeof sets)[keyof typeof sets]>;
export type ConstraintSpec = ReturnType<(typeof constraints)[keyof typeof constraints]>;

export type LossSpec = ReturnType<(typeof losses)[keyof typeof losses]>;
export type ModelConstraintSpec = ReturnType<(typeof modelConstraints)[keyof typeof modelConstraints]>;

/** A kernel of a list. It sees the given columns, counted from 0, or else all. */
export type KernelOnColumns = KernelSpec & { columns?: ArrayLike<number> };

/** Minimise risk(L) + Σ regularizer(w) over w and b, where L_i is the loss of the score w·x_i − b. Plain JSON. */
export interface Spec {
  /** `margin`, which is −y·score, by default. Any other needs a monotone risk. */
  loss?: LossSpec;
  risk: RiskSpec;
  /** The terms add up. Without any, w is free. */
  regularizer?: readonly TermSpec[];
  /** Bounds on other risks, and on linear functions of w. */
  constraints?: readonly ModelConstraintSpec[];
  /** Requires w ≥ 0. */
  nonnegative?: boolean;
  /** 1, −1 or 0 for each column: requires signs_j·w_j ≥ 0. */
  signs?: ArrayLike<number>;
  /** With false, b = 0. */
  intercept?: boolean;
  /** Guards against each row moving by up to `size` in the given norm; a list gives each column its own size. The risk must be monotone. */
  noise?: { norm: NormSpec; size: number | ArrayLike<number> };
  /** Replaces the rows by their images under a kernel. The result then has support rows in place of w. */
  kernel?: KernelSpec;
  /** The score is a sum with a function for each kernel, and every norm measures the vector of their lengths. */
  kernels?: readonly KernelOnColumns[];
}

/** Whether the model is made of kernel functions, and so has no w. */
export const isKernelSpec = (spec?: Partial<Spec>) => spec?.kernel !== undefined || spec?.kernels !== undefined;
