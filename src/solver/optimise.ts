// Takes a posed problem to its verdict.
import { Affine } from "../catalogue/form/affine.js";
import { Form } from "../catalogue/form/form.js";
import { toProgram } from "../catalogue/form/program.js";
import type { Goal } from "../catalogue/goal.js";
import { InputError } from "../errors.js";
import type { Steps } from "../linalg/steps.js";
import type { Workspace } from "../linalg/workspace.js";
import { findBaseline } from "./baseline.js";
import { Bracket } from "./bracket.js";
import { centreIntercept } from "./intercept.js";
import { minimiseProgram } from "./interior/minimise.js";
import { type Method, runMethods, type Start } from "./method.js";
import { METHODS } from "./methods/index.js";
import { lossesAt, regularizerAt } from "./objective.js";
import type { Point, Problem } from "./problem.js";

type Labelled = Parameters<typeof findBaseline>[0];

export function* refuseEmptySets(workspace: Workspace, sets: Goal["doubtfulSets"], p: Float64Array): Steps {
  for (const { set, path } of sets) {
    // σ(0) is 0, or −∞ if the set is empty.
    const form = new Form();
    const zeros = new Affine(new Map(), 0, { side: "loss", size: p.length });
    const { value } = yield* minimiseProgram(workspace, toProgram(form, set.support(form, zeros, p)), p.length, 1);
    if (value < -1e-6)
      throw new InputError(
        `${path} is empty: no distribution in it meets its constraints, such as bounds on means; widen their bounds, or the set`,
      );
  }
}

/** Refuses empty uncertainty sets, finds the baseline, and returns a bracket that holds it as its first point. */
export function* openBracket<P>(problem: Labelled, tolerance: number, pointWith: (b: number) => P): Steps<Bracket<P>> {
  yield* refuseEmptySets(problem.workspace, problem.goal.doubtfulSets, problem.p);
  const baseline = yield* findBaseline(problem);
  const bracket = new Bracket<P>(baseline, tolerance);
  bracket.unbounded = baseline.value === -Infinity;
  bracket.offerPoint(pointWith(baseline.b), baseline.value);
  return bracket;
}

/** Closes the bracket, and then moves b to the middle of its interval. */
export function* optimise(
  problem: Problem,
  bracket: Bracket<Point>,
  start?: Start,
  methods: readonly Method[] = METHODS,
): Steps {
  yield* runMethods({ problem, bracket, start, methods });
  const { point } = bracket;
  if (bracket.verdict !== "optimal" || !problem.goal.intercept || !point) return;
  const regularizer = regularizerAt(problem.goal, point.w);
  const centred = centreIntercept(problem, lossesAt(problem, point), bracket.upper - regularizer);
  if (centred) bracket.prefer({ w: point.w, b: point.b + centred.shift }, centred.value + regularizer);
}
