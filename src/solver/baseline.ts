import type { Goal } from "../catalogue/goal.js";
import { gather, positiveIndices, scaled } from "../linalg/arrays.js";
import { DenseMatrix } from "../linalg/dense.js";
import { minimiseOnLine } from "../linalg/line-search.js";
import { upperQuantile } from "../linalg/order.js";
import type { Steps } from "../linalg/steps.js";
import type { Workspace } from "../linalg/workspace.js";
import { type Baseline, Bracket } from "./bracket.js";
import { runMethods } from "./method.js";
import { interiorPoint } from "./methods/interior-point.js";
import { valueOfRisk } from "./objective.js";
import type { Point, Problem } from "./problem.js";
import { classMasses } from "./sample.js";

type Labelled = Pick<Problem, "workspace" | "goal" | "y" | "p" | "spreads">;

/** The best model with w = 0. Its value is −∞ if b alone makes the problem unbounded. */
export function* findBaseline({ workspace, goal, y, p, spreads }: Labelled): Steps<Baseline> {
  // With w = 0 the losses take two values, so the rows of a class can be merged.
  const rows = goal.risk.traits.distributional ? { y: Float64Array.of(1, -1), p: classMasses({ y, p }) } : { y, p };
  const { b, value } = yield* bestIntercept(workspace, goal, rows.y, rows.p);
  return { b, value, scale: Math.abs(value) + reach(goal, spreads) };
}

function* bestIntercept(
  workspace: Workspace,
  goal: Goal,
  y: Float64Array,
  p: Float64Array,
): Steps<{ b: number; value: number }> {
  const { risk } = goal;
  const at = (b: number) => valueOfRisk(risk, scaled(y, b), p, workspace);
  if (risk.bottomless) return { b: 0, value: -Infinity };
  if (!goal.intercept) return { b: 0, value: risk.traits.homogeneous ? 0 : at(0) };
  if (!risk.implicit && risk.traits.homogeneous)
    return { b: 0, value: Math.min(at(1), at(-1)) < -1e-12 ? -Infinity : 0 };
  if (!risk.implicit) {
    const best = minimiseOnLine(at, 0, 1);
    return { b: best.at, value: best.value };
  }
  const matrix = new DenseMatrix(workspace, y.length, 0);
  const problem = {
    workspace,
    matrix,
    y,
    p,
    spreads: new Float64Array(0),
    goal: { ...goal, terms: [], noise: undefined },
  };
  const bracket = new Bracket<Point>({ value: Infinity, b: 0, scale: 1 }, 1e-10);
  // A homogeneous risk's optimum is 0 or −∞, so any bound settles it.
  bracket.rounding = risk.traits.homogeneous ? 1e-2 : 1e-10;
  if (risk.traits.homogeneous) bracket.offerPoint({ w: problem.spreads, b: 0 }, 0);
  yield* runMethods({ problem, bracket, methods: [interiorPoint] });
  if (bracket.unbounded) return { b: 0, value: -Infinity };
  return risk.traits.homogeneous ? { b: 0, value: 0 } : { b: bracket.point?.b ?? 0, value: bracket.upper };
}

/** Roughly the most that the regularizer lets a typical column move the objective, if that is below 1. */
function reach({ terms }: Goal, spreads: Float64Array): number {
  const varying = gather(spreads, positiveIndices(spreads));
  if (varying.length === 0) return 1;
  const spread = upperQuantile(varying, undefined, varying.length / 2);
  return Math.min(
    1,
    ...terms.map(({ kind, size }) => (kind === "ball" ? size * spread : kind === "squared" ? spread ** 2 / size : 1)),
  );
}
