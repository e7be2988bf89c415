// Each round optimises a working set, and then brings the kernel sums of all rows up to date in double precision. So
// after every round there is an exact primal point and a feasible dual one, whatever the working set's block held.
import { dot, plusScaled, sumOfMagnitudes } from "../../linalg/arrays.js";
import { randomSource } from "../../linalg/kernel/factor.js";
import type { KernelMatrix } from "../../linalg/kernel/kernel-matrix.js";
import { increasingOrder } from "../../linalg/order.js";
import type { Steps } from "../../linalg/steps.js";
import { ColumnCache } from "./column-cache.js";
import type { DualState } from "./dual-state.js";
import { improve } from "./subproblem.js";
import { chooseRows } from "./working-set.js";

/** The working set's block may take this share of the cache, and whole columns the rest. */
const BLOCK_SHARE = 0.3;
/** Each round lets in this many rows from the bounds, or else this share of the number of free rows. */
const [FRESH_ROWS, FRESH_SHARE] = [512, 0.4];
/** Once the changes add up to this many times the coefficients, their rounding shows, and the sums are made anew. */
const MOST_TRAFFIC = 50;

export class Decomposition {
  /** y_i·λ_i */
  readonly coefficients: Float64Array;
  /** Σ_j coefficients_j·k(x_j, x_i) */
  readonly sums: Float64Array;
  /** About how many multiplications the rounds have taken. */
  work = 0;
  private traffic = 0;
  private readonly cache: ColumnCache;
  private readonly diagonal: Float64Array;
  /** Ties are broken in a shuffled order, so that sorted data is no slower. */
  private readonly order: Int32Array;
  private readonly largestSet: number;

  constructor(
    kernel: KernelMatrix,
    readonly state: DualState,
    cacheBytes: number,
  ) {
    const size = state.u.length;
    this.coefficients = new Float64Array(size);
    this.sums = new Float64Array(size);
    this.diagonal = kernel.diagonal();
    this.order = increasingOrder(Float64Array.from({ length: size }, randomSource()));
    this.largestSet = Math.floor(Math.sqrt((BLOCK_SHARE * cacheBytes) / 4)) - 8;
    this.cache = new ColumnCache(kernel, size, (1 - BLOCK_SHARE) * cacheBytes);
  }

  /** Starts from the feasible point nearest to `state.u`. */
  *start(): Steps {
    this.state.makeFeasible(this.order);
    yield* this.update();
  }

  /** `wanted` is the share of the violation that would end the solve. */
  *round(wanted: number): Steps {
    const { state } = this;
    if (!(state.violation > 0)) return;
    let free = 0;
    for (let i = 0; i < state.u.length; i++) free += +state.isFree(i);
    const rows = chooseRows(state, this.order, Math.max(FRESH_ROWS, FRESH_SHARE * free), this.largestSet);
    this.work += yield* improve(state, this.cache, this.diagonal, rows, wanted);
    yield* this.update();
  }

  reweigh(weight: number): void {
    this.state.weight = weight;
    this.state.measure(this.sums);
  }

  /** ‖Γλ‖₂ */
  length(): number {
    return Math.sqrt(Math.max(0, dot(this.coefficients, this.sums)));
  }

  private *update(): Steps {
    const { state, cache, coefficients } = this;
    const next = new Float64Array(coefficients.length);
    for (let i = 0; i < next.length; i++) next[i] = state.flips[i] * state.u[i];
    let changes = plusScaled(next, -1, coefficients);
    this.traffic += sumOfMagnitudes(changes);
    if (this.traffic > MOST_TRAFFIC * sumOfMagnitudes(next)) {
      cache.kernel.workspace.simd.clear(cache.sums, next.length);
      [changes, this.traffic] = [next, 0];
    }
    const changed: number[] = [];
    for (let i = 0; i < changes.length; i++) if (changes[i] !== 0) changed.push(i);
    for (const j of changed) this.work += cache.costOf(j);
    yield* cache.add(changed, changes, (j) => state.isFree(j));
    coefficients.set(next);
    this.sums.set(cache.kernel.workspace.view(cache.sums, coefficients.length));
    state.measure(this.sums);
  }
}
