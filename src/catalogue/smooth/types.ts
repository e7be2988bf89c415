// Smooth forms of risks and links, with which Newton's method can take any of them. A kink is rounded by a proximal
// term on its multiplier, around a centre that is renewed as the steps settle: the method of multipliers. Whatever
// the centres, the gradient lies in the domain of the true risk's conjugate, so it proves a bound.
import type { Vector } from "../../linalg/vector.js";
import type { Workspace } from "../../linalg/workspace.js";

export interface SmoothSetting {
  readonly workspace: Workspace;
  readonly p: Float64Array;
  /** How much the arguments typically differ. Kinks are first rounded over this width. */
  readonly width: number;
}

/** Both are 0 where nothing is rounded. */
export interface SmoothingError {
  /** The proximal terms, which tell how far the multipliers are from their centres. */
  readonly proximal: number;
  /** F(L) + F*(λ) − λ·L for the true risk, about. */
  readonly gap: number;
}

/** All but `evaluate` and `recentre` speak of the last argument. */
export interface SmoothRisk {
  readonly gradient: Vector;
  /** The diagonal part of the Hessian. The rest has low rank, or lies within a row. */
  readonly curvature: Vector;
  evaluate(losses: Vector): number;
  /** out = Hessian·v, for an `out` other than v. Absent if the Hessian is 0. */
  hessianProduct?(v: Vector, out: Vector): void;
  /** A number that is at least F*(gradient). */
  conjugate(): number;
  /** The adversary's distribution on the rows, if the risk has a worst case in it. Its mass is that part's weight. */
  worstCase?(): Float64Array | undefined;
  error(): SmoothingError;
  /** Centres on the present multipliers. Each kink whose gap exceeds `enough` is rounded over a width `factor` times smaller. */
  recentre(factor: number, enough: number): void;
}

/** A link, as the inner function of a smooth risk whose gradient is q ≥ 0. */
export interface SmoothLink {
  readonly outputs: number;
  readonly losses: Vector;
  /** How much its losses typically differ. */
  readonly width: number;
  evaluate(z: Vector): void;
  /** out = J·v, with J the Jacobian. */
  forward(v: Vector, out: Vector): void;
  /** Writes Jᵀq, and the diagonal part of the whole Hessian. */
  backward(outer: Pick<SmoothRisk, "gradient" | "curvature">, gradient: Vector, curvature: Vector): void;
  /** out = Σ_i q_i·∇²L_i·v + Jᵀr */
  hessianProduct(q: Vector, r: Vector, v: Vector, out: Vector): void;
  /** Σ_i q_i·L_i*(∇L_i) */
  conjugate(q: Vector): number;
  error(q: Vector): SmoothingError;
  recentre(q: Vector, factor: number, enough: number): void;
}

export type SmoothRiskMaker = (setting: SmoothSetting) => SmoothRisk;
export type SmoothLinkMaker = (setting: SmoothSetting) => SmoothLink;

export const NO_ERROR: SmoothingError = { proximal: 0, gap: 0 };

/** Σ weights_k·errors_k */
export const totalError = (errors: readonly SmoothingError[], weights?: ArrayLike<number>): SmoothingError => ({
  proximal: errors.reduce((total, { proximal }, k) => total + (weights?.[k] ?? 1) * proximal, 0),
  gap: errors.reduce((total, { gap }, k) => total + (weights?.[k] ?? 1) * gap, 0),
});

/** The share of their terms by which multipliers may miss an equation through rounding. */
export const EQUATION_ROUNDING = 1e-10;

/** The share to which they are made to meet it. A sum of many rows cannot be told more closely. */
export const equationAccuracy = (rows: number) => EQUATION_ROUNDING * Math.max(1e-3, Math.min(0.04, 4e-7 * rows));

/** A kink that makes less than this share of the losses' gap keeps its width, since a narrow one slows the steps. */
export const MINOR_GAP = 0.2;
