import type * as constraints from "./constraints/index.js";
import type * as norms from "./norms/index.js";
import type * as risks from "./risks/index.js";
import type * as sets from "./sets/index.js";
import type * as terms from "./terms/index.js";

type SpeltBy<Builders> = Builders[keyof Builders] extends (...args: never) => infer Spelt ? Spelt : never;

export type RiskSpec = SpeltBy<typeof risks>;
export type NormSpec = SpeltBy<typeof norms>;
export type TermSpec = SpeltBy<typeof terms>;
export type SetSpec = SpeltBy<typeof sets>;
export type ConstraintSpec = SpeltBy<typeof constraints>;

/** Minimise risk(L) + Σ regularizer(w) over w and b, where L_i = −y_i·(w·x_i − b). Plain JSON. */
export interface Spec {
  risk: RiskSpec;
  /** The terms add up. Without any, w is free. */
  regularizer?: readonly TermSpec[];
  /** Requires w ≥ 0. */
  nonnegative?: boolean;
  /** 1, −1 or 0 for each column: requires signs_j·w_j ≥ 0. */
  signs?: ArrayLike<number>;
  /** With false, b = 0. */
  intercept?: boolean;
  /** Guards against each row moving by up to `size` in the given norm. The risk must be monotone. */
  noise?: { norm: NormSpec; size: number };
}
