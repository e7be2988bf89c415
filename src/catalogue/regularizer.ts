import { gather, scaled } from "../linalg/arrays.js";
import type { Workspace } from "../linalg/workspace.js";
import { Affine } from "./form/affine.js";
import type { Form } from "./form/form.js";
import type { ProximalMap, Term } from "./types.js";

/** lasso·‖w‖₁ + ridge·‖w‖²/2, with the signs that w must have. */
export interface ElasticNet {
  readonly lasso: number;
  readonly ridge: number;
  readonly signs?: Float64Array;
}

/** γ*(share·u) = value. The share is 1 unless a penalty makes γ*(u) infinite, and else the largest that it allows. */
export interface ScaledConjugate {
  readonly value: number;
  readonly share: number;
}

/** γ(w): the sum of some terms, where signs_j·w_j ≥ 0. It tells what it can do, so that nobody need look at its terms. */
export class Regularizer {
  /** The weight of the `l1` penalties, and the one term beside them, if γ is of that form. */
  private readonly split?: { readonly lasso: number; readonly main?: Term };

  constructor(
    readonly terms: readonly Term[] = [],
    readonly signs?: Float64Array,
  ) {
    const others = terms.filter(({ slope, norm }) => slope === undefined || norm.power !== 1);
    const [main] = others;
    if (terms.length > 0 && others.length <= 1 && !main?.norm.opaque)
      this.split = { lasso: terms.reduce((total, term) => total + (term === main ? 0 : Number(term.slope)), 0), main };
  }

  /** Whether it keeps w from running off, whatever the risk. If not, it is homogeneous. */
  get confines(): boolean {
    return this.terms.some(({ slope }) => slope === undefined);
  }

  get polyhedral(): boolean {
    return this.terms.every(({ norm, curvature }) => norm.polyhedral && !curvature);
  }

  /** Its one term, if it has no other and no signs. */
  get only(): Term | undefined {
    return this.terms.length === 1 && !this.signs ? this.terms[0] : undefined;
  }

  /** Its one term, if that is a ball or a square of the Euclidean norm. */
  get euclidean(): Term | undefined {
    return this.only?.norm.power === 2 && this.confines ? this.only : undefined;
  }

  /** If there is an `l1` penalty, with at most a square of `l2` beside it. */
  get elasticNet(): ElasticNet | undefined {
    const { lasso, main } = this.split ?? {};
    if (!lasso || (main && !(main.curvature && main.norm.power === 2))) return undefined;
    return { lasso, ridge: main?.curvature ?? 0, signs: this.signs };
  }

  get hasConjugate(): boolean {
    return this.split !== undefined;
  }

  /** Whether γ* is finite everywhere. */
  get hasFiniteConjugate(): boolean {
    return this.hasConjugate && this.confines;
  }

  get hasProximalMap(): boolean {
    return this.hasConjugate && this.terms.every(({ norm }) => norm.proximalMap);
  }

  /** Whether it holds a weight at exactly 0 until that column's correlation passes a threshold. */
  get isSparse(): boolean {
    return this.split !== undefined && (this.split.lasso > 0 || this.split.main?.norm.power === 1);
  }

  /** That threshold, given the largest correlation among the columns in use. */
  threshold(largestInUse: number): number {
    return Math.max(this.split?.lasso ?? 0, this.split?.main?.norm.power === 1 ? largestInUse : 0);
  }

  /** γ(w), for a feasible w. */
  value(w: Float64Array): number {
    return this.terms.reduce((total, term) => total + (term.radius ? 0 : term.value(term.norm.value(w))), 0);
  }

  /** Clips w to its signs, and shrinks it by `factor` until it is inside its balls. */
  feasible(given: Float64Array): { w: Float64Array; factor: number } {
    const { signs } = this;
    let w = signs ? given.map((value, j) => (signs[j] * value < 0 ? 0 : value)) : given;
    let factor = 1;
    for (const { norm, radius } of this.terms) {
      if (!radius) continue;
      for (let length = norm.value(w), margin = 1e-15; length > radius; length = norm.value(w), margin *= 2) {
        const shrinkage = (radius / length) * (1 - margin);
        [w, factor] = [scaled(w, shrinkage), factor * shrinkage];
      }
    }
    return { w, factor };
  }

  /** |u|, or 0 where u points against a column's sign, since that constraint absorbs it. */
  magnitudes(u: Float64Array, less = 0): Float64Array {
    const { signs } = this;
    const rest = new Float64Array(u.length);
    for (let j = 0; j < u.length; j++) if (!signs || signs[j] * u[j] >= 0) rest[j] = Math.max(0, Math.abs(u[j]) - less);
    return rest;
  }

  /** For one that `hasConjugate`. An `l1` penalty absorbs the first part of each entry, and leaves the rest to the main term. */
  conjugate(u: Float64Array): ScaledConjugate {
    const { lasso = 0, main } = this.split ?? {};
    const absorbed = main ? lasso : 0;
    const length = (main ?? this.terms[0]).norm.dual().value(this.signs || absorbed ? this.magnitudes(u, absorbed) : u);
    if (main && main.slope === undefined) return { value: main.conjugate(length), share: 1 };
    return { value: 0, share: Math.min(1, (main?.slope ?? lasso) / length) };
  }

  /** For one that `hasProximalMap`. Signs, `l1` penalties and the main term apply one after another, as norms are absolute. */
  proximalMap(workspace: Workspace, length: number): ProximalMap {
    const { signs, split: { lasso = 0, main } = {} } = this;
    const map = main?.norm.proximalMap?.(workspace, main, length);
    return (x, step) => {
      if (signs) {
        const values = workspace.view(x, length);
        for (let j = 0; j < length; j++) if (signs[j] * values[j] < 0) values[j] = 0;
      }
      if (lasso > 0) workspace.simd.shrinkMagnitudes(x, length, step * lasso, step * lasso, 0, false);
      map?.(x, step);
    };
  }

  epigraph(form: Form, w: Affine): Affine {
    const { signs } = this;
    if (signs) {
      // A column without a sign gets the row 1 ≥ 0.
      const free = signs.map((sign) => +(sign === 0));
      form.require(w.times(signs).plus(free));
      if (!free.includes(1)) form.declareAbs(w, w.times(signs));
    }
    return this.terms.reduce((cost, term) => cost.plus(term.epigraph(form, w)), Affine.of(0));
  }

  /** As a function of the weights at these places, when the others are 0. No norm may be opaque. */
  restrict(places: Int32Array): Regularizer {
    const terms = this.terms.map((term) => (term.norm.restrict ? term.withNorm(term.norm.restrict(places)) : term));
    return new Regularizer(terms, this.signs && gather(this.signs, places));
  }
}
