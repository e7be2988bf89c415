// Dual coordinate descent with shrinking (Hsieh, Chang, Lin, Keerthi and Sundararajan, 2008), for a loss v whose
// conjugate is a quadratic on an interval, under the Euclidean norm:
//
//     maximise  offset·λ − Σ p_i·v*(λ_i/p_i) − ‖Mᵀλ‖²/(2·weight)        with  w = −Mᵀλ/weight
//
// One λ_i moves at a time. Where that converges slowly, conjugate gradients take over on the free rows.

import { range } from "../../../linalg/arrays.js";
import { type Steps, WORK_PER_STEP } from "../../../linalg/steps.js";
import { Vector } from "../../../linalg/vector.js";
import { asSeparable, separableOf } from "../../../problem/problem.js";
import type { Algorithm, Search } from "../../algorithm.js";
import { isDescendable } from "../descent/row-losses.js";
import { generalWork, Patience, SLOW } from "../patience.js";
import { DualPoint } from "./dual-point.js";
import { solveFreeRows } from "./free-rows.js";

/** Rows that shrinking removed come back when the others' gap has fallen by this factor. */
const UNSHRINK = 100;
/** Sweeps between two looks at the rate of convergence. */
const SPAN = 6;
/** If the gap falls by less than this factor in a span, conjugate gradients shrink the residual by REDUCTION. */
const LEAST_PROGRESS = 4;
const REDUCTION = 0.03;
/** That costs about as much as this many spans, which may do if the end is near. */
const SPANS_PER_SOLVE = 5;
/** Shrinking removes a row when its gradient holds it at a bound by this share of the largest violation. */
const MARGIN = 0.5;
/** The passes over the data that Newton's method takes on a hard problem. */
const NEWTON_PASSES = 10_000;

export const dualCoordinates: Algorithm = {
  name: "dual coordinate descent",
  accepts(given) {
    if (!given.regularizer.euclidean || !given.matrix.layout) return false;
    const problem = asSeparable(given);
    return isDescendable(problem) && !!separableOf(problem)?.loss.quadratic;
  },
  run: ascend,
};

function* ascend(search: Search): Steps {
  const { certificate } = search;
  const { problem } = certificate;
  const { workspace, matrix } = problem;
  const { simd } = workspace;
  const state = new DualPoint(search);
  const { layout, squares, dual, w, offsets } = state;
  const [low, high] = state.separable.loss.slopes;
  const [shifts, signs, p] = [state.shifts, state.signs, problem.p].map((values) => Vector.of(workspace, values));
  const out = Vector.zeros(workspace, 2);
  const everyRow = range(0, matrix.rows);
  const [list, runs] = [workspace.storeIntegers(everyRow), workspace.storeIntegers(everyRow)];
  const rows = { matrix: layout, list, runs, signs, p, squares, shifts };
  const record = workspace.record("DualSweep", { ...state.shape, ...rows, dual, w, offsets, out, low, high });
  const patience = new Patience(Math.min(generalWork(problem), NEWTON_PASSES * SLOW * matrix.entries), 10);
  let [count, margin, unshrunkGap, spanGap, allowance, unreported] = [matrix.rows, Infinity, Infinity, Infinity, 0, 0];

  for (let sweep = 1; !certificate.verdict; sweep++) {
    const whole = count === matrix.rows;
    let entries = (2 * count * matrix.entries) / matrix.rows;
    const [own, other] = state.responses;
    count = simd.sweepDual(record, count, sweep, state.weight, own, other, margin);
    const [violation, gap] = out.values;
    margin = MARGIN * violation;
    state.renew();
    if (whole || sweep % SPAN === 0) allowance = certificate.allowance(Math.min(state.value + gap, certificate.upper));
    if (whole) unshrunkGap = gap;

    let spent = false;
    if (sweep % SPAN === 0) {
      const rate = Math.min(1, gap / spanGap);
      if (rate > 1 / LEAST_PROGRESS && gap * rate ** SPANS_PER_SOLVE > allowance) {
        const rounds = solveFreeRows(state, workspace.integers(list, count), REDUCTION, 200, allowance / 2);
        entries *= 1 + (yield* workspace.scopedSteps(rounds));
      }
      spanGap = gap;
      spent = patience.isSpent(gap, allowance, SPAN * entries);
    }
    unreported += entries;
    const due = gap <= allowance;
    if (due || spent || unreported > Math.max(WORK_PER_STEP / 2, 20 * matrix.entries)) {
      unreported = 0;
      certificate.offerDual(dual.values);
      certificate.offerPoint(state.point);
    }
    if (spent) return;
    if (due || gap < unshrunkGap / UNSHRINK) {
      workspace.integers(list, matrix.rows).set(everyRow);
      count = matrix.rows;
    }
    if (sweep % Math.ceil(WORK_PER_STEP / (10 * SLOW * matrix.entries)) === 0) yield;
  }
}
