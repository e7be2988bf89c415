// Minimises a separable risk by the steps of a smooth method. A piecewise-linear one is smoothed around a λ that is
// renewed as the steps settle, which is the method of multipliers.
import { dot, gather, scaled, sum } from "../../../linalg/arrays.js";
import { type Steps, WORK_PER_STEP } from "../../../linalg/steps.js";
import { conjugateOfTerms, feasibleDual, offerDual, pullOf, type Separable } from "../../closed-dual.js";
import { offerPoint, type Search } from "../../method.js";
import { lossesAt, madeFeasible, regularizerAt } from "../../objective.js";
import type { Point, Problem } from "../../problem.js";
import { Patience } from "../patience.js";
import { Position } from "./position.js";

export interface Move {
  /** About twice the fall of the objective that the step aimed at. */
  readonly promise: number;
  /** The entries of the matrix that it read. */
  readonly entries: number;
  /** It stopped short of its target, so weights that should be 0 may not be. */
  readonly partial?: boolean;
}

export interface Stepper {
  step(): Steps<Move>;
}

export type StepperClass = new (position: Position) => Stepper;

/** A tall problem starts from the solution on one row in this many, if that leaves enough rows for each column. */
const THINNING = 10;
const LEAST_ROWS_PER_COLUMN = 50;
const LEAST_STEPS = 15;

export function* descend(search: Search, Stepper: StepperClass): Steps {
  const { problem, bracket } = search;
  const start = search.start ?? (yield* coldStart(problem, bracket.baseline.b, Stepper));
  const position = new Position(problem);
  position.moveTo(madeFeasible(problem.goal, start));
  const smoothing = problem.goal.risk.traits.polyhedral ? new Smoothing(search, position) : undefined;
  if (!smoothing) position.differentiate();
  const stepper = new Stepper(position);
  const patience = new Patience(problem, smoothing ? 3 * LEAST_STEPS : LEAST_STEPS);

  for (let unreported = 0; !bracket.verdict; ) {
    const move = yield* stepper.step();
    const settled = smoothing?.hasSettled(move) ?? true;
    const { gap, objective } = estimate(position, settled ? smoothing : undefined);
    unreported += move.entries;
    const due = settled && !move.partial && gap <= bracket.allowance(objective);
    const spent = patience.isSpent(smoothing ? smoothing.gap : gap, move.entries);
    if (due || spent || unreported > WORK_PER_STEP) {
      unreported = 0;
      offerDual(search, problem.workspace.read(position.dual, problem.p.length));
      if (!move.partial) offerPoint(search, position.point);
    }
    if (spent) return;
    if (settled && !bracket.verdict) smoothing?.renew(gap);
    yield;
  }
}

/** The objective and the gap that a certificate would show if b and c were at their best. */
function estimate(position: Position, smoothing?: Smoothing): { gap: number; objective: number } {
  const { workspace, goal, matrix } = position.problem;
  const { w } = position.point;
  const feasible = madeFeasible(goal, { w, b: 0 }).w;
  const pull = scaled(workspace.view(position.gradient, matrix.cols), -1);
  const { value, share } = conjugateOfTerms(goal, pull);
  const regularizer = regularizerAt(goal, feasible);
  const gap = Math.abs(regularizer + value - share * dot(feasible, pull));
  return { gap: gap + (smoothing ? position.lossGap() : 0), objective: position.value + regularizer };
}

function* coldStart(problem: Problem, b: number, Stepper: StepperClass): Steps<Point> {
  const { workspace, matrix, goal } = problem;
  const count = Math.floor(matrix.rows / THINNING);
  if (goal.risk.traits.polyhedral || count < LEAST_ROWS_PER_COLUMN * Math.max(matrix.cols, 20))
    return { w: new Float64Array(matrix.cols), b };
  const { top } = workspace;
  // One row from each run of ten, at places that follow no period.
  const kept = Int32Array.from({ length: count }, (_, k) => THINNING * k + Math.floor(THINNING * ((k * Math.SQRT2) % 1)));
  const groups = new Int32Array(matrix.rows).fill(-1);
  for (let k = 0; k < count; k++) groups[kept[k]] = k;
  const masses = gather(problem.p, kept);
  const sample = {
    ...problem,
    matrix: matrix.fold({ count, groups, shares: new Float64Array(matrix.rows).fill(1) }),
    y: gather(problem.y, kept),
    p: scaled(masses, 1 / sum(masses)),
  };
  const start = yield* coldStart(sample, b, Stepper);
  const position = new Position(sample);
  position.moveTo(start);
  position.differentiate();
  const stepper = new Stepper(position);
  // The sample's optimum is off by about columns/rows, so there is no use in getting closer to it.
  let settled = false;
  for (let round = 0; round < 10 && !settled; round++)
    settled = (yield* stepper.step()).promise < ((3 * matrix.cols) / count) * Math.abs(position.value);
  const { point } = position;
  workspace.top = top;
  // A sample that does not settle may be separable, or lack a class.
  return settled ? point : start;
}

/** Chooses the centre and the stiffness with which a piecewise-linear loss is smoothed. */
class Smoothing {
  /** As last estimated. */
  gap = Infinity;
  private stiffness: number;
  private steps = 0;

  constructor(
    { problem, start }: Search,
    private readonly position: Position,
  ) {
    const { goal, p } = problem;
    const separable = goal.risk.separable as Separable;
    const { slopes, kinks } = separable.loss;
    const guess = start?.dual ?? (separable.shifted ? p : new Float64Array(p.length));
    const dual = feasibleDual(separable, problem, guess) ?? guess;
    const width = Math.abs(kinks?.[0] ?? 0) || typicalLoss(problem, start ?? bestResponse(problem, p));
    this.stiffness = ((start?.dual ? 0.05 : 2) * width) / (slopes[1] - slopes[0]);
    position.smoothAround(dual, this.stiffness);
  }

  /** Whether further steps would change λ by little, compared with how far it has come from the centre. */
  hasSettled({ promise }: Move): boolean {
    this.steps++;
    return promise <= this.position.proximalTerm();
  }

  renew(gap: number): void {
    const { position } = this;
    const { workspace, p } = position.problem;
    this.stiffness /= this.steps <= 2 ? 4 : this.steps <= 5 ? 2 : 1;
    [this.gap, this.steps] = [gap, 0];
    position.smoothAround(workspace.view(position.dual, p.length), this.stiffness);
  }
}

/** Roughly the w that answers a λ. */
function bestResponse(problem: Problem, dual: Float64Array): Point {
  const pull = pullOf(problem, dual);
  const [{ kind, norm, size }] = problem.goal.terms;
  return { w: scaled(pull, kind === "ball" ? size / (norm.value(pull) || 1) : 1 / size), b: 0 };
}

function typicalLoss(problem: Problem, point: Point): number {
  const losses = lossesAt(problem, point);
  return Math.sqrt(dot(losses, losses) / losses.length) || 1;
}
