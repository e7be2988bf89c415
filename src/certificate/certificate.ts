import type { Bounds, NullModel, Proof, Verdict } from "./bounds.js";

/** The state of a proof, as algorithms and drivers may see it. Nothing here moves a bound. */
export class Certificate<Point> {
  /** Offers the latest iterate, which was too dear to evaluate in passing. It is for when time runs out. */
  offerLatest?: () => void;
  readonly #bounds: Bounds<Point>;

  constructor(bounds: Bounds<Point>) {
    this.#bounds = bounds;
  }

  /** The exact objective at `point`. */
  get upper(): number {
    return this.#bounds.upper;
  }

  get point(): Point | undefined {
    return this.#bounds.point;
  }

  /** The dual objective at `proof`. */
  get lower(): number {
    return this.#bounds.lower;
  }

  get proof(): Proof | undefined {
    return this.#bounds.proof;
  }

  get gap(): number {
    return this.#bounds.gap;
  }

  get verdict(): Verdict | undefined {
    return this.#bounds.verdict;
  }

  get tolerance(): number {
    return this.#bounds.tolerance;
  }

  /** A difference between the bounds that counts as 0. */
  get rounding(): number {
    return this.#bounds.rounding;
  }

  get nullModel(): NullModel {
    return this.#bounds.nullModel;
  }

  /** The largest upper − lower that could end a solve whose objective is near the given one. */
  allowance(objective: number): number {
    return this.#bounds.allowance(objective);
  }
}
