import { range } from "../../../linalg/arrays.js";
import { type Steps, WORK_PER_STEP } from "../../../linalg/steps.js";
import { separableOf } from "../../../problem/problem.js";
import type { Algorithm, Search } from "../../algorithm.js";
import { isDescendable } from "../newton.js";
import { generalWork, Patience, SLOW } from "../patience.js";
import { DualPoint } from "./dual-point.js";
import { solveFreeRows } from "./free-rows.js";

/** Rows that were set aside are looked at again when the others' gap has fallen by this factor. */
const RECALL = 100;
/** Sweeps between two looks at the rate of convergence. */
const SPAN = 6;
/** If the gap falls by less than this factor in a span, conjugate gradients shrink the residual by REDUCTION. */
const BRISK = 4;
const REDUCTION = 0.03;
/** That costs about as much as this many spans, which may do if the end is near. */
const SPANS_PER_SOLVE = 5;
/** A row is set aside when its loss holds it at a bound by this share of the largest violation. */
const MARGIN = 0.5;
/** The passes over the data that Newton's method takes on a hard problem. */
const NEWTON_PASSES = 10_000;

/**
 * For losses of the quadratic family under the Euclidean norm, on data with many columns: raises the dual objective one
 * row at a time, sets aside the rows that rest at a bound, and turns to conjugate gradients when that is slow.
 */
export const dualCoordinates: Algorithm = {
  name: "dual coordinate descent",
  accepts: (problem) =>
    isDescendable(problem) &&
    !!problem.regularizer.euclidean &&
    !!separableOf(problem)?.loss.quadratic &&
    !!problem.matrix.layout,
  run: ascend,
};

function* ascend(search: Search): Steps {
  const { certificate } = search;
  const { problem } = certificate;
  const { workspace, matrix } = problem;
  const { simd } = workspace;
  const state = new DualPoint(search);
  const { layout, squares, dual, w, offsets } = state;
  const { stiffness, centre } = state.shape;
  const shifts = workspace.store(state.shifts);
  const [low, high] = state.separable.loss.slopes;
  const [y, p, out] = [workspace.store(state.signs), workspace.store(problem.p), workspace.vector(2)];
  const everyRow = range(0, matrix.rows);
  const list = workspace.storeIntegers(everyRow);
  const runs = workspace.allocate(4 * matrix.rows);
  const patience = new Patience(Math.min(generalWork(problem), NEWTON_PASSES * SLOW * matrix.entries), 10);
  let [count, margin, recalledGap, spanGap, allowance, unreported] = [matrix.rows, Infinity, Infinity, Infinity, 0, 0];

  for (let sweep = 1; !certificate.verdict; sweep++) {
    const whole = count === matrix.rows;
    let entries = (2 * count * matrix.entries) / matrix.rows;
    const [own, other] = state.responses;
    // biome-ignore format: one call
    count = simd.sweepDual(out, layout, list, count, runs, sweep, y, p, squares, dual, w, state.weight, low, high, shifts, stiffness, centre, offsets, own, other, margin);
    const [violation, gap] = workspace.view(out, 2);
    margin = MARGIN * violation;
    state.renew();
    if (whole || sweep % SPAN === 0) allowance = certificate.allowance(Math.min(state.value + gap, certificate.upper));
    if (whole) recalledGap = gap;

    let spent = false;
    if (sweep % SPAN === 0) {
      const pace = Math.min(1, gap / spanGap);
      if (pace > 1 / BRISK && gap * pace ** SPANS_PER_SOLVE > allowance) {
        const rounds = yield* solveFreeRows(state, workspace.integers(list, count), REDUCTION, 200, allowance / 2);
        entries *= 1 + rounds;
      }
      spanGap = gap;
      spent = patience.isSpent(gap, allowance, SPAN * entries);
    }
    unreported += entries;
    const due = gap <= allowance;
    if (due || spent || unreported > Math.max(WORK_PER_STEP / 2, 20 * matrix.entries)) {
      unreported = 0;
      certificate.offerDual(workspace.view(dual, matrix.rows));
      certificate.offerPoint(state.point);
    }
    if (spent) return;
    if (due || gap < recalledGap / RECALL) {
      workspace.integers(list, matrix.rows).set(everyRow);
      count = matrix.rows;
    }
    if (sweep % Math.ceil(WORK_PER_STEP / (10 * SLOW * matrix.entries)) === 0) yield;
  }
}
