import type { Affine } from "./form/affine.js";
import type { Form } from "./form/form.js";

export type Interval = readonly [low: number, high: number];

/** The three families that scalar losses come from. Fast methods have a loop for each. */
export type LossShape =
  /** v(z) = max over s in `slopes` of s·(z + shift) − stiffness·(s − centre)²/2 */
  | { readonly family: "quadratic"; readonly shift: number; readonly stiffness: number; readonly centre: number }
  /** v(z) = (exp(rate·z) − offset)/rate */
  | { readonly family: "exponential"; readonly rate: number; readonly offset: number }
  /** v(z) = ln(1 + exp(rate·z)) */
  | { readonly family: "softplus"; readonly rate: number };

/** A convex function v of one loss. */
export interface Loss {
  readonly shape: LossShape;
  /** The closure of the range of v′, which is the domain of the conjugate. */
  readonly slopes: Interval;
  /** Where the slope jumps, if v is piecewise linear. */
  readonly kinks?: readonly number[];
  /** E v(L − shift) */
  mean(losses: Float64Array, p: Float64Array, shift: number): number;
  slope(z: number): number;
  /** v*(s), for s in `slopes`. */
  conjugate(s: number): number;
  /** A c that minimises c + E v(L − c), where it has a closed form. */
  bestShift?(losses: Float64Array, p: Float64Array): number;
  /** A bound on v(z), element by element. */
  epigraph(form: Form, z: Affine): Affine;
}

export interface RiskTraits {
  readonly monotone: boolean;
  readonly homogeneous: boolean;
  readonly polyhedral: boolean;
  /** F depends on the rows only through the distribution of the losses, so rows may be merged. */
  readonly distributional: boolean;
  /** The range of Σλ on the domain of F*: [1, 1] if translation invariant, [0, 0] for a deviation. */
  readonly mass: Interval;
  /** A number that F never falls below, and the dual objective at λ = 0 where that is finite. */
  readonly floor: number;
}

/** The exact value of a part. For one without a closed form, the solver minimises its epigraph form. */
export type Evaluate = (risk: Risk, losses: Float64Array, p: Float64Array) => number;

/** A convex function F of the losses, which have the probabilities p. */
export interface Risk {
  readonly traits: RiskTraits;
  /** F is E v(L), or the minimum over c of c + E v(L − c) if `shifted`. */
  readonly separable?: { readonly loss: Loss; readonly shifted: boolean };
  /** Why F is −∞ everywhere, if it is. */
  readonly bottomless?: string;
  /** The value takes an inner solve, so it is dear and exact to about 1e-10 only. */
  readonly implicit?: boolean;
  value?(losses: Float64Array, p: Float64Array, evaluate: Evaluate): number;
  subgradient?(losses: Float64Array, p: Float64Array): Float64Array;
  /** For a risk that weighs the losses by their rank alone: its value at a loss of 1 on rows of this mass, and 0 elsewhere. */
  distortion?(mass: number): number;
  /** The loss values between which the density λ/p of a subgradient is constant, if they are few. */
  kinks?(losses: Float64Array, p: Float64Array): readonly number[];
  epigraph(form: Form, losses: Affine, p: Float64Array): Affine;
}

/** A norm on vectors of a fixed length d. Unless it is `opaque`, zero entries may be left out of its argument. */
export interface Norm {
  readonly polyhedral: boolean;
  /** Equal for two norms only if they are the same function. */
  readonly key?: string;
  /** The norm is (Σ|x|^power)^(1/power). */
  readonly power?: number;
  /** The norm is all·‖x‖₁ + top·(the sum of the `count` largest magnitudes, the last one in part). */
  readonly sums?: { readonly all: number; readonly top: number; readonly count: number };
  /** Nothing is known but values and subgradients; it may depend on the entries' signs and order. */
  readonly opaque?: boolean;
  /** The best constants with low·‖x‖₂ ≤ ‖x‖ ≤ high·‖x‖₂. */
  proximity(): Interval;
  dual(): Norm;
  value(x: Float64Array): number;
  epigraph(form: Form, x: Affine): Affine;
}

/** A term of the regularizer: a convex, increasing function of a norm of w. */
export interface Term {
  readonly kind: "ball" | "penalty" | "squared";
  readonly norm: Norm;
  /** The radius or the weight. */
  readonly size: number;
  /** The term at ‖w‖ = length, for a w inside the ball. */
  value(length: number): number;
  /** The conjugate at ‖u‖° = dualLength. */
  conjugate(dualLength: number): number;
  epigraph(form: Form, w: Affine): Affine;
}

/** A set of probability vectors π. */
export interface UncertaintySet {
  readonly polyhedral: boolean;
  readonly distributional: boolean;
  /** The members, if there are finitely many. */
  readonly members?: readonly Float64Array[];
  /** A bound on σ(z), the supremum of π·z over the set. */
  support(form: Form, z: Affine, p: Float64Array): Affine;
}

/** A linear condition on π: row·π ≤ 0 for each row, or = 0 if `exact`. */
export interface SetConstraint {
  readonly rows: readonly Float64Array[];
  readonly exact: boolean;
}

/** What the entries may know of the data. Rows of weight 0 are already dropped. */
export interface Sample {
  readonly y: Float64Array;
  readonly p: Float64Array;
  /** The input row behind each row. */
  readonly kept: Int32Array;
  readonly inputRows: number;
  readonly inputColumns: number;
  /** An input column, on the kept rows. */
  column(index: number): Float64Array;
}
