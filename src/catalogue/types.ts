import type { Address, Workspace } from "../linalg/workspace.js";
import type { Context } from "./entry.js";
import type { Affine, Block } from "./form/affine.js";
import type { Form } from "./form/form.js";
import type { Grouping } from "./norms/grouping.js";
import type { SmoothLinkMaker, SmoothRiskMaker } from "./smooth/types.js";

export type Interval = readonly [low: number, high: number];

/** A formula in SQL. The value and the curvature may use the slope by its name. */
export interface LossSql {
  readonly value: string;
  readonly slope: string;
  readonly curvature: string;
  /** Past this argument the formulas are cut off, so that sums cannot overflow. */
  readonly limit: number;
}

/** A convex function v of one number. */
export interface ScalarLoss {
  /** The closure of the range of v′, which is the domain of the conjugate. */
  readonly slopes: Interval;
  /** Where the slope jumps, if v is piecewise linear. */
  readonly kinks?: readonly number[];
  readonly strictlyConvex: boolean;
  /** If the conjugate is the parabola stiffness·(s − centre)²/2 − shift·s. */
  readonly quadratic?: { readonly shift: number; readonly stiffness: number; readonly centre: number };
  /** If the conjugate is an entropy, divided by this. */
  readonly entropyRate?: number;
  /** v as the loops of assembly/losses.ts read it. */
  readonly simd: readonly number[];
  /** E v(L − shift) */
  mean(losses: Float64Array, p: Float64Array, shift: number): number;
  value(z: number): number;
  slope(z: number): number;
  /** v*(s) and its derivative, for s in `slopes`. */
  conjugate(s: number): number;
  conjugateSlope(s: number): number;
  /** A c that minimises slope·c + E v(L − c), where it has a closed form. The slope is 1 by default. */
  bestShift?(losses: Float64Array, p: Float64Array, slope?: number): number;
  /** The minimum over c of c + E v(L − c), where it follows from E v(L) and E v′(L) alone. */
  oceFrom?(mean: number, meanSlope: number): number;
  /** v at the expression z. `literal` writes a number, and the column `slope` will hold v′(z). */
  sql(z: string, literal: (value: number) => string, slope: string): LossSql;
  /** v* at the expression s, for a loss that takes targets. */
  conjugateSql?(s: string, literal: (value: number) => string): string;
  /** A bound on v(z), element by element. */
  epigraph(form: Form, z: Affine): Affine;
}

/** With targets t, row i has the Fenchel–Young loss v(z) + v*(t_i) − t_i·z, which is 0 where v′(z) = t_i. */
export interface RowLoss {
  readonly loss: ScalarLoss;
  readonly targets?: Float64Array;
}

/** F is E v(L) or, as an optimised certainty equivalent, the minimum over c of c + E v(L − c). */
export interface Separable extends RowLoss {
  readonly oce: boolean;
}

/** A link in SQL. Each step names further columns, which the later steps and the other formulas may use. */
export interface LinkSql extends Omit<LossSql, "slope"> {
  readonly steps: readonly Readonly<Record<string, string>>[];
  /** A subgradient, with an entry for each argument. */
  readonly slopes: readonly string[];
}

/** The convex function from a row's arguments z, one for each output, to its loss L. */
export interface Link {
  readonly nonnegative: boolean;
  readonly homogeneous: boolean;
  readonly polyhedral: boolean;
  /** The link of one argument, if it is of this form. */
  readonly scalar?: RowLoss;
  /** z holds the arguments row by row. */
  values(z: Float64Array): Float64Array;
  /** A bound on the losses of the arguments' block. */
  epigraph(form: Form, z: readonly Affine[]): Affine;
  /** `label` is the row's class or target. The curvature is the trace of the Hessian, or 1 for a polyhedral link. */
  sql(z: readonly string[], label: string, literal: (value: number) => string): LinkSql;
  readonly smoothed?: SmoothLinkMaker;
  /** The same link on some of the rows, if it depends on them. */
  onRows?(rows: Int32Array): Link;
}

/** How a row's scores s become its arguments: z = factor·s + offset. */
export interface LossRows {
  /** 1 or −1. */
  readonly factors: Float64Array;
  readonly offsets?: Float64Array;
  /** Counted from 0. Rows of one stratum share their factor and, if it has any, their label's class. */
  readonly strata: Int32Array;
}

/** What a row's scores cost, given its label. */
export interface Loss {
  /** What it takes as y: ±1, whole numbers from 0, any numbers, or numbers from 0 whose mean is exp(score). */
  readonly labels: "signs" | "classes" | "amounts" | "counts";
  /** The quantile of the amounts that a score stands for, if the loss was chosen by one. */
  readonly quantile?: number;
  /** The scores that a row has. */
  readonly outputs: number;
  /** Without one, L = z. */
  readonly link?: Link;
  /** For a loss on pairs of rows: a spec's risk of those losses, as a function of the rows' arguments. */
  riskOfPairs?(spec: unknown, context: Context): Risk;
  /** Checks the labels. */
  rows(hasIntercept: boolean): LossRows;
}

/** The rows of one class, with their probabilities within it. */
export interface PairClass {
  readonly rows: Int32Array;
  readonly masses: Float64Array;
}

