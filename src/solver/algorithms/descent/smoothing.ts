import type { Separable } from "../../../catalogue/types.js";
import { feasibleDual } from "../../../certificate/closed-dual.js";
import { dot, scaled } from "../../../linalg/arrays.js";
import { correlations, lossesAt } from "../../../problem/evaluate.js";
import type { Point, Problem } from "../../../problem/problem.js";
import { separableOf } from "../../../problem/problem.js";
import type { Start } from "../../algorithm.js";
import type { Position } from "./position.js";
import type { Move } from "./stepper.js";

/** Chooses the centre and the stiffness with which a piecewise-linear loss is smoothed. */
export class Smoothing {
  /** The losses' part of the duality gap, after the last step. */
  lossGap = Infinity;
  private stiffness: number;
  private steps = 0;

  constructor(
    private readonly position: Position,
    start?: Start,
  ) {
    const { problem } = position;
    const { p } = problem;
    const separable = separableOf(problem) as Separable;
    const { slopes, kinks } = separable.loss;
    const guess = start?.dual ?? (separable.oce ? p : new Float64Array(p.length));
    const dual = feasibleDual(separable, problem, guess) ?? guess;
    const width = problem.offset
      ? typicalLoss(problem, position.point)
      : Math.abs(kinks?.[0] ?? 0) || typicalLoss(problem, start ?? bestResponse(problem, p));
    this.stiffness = ((start?.dual ? 0.05 : 2) * width) / (slopes[1] - slopes[0]);
    position.losses.smoothAround(dual, this.stiffness);
  }

  /** Whether the steps took so long to settle that less smoothing would not pay. */
  get isSlow(): boolean {
    return this.steps > 5;
  }

  /** Whether further steps would change λ by little, compared with how far it has come from the centre. */
  hasSettled({ decrease }: Move): boolean {
    this.steps++;
    const { proximalTerm, lossGap } = this.position.losses.smoothingError();
    this.lossGap = lossGap;
    return decrease <= Math.max(proximalTerm, 0.1 * lossGap);
  }

  /** Centres on the current λ, and smooths less if the steps settled quickly. */
  renew(): void {
    const { position } = this;
    const { workspace, p } = position.problem;
    this.stiffness /= this.isSlow ? 1 : this.steps <= 2 ? 4 : 2;
    this.steps = 0;
    position.losses.smoothAround(workspace.view(position.losses.dual, p.length), this.stiffness);
    position.differentiate();
  }
}

/** Roughly the w that answers a λ. */
function bestResponse(problem: Problem, dual: Float64Array): Point {
  const pull = correlations(problem, dual);
  const [{ norm, radius, slope, curvature }] = problem.regularizer.terms;
  const factor = radius ? radius / (norm.value(pull) || 1) : 1 / Number(curvature ?? slope);
  return { w: scaled(pull, factor), b: new Float64Array(1) };
}

function typicalLoss(problem: Problem, point: Point): number {
  const losses = lossesAt(problem, point);
  return Math.sqrt(dot(losses, losses) / losses.length) || 1;
}
