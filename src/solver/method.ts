import type { Steps } from "../linalg/steps.js";
import type { Bracket } from "./bracket.js";
import type { Imprint } from "./interior/restart.js";
import { madeFeasible, objectiveAt } from "./objective.js";
import type { Point, Problem } from "./problem.js";

/** A guess at the solution, in the problem's own coordinates. It may be infeasible, and may affect only the speed. */
export interface Start extends Point {
  /** λ, if there is one for these rows. */
  readonly dual?: Float64Array;
  /** The iterates that led here, under the same goal. */
  readonly trail?: readonly Imprint[];
}

export interface Search {
  readonly problem: Problem;
  readonly bracket: Bracket<Point>;
  readonly start?: Start;
  /** Those that may serve a smaller problem on the way, in order of preference. */
  readonly methods: readonly Method[];
}

/** A way to close a bracket. It is chosen by the traits of the goal and the shape of the data, never by a name. */
export interface Method {
  readonly name: string;
  /** Whether it can solve the problem at all. */
  accepts(problem: Problem): boolean;
  /** Whether it is expected to beat the methods after it, on a problem that it accepts. */
  suits(problem: Problem, start?: Start): boolean;
  /** Offers points and bounds until there is a verdict. If it returns without one, the next method takes over, from the start that it may return. */
  run(search: Search): Steps<Start | undefined> | Steps;
}

/** Runs the methods that suit the problem, one after another, until the bracket has a verdict. */
export function* runMethods(search: Search): Steps {
  const { problem, bracket, methods } = search;
  let { start } = search;
  const { floor } = problem.goal.risk.traits;
  if (floor > -Infinity) bracket.offerBound(floor, { dual: new Float64Array(problem.p.length) });
  for (const method of methods) {
    if (bracket.verdict) return;
    if (!method.accepts(problem) || !method.suits(problem, start)) continue;
    const { top } = problem.workspace;
    start = (yield* method.run({ ...search, start })) ?? start;
    problem.workspace.top = top;
    bracket.offerLatest = undefined;
  }
}

/** Makes a point feasible, evaluates it on all rows and offers it to the bracket. */
export function offerPoint({ problem, bracket }: Search, guess: Point): void {
  const point = madeFeasible(problem.goal, guess);
  bracket.offerPoint(point, objectiveAt(problem, point));
}