export interface RiskTraits {
  readonly monotone: boolean;
  readonly homogeneous: boolean;
  readonly polyhedral: boolean;
  /** Some part of F has a kink for each row, at which many rows gather. A polyhedral F need not say so. */
  readonly kinked?: boolean;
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
  readonly separable?: Separable;
  /** The separable risk that F equals on these probabilities, if it is not separable on all. */
  separableOn?(p: Float64Array): Separable;
  /** F is this risk of the sums L_i + L_j, over all pairs of a row from each class. */
  readonly pairs?: { readonly risk: Risk; readonly classes: readonly PairClass[]; readonly count: number };
  /** Why F is −∞ everywhere, if it is. */
  readonly improper?: string;
  /** The value takes an inner solve, so it is dear and exact to about 1e-10 only. */
  readonly implicit?: boolean;
  value?(losses: Float64Array, p: Float64Array, evaluate: Evaluate): number;
  subgradient?(losses: Float64Array, p: Float64Array): Float64Array;
  /** For a risk that weighs the losses by their rank alone: its value at a loss of 1 on rows of this mass, and 0 elsewhere. */
  distortion?(mass: number): number;
  /** The loss values between which the density λ/p of a subgradient is constant, if they are few. */
  kinks?(losses: Float64Array, p: Float64Array): readonly number[];
  epigraph(form: Form, losses: Affine, p: Float64Array): Affine;
  /** For Newton's method, on data that is too large for the epigraph form. */
  readonly smoothed?: SmoothRiskMaker;
}

/** Replaces x, which is padded with a zero, by the w that minimises step·γ(w) + ‖w − x‖²/2. */
export type ProximalMap = (x: Address, step: number) => void;

/** A norm on vectors of a fixed length d. Unless it is `opaque`, it depends only on the entries' magnitudes. */
export interface Norm {
  readonly polyhedral: boolean;
  /** Equal for two norms only if they are the same function. */
  readonly key?: string;
  /** The norm is (Σ|x|^power)^(1/power). */
  readonly power?: number;
  /** The norm is all·‖x‖₁ + top·(the sum of the `count` largest magnitudes, the last one in part). */
  readonly sums?: { readonly all: number; readonly top: number; readonly count: number };
  /** The norm is `outer` of the groups' weighted Euclidean lengths. */
  readonly grouped?: { readonly grouping: Grouping; readonly outer: Norm };
  /**
   * If a term in it holds weights, or whole groups, at exactly 0: the share of ‖u‖° that the correlation of one more
   * must pass when so many are in use.
   */
  threshold?(inUse: number): number;
  /** Nothing is known but values and subgradients; it may depend on the entries' signs and order. */
  readonly opaque?: boolean;
  /** The best constants with low·‖x‖₂ ≤ ‖x‖ ≤ high·‖x‖₂. */
  proximity(): Interval;
  dual(): Norm;
  value(x: Float64Array): number;
  epigraph(form: Form, x: Affine): Affine;
  /** The w that minimises amount·‖w‖ + ‖w − x‖²/2. */
  shrink?(x: Float64Array, amount: number): Float64Array;
  /** The map of a term in this norm, on vectors of the given length. */
  proximalMap?(workspace: Workspace, term: Term, length: number): ProximalMap;
  /** The norm of vectors that are 0 but at these places, as a function of those entries. By default it is unchanged. */
  restrict?(places: Int32Array): Norm;
}

/** A term of the regularizer: a convex, increasing function of the length ‖w‖. One of its three parameters is set. */
export interface Term {
  readonly norm: Norm;
  /** The greatest length that it allows. */
  readonly radius?: number;
  /** Its first derivative by the length, if that is constant. */
  readonly slope?: number;
  /** Its second derivative by the length, if that is constant and above 0. */
  readonly curvature?: number;
  /** The term at ‖w‖ = length, for a w inside the ball. */
  value(length: number): number;
  /** The conjugate at ‖u‖° = dualLength. */
  conjugate(dualLength: number): number;
  epigraph(form: Form, w: Affine): Affine;
  /** The same function of another norm. */
  withNorm(norm: Norm): Term;
}

/** A condition on a model beside its regularizer. */
export interface Constraint {
  /** How far it is broken, as a share of its scale. z holds the arguments of the spec's loss. */
  violation(w: Float64Array, z: Float64Array, evaluate: Evaluate): number;
  /** The expression that must be ≥ 0 for an upper bound, and for a lower one. `z` gives the arguments on some rows. */
  epigraph(form: Form, w: Affine | undefined, z: (block: Block) => Affine[]): { upper?: Affine; lower?: Affine };
}

/** σ(z), and a π that attains it, which lasts until the next call. */
export type Support = (z: Float64Array) => { readonly value: number; readonly distribution: Float64Array };

/** A set of probability vectors π. */
export interface UncertaintySet {
  readonly polyhedral: boolean;
  readonly distributional: boolean;
  /** The members, if there are finitely many. */
  readonly members?: readonly Float64Array[];
  /** 1 for each row to which some member gives mass, and else 0. Without it, all rows count. */
  readonly covered?: Float64Array;
  /** A bound on σ(z), the supremum of π·z over the set. */
  support(form: Form, z: Affine, p: Float64Array): Affine;
  /** Lends σ for a search, if it takes no cone program. Each value may start from the one before. */
  withSupport?<T>(p: Float64Array, use: (support: Support) => T): T;
  /** If the set is distributional and polyhedral: the z between which a worst density π/p is constant. */
  kinks?(z: Float64Array, p: Float64Array): readonly number[];
  /** The smooth form of σ. */
  readonly smoothed?: SmoothRiskMaker;
}

/** A linear condition on π: row·π ≤ 0 for each row, or = 0 if `exact`. */
export interface SetConstraint {
  readonly rows: readonly Float64Array[];
  readonly exact: boolean;
}

/** What the entries may know of the data. Rows of weight 0 are already dropped. */
export interface Sample {
  /** The labels, as given. */
  readonly y: Float64Array;
  readonly p: Float64Array;
  readonly offset?: Float64Array;
  /** The input row behind each row. */
  readonly kept: Int32Array;
  readonly inputRows: number;
  readonly inputColumns: number;
  /** An input column, on the kept rows. */
  column(index: number): Float64Array;
}
