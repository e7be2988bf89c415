// Pairs crawl where the kernel matrix is ill-conditioned, as under a large C or a hard margin. Newton's step on the free
// variables does not. It minimises
//
//     ½dᵀAd + gradient·d        with each group's sum fixed
//
// and holds each variable that reaches a bound on the way, as an active-set method does (Scheinberg, 2006). With A = LLᵀ,
// the step Lᵀd is −L⁻¹·gradient less its projection on L⁻¹·(the constraints' normals), so one factor serves for all.

import type { ColumnCache } from "../../../linalg/kernel/column-cache.js";
import { type Steps, WORK_PER_STEP } from "../../../linalg/steps.js";
import { SymmetricMatrix } from "../../../linalg/symmetric.js";
import { Vector } from "../../../linalg/vector.js";
import type { DualState } from "./dual-state.js";

/** Moves the listed free variables of a quadratic dual, and returns about how many multiplications that took. */
export function* moveFreeVariables(state: DualState, cache: ColumnCache, free: Int32Array): Steps<number> {
  const { workspace } = cache.kernel;
  const { u, low, high, groups } = state;
  const count = free.length;
  const hessian = yield* hessianOf(state, cache, free);
  if (!(yield* hessian.factor())) return count ** 3;
  const [step, direction] = Vector.several(workspace, 2, count);
  const normals: Vector[] = [];
  const isHeld = new Uint8Array(count);

  function constrain(entryOf: (i: number) => number): void {
    const normal = Vector.of(workspace, Array.from(free, entryOf));
    hessian.solveLower(normal.address);
    for (const known of normals) normal.add(-known.dot(normal), known);
    const length = Math.sqrt(normal.dot(normal));
    if (!(length > 0)) return;
    normals.push(normal.scale(1 / length));
    step.add(-normal.dot(step), normal);
  }

  hessian.solveLower(step.assign(Array.from(free, (i) => state.levels[groups[i]] - state.gradient[i])).address);
  for (let group = 0; group < state.groupCount; group++) constrain((i) => +(groups[i] === group));
  const pause = Math.ceil(WORK_PER_STEP / (4 * count ** 2));
  while (normals.length < count) {
    hessian.solveUpper(direction.assign(step).address);
    const change = withinConstraints(state, free, isHeld, direction.values);
    let [share, blocking] = [1, -1];
    for (let k = 0; k < count; k++) {
      const room = ((change[k] > 0 ? high : low)[free[k]] - u[free[k]]) / change[k];
      if (change[k] !== 0 && room < share) [share, blocking] = [room, k];
    }
    if (!change.every(Number.isFinite)) break;
    for (const [k, i] of free.entries()) u[i] = Math.max(low[i], Math.min(high[i], u[i] + share * change[k]));
    if (blocking < 0) break;
    const blocked = free[blocking];
    u[blocked] = (change[blocking] > 0 ? high : low)[blocked];
    isHeld[blocking] = 1;
    step.scale(1 - share);
    constrain((i) => +(i === blocked));
    if (normals.length % pause === 0) yield;
  }
  return count ** 3 / 6 + 3 * normals.length * count ** 2;
}

function* hessianOf({ rows, flips, loss, weight }: DualState, cache: ColumnCache, free: Int32Array) {
  const { workspace } = cache.kernel;
  const hessian = new SymmetricMatrix(workspace, free.length);
  yield* cache.fillBlock(rows.source ? free.map((i) => (rows.source as Int32Array)[i]) : free, hessian);
  const signs = Vector.of(
    workspace,
    Array.from(free, (i) => flips[i]),
  );
  for (const [k, i] of free.entries())
    hessian
      .rowVector(k)
      .multiply(signs)
      .scale(flips[i] / weight)
      .increase(k, (loss.quadratic?.stiffness ?? 0) / rows.p[i]);
  return hessian;
}

/** Takes out of a change what rounding has left of it along the constraints. */
function withinConstraints(
  { groups, groupCount }: DualState,
  free: Int32Array,
  isHeld: Uint8Array,
  change: Float64Array,
) {
  const [totals, counts] = [new Float64Array(2), new Float64Array(2)];
  for (let k = 0; k < free.length && groupCount > 0; k++) {
    if (isHeld[k]) continue;
    totals[groups[free[k]]] += change[k];
    counts[groups[free[k]]]++;
  }
  for (let k = 0; k < free.length; k++)
    change[k] = isHeld[k] ? 0 : change[k] - (totals[groups[free[k]]] / counts[groups[free[k]]] || 0);
  return change;
}
