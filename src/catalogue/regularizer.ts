import { gather, scaled } from "../linalg/arrays.js";
import type { Workspace } from "../linalg/workspace.js";
import { Affine } from "./form/affine.js";
import type { Form } from "./form/form.js";
import type { Grouping } from "./norms/grouping.js";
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

/** Terms whose proximal maps apply one after another (Yu, 2013). */
interface Split {
  /** The weight of the `l1` penalties. */
  readonly lasso: number;
  /** One more penalty, if the main term is in the Euclidean norm. */
  readonly inner?: Term;
  readonly main?: Term;
}

/** γ(w): the sum of some terms, where signs_j·w_j ≥ 0. It tells what it can do, so that nobody need look at its terms. */
export class Regularizer {
  private readonly split?: Split;

  constructor(
    readonly terms: readonly Term[] = [],
    readonly signs?: Float64Array,
  ) {
    const others = terms.filter(({ slope, norm }) => slope === undefined || norm.power !== 1);
    const lasso = terms.reduce((total, term) => total + (others.includes(term) ? 0 : Number(term.slope)), 0);
    const inner = others.length === 2 ? others.find(({ slope, norm }) => slope && norm.shrink) : undefined;
    const [main, ...rest] = others.filter((term) => term !== inner);
    // An opaque norm may depend on the entries' signs, so no other map can go before its own.
    const isKnown = others.every(({ norm }) => !norm.opaque || (norm.shrink && !signs && lasso === 0));
    if (terms.length > 0 && rest.length === 0 && isKnown && (!inner || main.norm.power === 2))
      this.split = { lasso, inner, main };
  }

  /** Whether it keeps w from running off, whatever the risk. If not, it is homogeneous. */
  get confines(): boolean {
    return this.terms.some(({ slope }) => slope === undefined);
  }

  get hasBall(): boolean {
    return this.terms.some(({ radius }) => radius);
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
    const { lasso, inner, main } = this.split ?? {};
    if (!lasso || inner || (main && !(main.curvature && main.norm.power === 2))) return undefined;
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

  /** Whether it holds a weight at exactly 0 until the correlation of its column, or its group, passes a threshold. */
  get isSparse(): boolean {
    return this.split !== undefined && (this.split.lasso > 0 || this.selective !== undefined);
  }

  /** The weight of its lasso or group lasso, if that is all that it has beside a ridge. A strength above it brings a weight in. */
  get lassoWeight(): number | undefined {
    const { selective, split } = this;
    const isGroupLasso = selective?.norm.grouped?.outer.power === 1 && !split?.lasso && !split?.main?.radius;
    return isGroupLasso ? selective.slope : this.elasticNet?.lasso;
  }

  /** The groups of weights that it measures by their lengths. */
  get grouping(): Grouping | undefined {
    return (this.selective ?? this.terms.find(({ norm }) => norm.grouped))?.norm.grouped?.grouping;
  }

  /** The term, beside the `l1` penalties, that leaves weights unused. */
  private get selective(): Term | undefined {
    return [this.split?.inner, this.split?.main].find((term) => term?.norm.threshold);
  }

  /** For one that `isSparse`: the size of each correlation in u, as the term measures it. A group's weights share one value. */
  strengths(u: Float64Array): Float64Array {
    const { grouping } = this.selective?.norm.grouped ?? {};
    if (!grouping) return this.magnitudes(u);
    return gather(grouping.lengths(this.magnitudes(u, this.split?.lasso), -1), grouping.groups);
  }

  /** The strength that another weight must pass, given the correlations u at the best model on some places. */
  threshold(u: Float64Array, places: Int32Array): number {
    const { selective, split: { lasso = 0, inner } = {} } = this;
    if (!selective) return lasso;
    const { norm, slope } = selective;
    const own = norm.restrict?.(places) ?? norm;
    const level = selective === inner ? Number(slope) : own.dual().value(gather(this.magnitudes(u, lasso), places));
    const inUse = own.grouped?.grouping.weights.length ?? places.length;
    return (norm.grouped ? 0 : lasso) + level * Number(norm.threshold?.(inUse));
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

  /** For one that `hasConjugate`. The penalties absorb what they would shrink away, and leave the rest to the main term. */
  conjugate(u: Float64Array): ScaledConjugate {
    const { lasso = 0, inner, main } = this.split ?? {};
    const absorbed = main ? lasso : 0;
    const rest = this.signs || absorbed ? this.magnitudes(u, absorbed) : u;
    const length = (main ?? this.terms[0]).norm.dual().value(inner?.norm.shrink?.(rest, Number(inner.slope)) ?? rest);
    if (main && main.slope === undefined) return { value: main.conjugate(length), share: 1 };
    return { value: 0, share: Math.min(1, (main?.slope ?? lasso) / length) };
  }

  /** For one that `hasProximalMap`. The signs come first, as norms are absolute. */
  proximalMap(workspace: Workspace, length: number): ProximalMap {
    const { signs, split: { lasso = 0, inner, main } = {} } = this;
    const maps = [inner, main].map((term) => term?.norm.proximalMap?.(workspace, term, length));
    return (x, step) => {
      if (signs) {
        const values = workspace.view(x, length);
        for (let j = 0; j < length; j++) if (signs[j] * values[j] < 0) values[j] = 0;
      }
      if (lasso > 0) workspace.simd.softThreshold(x, length, step * lasso);
      for (const map of maps) map?.(x, step);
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
