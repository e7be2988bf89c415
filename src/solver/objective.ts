// The exact objective, which is the upper bound of every certificate.
import { Affine } from "../catalogue/form/affine.js";
import { Form } from "../catalogue/form/form.js";
import { toProgram } from "../catalogue/form/program.js";
import type { Goal } from "../catalogue/goal.js";
import type { Evaluate, Risk } from "../catalogue/types.js";
import { largestMagnitude, scaled } from "../linalg/arrays.js";
import { drain, type Steps } from "../linalg/steps.js";
import { Workspace } from "../linalg/workspace.js";
import type { Proof } from "./bracket.js";
import { minimiseProgram } from "./interior/minimise.js";
import type { Point, Problem } from "./problem.js";

/** Minimises an epigraph form at fixed losses. The proof's `dual` is then a subgradient. */
export function* minimiseEpigraph(
  workspace: Workspace,
  risk: Risk,
  losses: Float64Array,
  p: Float64Array,
): Steps<{ value: number; proof?: Proof }> {
  const size = largestMagnitude(losses);
  const unit = risk.traits.homogeneous ? size || 1 : 1;
  const form = new Form();
  const input = Affine.variable({ kind: "input", block: { side: "loss", size: p.length } });
  const program = toProgram(form, risk.epigraph(form, input.plus(scaled(losses, 1 / unit)), p));
  const { value, bound } = yield* minimiseProgram(
    workspace,
    program,
    p.length,
    Math.max(1e-3, Math.min(1, size / unit)),
  );
  return { value: unit * value, proof: bound };
}

function evaluatorIn(workspace: Workspace): Evaluate {
  const evaluate: Evaluate = (risk, losses, p) =>
    risk.value ? risk.value(losses, p, evaluate) : drain(minimiseEpigraph(workspace, risk, losses, p)).value;
  return evaluate;
}

/** F(L). A risk without a closed form takes an inner solve, in the given workspace or in one of its own. */
export function valueOfRisk(risk: Risk, losses: Float64Array, p: Float64Array, workspace?: Workspace): number {
  if (!risk.implicit || workspace) return evaluatorIn(workspace as Workspace)(risk, losses, p);
  const own = Workspace.acquire();
  const value = evaluatorIn(own)(risk, losses, p);
  own.release();
  return value;
}

/** L, with the worst noise added. */
export function lossesAt({ workspace, matrix, y, goal }: Problem, { w, b }: Point): Float64Array {
  const losses = workspace.scoped(() => {
    const [weights, image] = [workspace.store(w), workspace.allocate(8 * matrix.rows)];
    matrix.multiply(weights, image);
    return workspace.read(image, matrix.rows);
  });
  const shift = goal.noise ? goal.noise.size * goal.noise.norm.value(w) : 0;
  for (let i = 0; i < losses.length; i++) losses[i] += y[i] * b + shift;
  return losses;
}

/** γ(w), for a w inside its balls. */
export function regularizerAt({ terms }: Goal, w: Float64Array): number {
  return terms.reduce((total, term) => total + (term.kind === "ball" ? 0 : term.value(term.norm.value(w))), 0);
}

/** The objective at a feasible point. */
export function objectiveAt(problem: Problem, point: Point, losses = lossesAt(problem, point)): number {
  return valueOfRisk(problem.goal.risk, losses, problem.p, problem.workspace) + regularizerAt(problem.goal, point.w);
}

/** Clips w to its signs, and shrinks the point until w is inside its balls. */
export function madeFeasible({ signs, terms }: Goal, point: Point): Point {
  let { w, b } = point;
  if (signs) w = w.map((value, j) => (signs[j] * value < 0 ? 0 : value));
  for (const { kind, norm, size } of terms) {
    if (kind !== "ball") continue;
    for (let length = norm.value(w), margin = 1e-15; length > size; length = norm.value(w), margin *= 2) {
      const factor = (size / length) * (1 - margin);
      [w, b] = [scaled(w, factor), b * factor];
    }
  }
  return { w, b };
}
