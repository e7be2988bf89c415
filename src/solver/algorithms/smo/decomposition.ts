// Each round optimises a working set, and then brings the kernel sums of all rows up to date in double precision. So
// after every round there is an exact primal point and a feasible dual one, whatever the working set's block held. A round
// whose pairs were slow ends with Newton's step on the free variables.
import { coefficientsOf } from "../../../certificate/kernel.js";
import type { ColumnCache } from "../../../linalg/kernel/column-cache.js";
import { randomSource } from "../../../linalg/kernel/factor.js";
import { increasingOrder } from "../../../linalg/order.js";
import type { Steps } from "../../../linalg/steps.js";
import type { DualState } from "./dual-state.js";
import { moveFreeVariables } from "./free-variables.js";
import { Subproblem } from "./subproblem.js";
import { chooseRows } from "./working-set.js";

/** Each round lets in this many rows from the bounds, or else this share of the number of free rows. */
const [FRESH_ROWS, FRESH_SHARE] = [512, 0.4];
/** The rows whose function gives the first scores. */
const FIRST_SAMPLE = 128;
/** The bytes for each entry of the block, with those of a Newton step's matrix, factor and normals. */
const NEWTON_BYTES = 24;

export class Decomposition {
  private ownWork: number;
  /** Ties are broken in a shuffled order, so that sorted data is no slower. */
  private readonly order: Int32Array;
  private readonly subproblem: Subproblem;

  constructor(
    private readonly cache: ColumnCache,
    readonly state: DualState,
    private readonly blockBytes: number,
  ) {
    const size = state.u.length;
    this.ownWork = -cache.work;
    this.order = increasingOrder(Float64Array.from({ length: size }, randomSource()));
    this.subproblem = new Subproblem(state, cache, blockBytes);
  }

  /** About how many multiplications the rounds have taken. */
  get work(): number {
    return this.ownWork + this.cache.work;
  }

  /** Starts from the feasible point nearest to `state.u`. */
  *start(): Steps {
    const { state } = this;
    const isCold = state.u.every((value) => value === 0);
    state.makeFeasible(this.order);
    if (isCold) yield* this.startFromWorstRows();
    yield* this.update();
  }

  /**
   * Where Σλ = 1, a cold start puts many rows at their bounds, and each wrong one costs its column twice. So a sample of
   * them scores all rows first, and the bounds go to the rows with the largest losses.
   */
  private *startFromWorstRows(): Steps {
    const { u, gradient, signs } = this.state;
    const used = this.order.filter((i) => u[i] !== 0);
    if (used.length < 4 * FIRST_SAMPLE) return;
    const thinning = Math.floor(used.length / FIRST_SAMPLE);
    for (const [k, i] of used.entries()) u[i] *= k % thinning === 0 ? thinning : 0;
    yield* this.update();
    u.fill(0);
    this.state.makeFeasible(increasingOrder(gradient.map((slope, i) => signs[i] * slope)));
  }

  /** `wanted` is the share of the violation that would end the solve. */
  *round(wanted: number): Steps {
    const { state } = this;
    if (!(state.violation > 0)) return;
    const { workspace } = this.cache.kernel;
    const free = state.freeVariables().length;
    const rows = chooseRows(state, this.order, Math.max(FRESH_ROWS, FRESH_SHARE * free), this.subproblem.limit);
    // Pairs may cost what Newton's step would, with the update after it.
    const fits = NEWTON_BYTES * rows.length ** 2 <= Math.min(this.blockBytes, workspace.room);
    const mostWork = state.loss.quadratic && fits ? free ** 3 + 10 * rows.length * state.u.length : Infinity;
    const { work, isSlow } = yield* workspace.scopedSteps(this.subproblem.improve(rows, wanted, mostWork));
    this.ownWork += work;
    yield* this.update();
    if (!isSlow) return;
    this.ownWork += yield* workspace.scopedSteps(moveFreeVariables(state, this.cache, state.freeVariables()));
    yield* this.update();
  }

  reweigh(weight: number): void {
    this.state.weight = weight;
    this.state.measure(this.cache.sums);
  }

  private *update(): Steps {
    const { state, cache } = this;
    const count = cache.coefficients.length;
    // A row's copies lie `count` apart.
    const willMove = (j: number) => state.isFree(j) || (j + count < state.u.length && state.isFree(j + count));
    yield* cache.moveTo(coefficientsOf(state.rows, state.dual, count), willMove);
    state.measure(cache.sums);
  }
}
