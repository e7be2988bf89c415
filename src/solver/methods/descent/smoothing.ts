import { dot, scaled } from "../../../linalg/arrays.js";
import { feasibleDual, pullOf, type Separable } from "../../closed-dual.js";
import type { Search } from "../../method.js";
import { lossesAt } from "../../objective.js";
import type { Point, Problem } from "../../problem.js";
import type { Position } from "./position.js";
import type { Move } from "./stepper.js";

/** Chooses the centre and the stiffness with which a piecewise-linear loss is smoothed. */
export class Smoothing {
  /** The losses' part of the duality gap, after the last step. */
  lossGap = Infinity;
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
    position.losses.smoothAround(dual, this.stiffness);
  }

  /** Whether the steps took so long to settle that less smoothing would not pay. */
  get isSlow(): boolean {
    return this.steps > 5;
  }

  /** Whether further steps would change λ by little, compared with how far it has come from the centre. */
  hasSettled({ promise }: Move): boolean {
    this.steps++;
    const { proximalTerm, lossGap } = this.position.losses.smoothingError();
    this.lossGap = lossGap;
    return promise <= Math.max(proximalTerm, 0.1 * lossGap);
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
  const pull = pullOf(problem, dual);
  const [{ kind, norm, size }] = problem.goal.terms;
  return { w: scaled(pull, kind === "ball" ? size / (norm.value(pull) || 1) : 1 / size), b: 0 };
}

function typicalLoss(problem: Problem, point: Point): number {
  const losses = lossesAt(problem, point);
  return Math.sqrt(dot(losses, losses) / losses.length) || 1;
}
