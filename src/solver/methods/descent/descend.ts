// Minimises a separable risk by the steps of a smooth method. A piecewise-linear one is smoothed around a λ that is
// renewed as the steps settle, which is the method of multipliers.
import { type Steps, WORK_PER_STEP } from "../../../linalg/steps.js";
import { offerDual } from "../../closed-dual.js";
import { offerPoint, type Search } from "../../method.js";
import { madeFeasible } from "../../objective.js";
import type { Point } from "../../problem.js";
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
  readonly bentRows: number;
}

/** With `fewRows`, the smoothing is left off once it slows down, or once fewer rows than that are near a kink. */
export function* descend(search: Search, Stepper: StepperClass, fewRows?: number): Steps<Rough | undefined> {
  const { problem, bracket } = search;
  const { workspace, goal, p } = problem;
  const start = search.start ?? (yield* coldStart(problem, bracket.baseline.b, Stepper));
  const position = new Position(problem, madeFeasible(goal, start));
  const smoothing = goal.risk.traits.polyhedral ? new Smoothing(search, position) : undefined;
  position.refresh();
  const stepper = new Stepper(position);
  bracket.offerLatest = () => offerPoint(search, position.point);
  const patience = new Patience(generalWork(problem), smoothing ? 3 * LEAST_STEPS : LEAST_STEPS);

  for (let unreported = 0, gap = Infinity, objective = 0, allowance = 0; !bracket.verdict; ) {
    const move = yield* stepper.step(allowance / gap || 0);
    const settled = smoothing?.hasSettled(move) ?? true;
    if (settled) {
      const terms = position.termGap();
      gap = terms.gap + (smoothing?.lossGap ?? 0);
      // The value takes a pass over the rows, and a small step hardly changes it.
      if (smoothing || move.promise >= 1e-3 * Math.min(Math.abs(objective), bracket.baseline.value - objective))
        objective = position.value + terms.regularizer;
      allowance = bracket.allowance(objective);
    }
    unreported += move.entries;
    const due = settled && !move.partial && Math.min(gap, objective - bracket.lower) <= allowance;
    const spent = patience.isSpent(gap, allowance, move.entries);
    if (due || spent || unreported > WORK_PER_STEP) {
      unreported = 0;
      offerDual(search, workspace.view(position.losses.dual, p.length));
      if (!move.partial) offerPoint(search, position.point);
    }
    if (spent) return;
    if (settled && smoothing && !bracket.verdict) {
      if (fewRows !== undefined) {
        const { curvature, dual } = position.losses;
        const bentRows = workspace.simd.countNonzeros(curvature, p.length);
        if (smoothing.isSlow || (bentRows < fewRows && gap < ROUGH * Math.abs(objective)))
          return { point: madeFeasible(goal, position.point), dual: workspace.read(dual, p.length), bentRows };
      }
      smoothing.renew();
    }
    yield;
  }
}
