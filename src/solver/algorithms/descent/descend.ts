// Minimises a risk by the steps of a smooth method. Kinks are rounded around multipliers that are renewed as the steps
// settle, which is the method of multipliers.

import { needsCuts } from "../../../catalogue/form/needs-cuts.js";
import type { Steps } from "../../../linalg/steps.js";
import { WORK_PER_STEP } from "../../../linalg/steps.js";
import { madeFeasible } from "../../../problem/evaluate.js";
import type { Point } from "../../../problem/problem.js";
import { isPolyhedral } from "../../../problem/problem.js";
import type { Search, Start } from "../../algorithm.js";
import { generalWork, Patience } from "../patience.js";
import { coldStart } from "./cold-start.js";
import { settleIntercepts } from "./intercepts.js";
import { Position } from "./position.js";
import { Smoothing } from "./smoothing.js";
import type { StepperClass } from "./stepper.js";

const LEAST_STEPS = 15;
/** The relative gap from which the rows near a kink are about the right ones. */
const ROUGH = 1e-3;
/** If they are not wanted, primal-dual steps take over from this one. */
const FIRST_DIGIT = 0.1;

/** Where the smoothing was left off. */
export interface Rough {
  readonly point: Point;
  readonly dual: Float64Array;
  /** The rows near a kink. */
  readonly activeRows: number;
}

/** With `fewRows`, the smoothing is left off once it slows down, or once fewer rows than that are near a kink. */
export function* descend(search: Search, Stepper: StepperClass, fewRows?: number): Steps<Rough | undefined> {
  const { certificate } = search;
  const { problem, nullModel } = certificate;
  const start: Start = search.start ?? (yield* coldStart(problem, nullModel.b, Stepper));
  const position = new Position(problem, { ...start, ...madeFeasible(problem, start) }, search.start !== undefined);
  const { losses } = position;
  const smoothing = losses.isSmoothed ? new Smoothing(position) : undefined;
  // A ball or a sign may have moved the start, and a ball would move the points that the certificate is given.
  const { hasBall, signs } = problem.regularizer;
  position.refresh(hasBall || signs ? undefined : start);
  if (!hasBall && !smoothing) position.offer = (point) => certificate.offerPoint(point);
  certificate.offerLatest = () => certificate.offerPoint(position.point);

  function* offer(withPoint: boolean, dual = losses.dual): Steps {
    if (losses.coupled) {
      yield* problem.workspace.scopedSteps(settleIntercepts(position));
      certificate.offerTangent(losses.coupled, losses.z, position.point.b);
    } else certificate.offerDual(dual.values);
    if (withPoint && position.objective === undefined) yield* certificate.offerPointInSteps(position.point);
  }

  let [gap, objective, allowance] = [Infinity, 0, 0];
  // A start may be good enough as it is.
  if (!isPolyhedral(problem) && (search.start || (problem.regularizer.isSparse && !smoothing))) {
    const terms = position.termGap();
    const value = start.objective ?? position.value + terms.regularizer;
    const allowed = certificate.allowance(value);
    if (!smoothing) [gap, objective] = [terms.gap, value];
    if (start.memory && !smoothing) allowance = allowed;
    if (terms.gap <= allowed) yield* offer(true);
    if (certificate.verdict) return;
  }
  const stepper = new Stepper(position, start.memory);
  // Cutting planes are slower still than steps that crawl.
  const budget = losses.coupled && needsCuts(problem.risk, problem.p) ? Infinity : generalWork(problem);
  const patience = new Patience(budget, smoothing ? 3 * LEAST_STEPS : LEAST_STEPS);
  // An offer costs some passes over the data, and far more with coupled rows, whose offers therefore grow rarer.
  let reportingWork = losses.coupled ? WORK_PER_STEP + 50 * problem.matrix.entries : WORK_PER_STEP;

  for (let unreported = 0; !certificate.verdict; ) {
    const move = yield* stepper.step(allowance / gap || 0);
    if (position.objective !== undefined) allowance = certificate.allowance(position.objective);
    // After a step that was meant to be the last, the gradient would take the same pass as the proof does.
    if (move.proof ? move.proof.gap <= allowance : position.objective !== undefined)
      yield* offer(true, move.proof?.dual);
    if (certificate.verdict) return;
    const settled = smoothing?.hasSettled(move, allowance) ?? true;
    if (settled) {
      const terms = position.termGap();
      gap = terms.gap + (smoothing?.lossGap ?? 0);
      // The value takes a pass over the rows, and a small step hardly changes it.
      if (position.objective !== undefined) objective = position.objective;
      else if (smoothing || move.decrease >= 1e-3 * Math.min(Math.abs(objective), nullModel.value - objective))
        objective = position.value + terms.regularizer;
      allowance = certificate.allowance(objective);
    }
    unreported += move.entries;
    const due = settled && !move.partial && Math.min(gap, objective - certificate.lower) <= allowance;
    const spent = patience.isSpent(gap, allowance, move.entries);
    if (due || spent || unreported > reportingWork) {
      unreported = 0;
      if (losses.coupled) reportingWork *= 2;
      yield* offer(!move.partial);
    }
    if (spent) return;
    if (settled && smoothing && !certificate.verdict) {
      if (fewRows !== undefined) {
        const activeRows = losses.curvature.countNonzeros();
        const wanted = fewRows === 0 ? FIRST_DIGIT : activeRows < fewRows ? ROUGH : 0;
        if (smoothing.isSlow || gap < wanted * Math.abs(objective))
          return { point: madeFeasible(problem, position.point), dual: losses.dual.read(), activeRows };
      }
      if (smoothing.renew()) position.differentiate();
    }
    yield;
  }
}
