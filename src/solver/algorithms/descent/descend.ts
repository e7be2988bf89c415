// Minimises a separable risk by the steps of a smooth method. A piecewise-linear one is smoothed around a λ that is
// renewed as the steps settle, which is the method of multipliers.

import { type Steps, WORK_PER_STEP } from "../../../linalg/steps.js";
import { madeFeasible } from "../../../problem/evaluate.js";
import type { Point } from "../../../problem/problem.js";
import { isPolyhedral } from "../../../problem/problem.js";
import type { Search } from "../../algorithm.js";
import { generalWork, Patience } from "../patience.js";
import { coldStart } from "./cold-start.js";
import { Position } from "./position.js";
import { Smoothing } from "./smoothing.js";
import type { StepperClass } from "./stepper.js";

const LEAST_STEPS = 15;
/** The relative gap from which the rows near a kink are about the right ones. */
const ROUGH = 1e-3;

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
  const { problem } = certificate;
  const { workspace, p } = problem;
  const start = search.start ?? (yield* coldStart(problem, certificate.nullModel.b, Stepper));
  const position = new Position(problem, madeFeasible(problem, start));
  const smoothing = isPolyhedral(problem) ? new Smoothing(position, search.start) : undefined;
  position.refresh();
  certificate.offerLatest = () => certificate.offerPoint(position.point);
  const offer = (withPoint: boolean) => {
    certificate.offerDual(workspace.view(position.losses.dual, p.length));
    if (withPoint) certificate.offerPoint(position.point);
  };
  // A start may be good enough as it is.
  if (search.start && !smoothing) {
    const { gap, regularizer } = position.termGap();
    if (gap <= certificate.allowance(position.value + regularizer)) offer(true);
    if (certificate.verdict) return;
  }
  const stepper = new Stepper(position);
  const patience = new Patience(generalWork(problem), smoothing ? 3 * LEAST_STEPS : LEAST_STEPS);

  for (let unreported = 0, gap = Infinity, objective = 0, allowance = 0; !certificate.verdict; ) {
    const move = yield* stepper.step(allowance / gap || 0);
    const settled = smoothing?.hasSettled(move) ?? true;
    if (settled) {
      const terms = position.termGap();
      gap = terms.gap + (smoothing?.lossGap ?? 0);
      // The value takes a pass over the rows, and a small step hardly changes it.
      if (smoothing || move.decrease >= 1e-3 * Math.min(Math.abs(objective), certificate.nullModel.value - objective))
        objective = position.value + terms.regularizer;
      allowance = certificate.allowance(objective);
    }
    unreported += move.entries;
    const due = settled && !move.partial && Math.min(gap, objective - certificate.lower) <= allowance;
    const spent = patience.isSpent(gap, allowance, move.entries);
    if (due || spent || unreported > WORK_PER_STEP) {
      unreported = 0;
      offer(!move.partial);
    }
    if (spent) return;
    if (settled && smoothing && !certificate.verdict) {
      if (fewRows !== undefined) {
        const { curvature, dual } = position.losses;
        const activeRows = workspace.simd.countNonzeros(curvature, p.length);
        if (smoothing.isSlow || (activeRows < fewRows && gap < ROUGH * Math.abs(objective)))
          return { point: madeFeasible(problem, position.point), dual: workspace.read(dual, p.length), activeRows };
      }
      smoothing.renew();
    }
    yield;
  }
}
