import { normsOf, type Problem } from "../../../problem/problem.js";

/** A weight is judged by how it changed while the gap fell by this factor. */
const SPAN = 30;

/** Finds the weights that an interior point method drives to zero: they shrink with the gap, while the others settle. */
export class VanishingWeights {
  /** Whether the last call of `zeroed` changed anything. */
  found = false;
  private readonly history: { w: Float64Array; gap: number }[] = [];
  private readonly expected: boolean;

  constructor(private readonly problem: Problem) {
    this.expected =
      problem.regularizer.signs !== undefined ||
      problem.regularizer.isSparse ||
      normsOf(problem).some((norm) => (norm.grouped?.outer ?? norm).polyhedral);
  }

  record(w: Float64Array, gap: number): void {
    if (!this.expected) return;
    this.history.push({ w, gap });
    while (this.history.length > 2 && this.history[1].gap > SPAN * gap) this.history.shift();
  }

  /** The last recorded w, with the vanishing weights set to exactly 0. */
  zeroed(w: Float64Array): Float64Array {
    const { history } = this;
    if (history.length < 2) return w;
    const { columnNorms } = this.problem;
    // Without strict complementarity a weight shrinks only with the root of the gap.
    const ratio = Math.min(0.3, (history[history.length - 1].gap / history[0].gap) ** 0.4);
    const noise = 1e-14 * w.reduce((top, value, j) => Math.max(top, Math.abs(value) * columnNorms[j]), 0);
    const zeroed = w.map((value, j) => {
      const size = Math.abs(value);
      return size * columnNorms[j] <= noise || history.some((past) => size < ratio * Math.abs(past.w[j])) ? 0 : value;
    });
    this.found = zeroed.some((value, j) => value !== w[j]);
    return zeroed;
  }
}
