// One classifier on all rows of a table in an engine.
import { ball, l2, mean } from "../../catalogue/index.js";
import { drain } from "../../linalg/steps.js";
import { Bracket } from "../../solver/bracket.js";
import { runMethods } from "../../solver/method.js";
import { METHODS } from "../../solver/methods/index.js";
import { openBracket, optimise } from "../../solver/optimise.js";
import { outcomeOf } from "../../solver/outcome.js";
import { confinesWeights, type Point } from "../../solver/problem.js";
import type { Result } from "../../solver/types.js";
import { closeByFolding } from "../../solver/working-set/loop.js";
import type { Reading } from "../../solver/working-set/source.js";
import { goalOf, sampleOf } from "../supported.js";
import type { Found } from "./passes.js";
import type { Posing } from "./posing.js";
import { awaited, mostRows, type Scan, SqlSource } from "./sql-source.js";

/** The strata alone settle the best model with w = 0. */
export function strataOf(posing: Posing) {
  const strata = Array.from(posing.passes.prepared.profile.weights, (weight, stratum) => ({ stratum, weight }));
  return posing.labelled(strata.filter(({ weight }) => weight > 0));
}

export const bracketFor = (posing: Posing, tolerance: number): Bracket<Point> =>
  drain(openBracket(strataOf(posing), tolerance, (b) => ({ w: new Float64Array(posing.passes.cols), b })));

/** The sample's optimum. If it has none, because it falls without end, the best point within a ball that it does reach. */
function* firstGuess(source: SqlSource, { baseline, point }: Bracket<Point>): Reading<Scan, Point> {
  const problem = yield* source.sample();
  const rough = new Bracket<Point>(baseline, 1e-6);
  for (const _ of runMethods({ problem, bracket: rough, methods: METHODS })) yield undefined;
  if (rough.verdict !== "unbounded") return (rough.verdict !== "trivial" && rough.point) || (point as Point);
  const { terms } = goalOf({ risk: mean(), regularizer: [ball(l2(), 1)] }, source.cols);
  const goal = { ...problem.goal, terms: [...problem.goal.terms, ...terms] };
  const confined = new Bracket<Point>(baseline, 1e-6);
  for (const _ of runMethods({ problem: { ...problem, goal }, bracket: confined, methods: METHODS })) yield undefined;
  return confined.point ?? (point as Point);
}

/** Narrows the bracket to a verdict, yielding each scan. */
export function* closeInEngine(posing: Posing, drawn: readonly Found[], bracket: Bracket<Point>): Reading<Scan, void> {
  const { passes, workspace, goal } = posing;
  if (bracket.verdict) return;
  let whole = drawn.every((part) => part.kept) ? drawn : undefined;
  if (!whole) {
    const { top } = workspace;
    const source = new SqlSource(posing, drawn);
    const start = yield* firstGuess(source, bracket);
    const scalable = goal.risk.traits.homogeneous && !confinesWeights(goal);
    for (const step of closeByFolding(source, { bracket, start, sampleMethods: METHODS, bandMethods: METHODS })) {
      // Where everything scales with w, one point that gains on w = 0 is a ray.
      bracket.unbounded = scalable && bracket.upper < -1e-9 * bracket.baseline.scale;
      if (bracket.unbounded) return;
      yield step;
    }
    const point = bracket.point as Point;
    if (bracket.verdict === "optimal" && goal.intercept)
      bracket.point = { w: point.w, b: point.b + (source.slacks.get(point)?.() ?? 0) };
    if (bracket.verdict || passes.rows > mostRows(passes)) return;
    workspace.top = top;
    whole = yield* awaited(passes.run({ chance: "1e0" }));
  }
  for (const _ of optimise(posing.pose(whole), bracket)) yield undefined;
}

/** The result has no dual, which would have an entry for each row. */
export function resultOf(posing: Posing, bracket: Bracket<Point>, stopped: boolean): Result {
  const strata = strataOf(posing);
  bracket.proof = undefined;
  const outcome = outcomeOf(bracket, strata.goal, sampleOf(strata), stopped);
  return { ...outcome, ...posing.passes.toModel(bracket.point as Point) };
}
