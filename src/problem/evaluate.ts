// The exact objective, which is the upper bound of every certificate.

import { Affine } from "../catalogue/form/affine.js";
import { Form } from "../catalogue/form/form.js";
import { toProgram } from "../catalogue/form/program.js";
import type { Objective } from "../catalogue/objective.js";
import { meanByLoops } from "../catalogue/smooth/scalar-loops.js";
import type { Evaluate, Risk } from "../catalogue/types.js";
import type { DualBound } from "../conic/checks.js";
import { minimiseProgram } from "../conic/minimise.js";
import { largestMagnitude, scaled } from "../linalg/arrays.js";
import { drain, type Steps } from "../linalg/steps.js";
import { Vector } from "../linalg/vector.js";

import { Workspace } from "../linalg/workspace.js";
import type { NullProblem, Point, Problem, ProblemRows } from "./problem.js";
import { balancedMasses } from "./problem.js";

/** Minimises an epigraph form at fixed losses. The proof's `dual` is then a subgradient. */
export function* minimiseEpigraph(
  workspace: Workspace,
  risk: Risk,
  losses: Float64Array,
  p: Float64Array,
): Steps<{ value: number; proof?: DualBound }> {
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

/**
 * Does some work that evaluates risks, with pauses inside their inner solves. The work is repeated after each of them,
 * and gets NaN for a value that is not known yet, so it must have no effects.
 */
export function* withInnerSolves<T>(workspace: Workspace, work: (evaluate: Evaluate) => T): Steps<T> {
  for (const known: number[] = []; ; ) {
    let [asked, wanted] = [0, undefined as Parameters<Evaluate> | undefined];
    const evaluate: Evaluate = (risk, losses, p) => {
      if (risk.value) return risk.value(losses, p, evaluate);
      if (risk.traits.homogeneous && largestMagnitude(losses) === 0) return 0;
      if (asked === known.length) wanted = [risk, losses.slice(), p];
      return known[asked++] ?? Number.NaN;
    };
    const result = work(evaluate);
    if (!wanted) return result;
    known.push((yield* minimiseEpigraph(workspace, ...wanted)).value);
  }
}

/** F(L). A risk without a closed form takes an inner solve, in the given workspace or in one of its own. */
export function valueOfRisk(risk: Risk, losses: Float64Array, p: Float64Array, workspace?: Workspace): number {
  const own = risk.implicit && !workspace ? Workspace.acquire() : undefined;
  const value = drain(withInnerSolves((own ?? workspace) as Workspace, (evaluate) => evaluate(risk, losses, p)));
  own?.release();
  return value;
}

/** Adds intercept·b + offset to an image matrix·w. */
export function addFreeParts({ intercept, offset, outputs }: ProblemRows, image: Float64Array, b: Float64Array) {
  if (intercept)
    for (let i = 0, at = 0; i < intercept.length; i++)
      for (let k = 0; k < outputs; k++) image[at++] += intercept[i] * b[k];
  if (offset) for (let i = 0; i < offset.length; i++) image[i] += offset[i];
  return image;
}

/** z = matrix·w + intercept·b + offset */
export function argumentsAt(problem: Problem, { w, b }: Point): Float64Array {
  const { workspace, matrix } = problem;
  const image = workspace.scoped(() => {
    const [weights, out] = [workspace.store(w), workspace.allocate(8 * matrix.rows)];
    matrix.multiply(weights, out);
    return workspace.read(out, matrix.rows);
  });
  return addFreeParts(problem, image, b);
}

/** L at the arguments z, under the worst noise that w lets in. */
export function lossesOf({ link, noise }: Objective, z: Float64Array, w?: Float64Array): Float64Array {
  const reach = noise && w ? noise.size * noise.norm.value(w) : 0;
  if (reach === 0) return link?.values(z) ?? z;
  if (!link) return scaled(z, 1, reach);
  const [below, above] = [-reach, reach].map((move) => link.values(scaled(z, 1, move)));
  return below.map((value, i) => Math.max(value, above[i]));
}

export const lossesAt = (problem: Problem, point: Point) => lossesOf(problem, argumentsAt(problem, point), point.w);

export function riskOf(problem: NullProblem, z: Float64Array, w?: Float64Array, evaluate?: Evaluate): number {
  const { risk, p, workspace } = problem;
  const losses = lossesOf(problem, z, w);
  const { separable } = risk;
  const mean = separable && !separable.oce ? meanByLoops(workspace, separable, losses, p) : undefined;
  return mean ?? evaluate?.(risk, losses, p) ?? valueOfRisk(risk, losses, p, workspace);
}

/** The objective at a feasible point. */
export const objectiveAt = (problem: Problem, point: Point, z = argumentsAt(problem, point), evaluate?: Evaluate) =>
  riskOf(problem, z, point.w, evaluate) + problem.regularizer.value(point.w);

/** Clips w to its signs, and shrinks it into its balls. Without an offset, b shrinks along, which keeps the boundary. */
export function madeFeasible({ regularizer, offset }: Objective & Pick<ProblemRows, "offset">, point: Point): Point {
  const { w, factor } = regularizer.feasible(point.w);
  return { w, b: offset || factor === 1 ? point.b : scaled(point.b, factor) };
}

/** A weight at 0 is of interest once its correlation passes this share of the `l1` penalty. */
export const NEAR_PENALTY = 0.97;

/**
 * out = matrixᵀ·λ, as far as the regularizer can tell. Along an elastic net's path, an entry that is proved to lie well
 * within the penalty keeps an older value, unless its weight in w is in use.
 */
export function setGradient({ matrix, regularizer }: Problem, dual: Vector, out: Vector, w?: Vector): Vector {
  const net = matrix.byColumns && regularizer.elasticNet;
  if (!net) return out.fill(0).addTransposedProduct(matrix, dual);
  matrix.byColumns?.screen(dual, NEAR_PENALTY * net.lasso, out, w);
  return out;
}

/** −matrixᵀ·λ: how much each weight would lower the risk. The paper calls it Gλ. */
export function correlations({ workspace, matrix }: Pick<Problem, "workspace" | "matrix">, dual: Float64Array) {
  return workspace.scoped(() =>
    Vector.zeros(workspace, matrix.cols).addTransposedProduct(matrix, Vector.of(workspace, dual)).scale(-1).read(),
  );
}

/** The same by `setGradient`. */
export function screenedCorrelations(problem: Problem, dual: Float64Array) {
  const { workspace, matrix } = problem;
  return workspace.scoped(() =>
    setGradient(problem, Vector.of(workspace, dual), Vector.zeros(workspace, matrix.cols)).scale(-1).read(),
  );
}

/** Roughly the λ of the model with w = 0 and this b. */
export function roughDual(problem: Problem, b: Float64Array): Float64Array {
  const { p, outputs, strata, intercept, link, risk } = problem;
  const scalar = link ? link.scalar : problem.offset || risk.separable?.targets ? risk.separable : undefined;
  if (outputs > 1)
    return new Float64Array(p.length * outputs).map((_, at) => {
      const i = Math.floor(at / outputs);
      return p[i] * (1 / outputs - +(at % outputs === strata[i]));
    });
  if (!scalar) return intercept ? balancedMasses(problem) : p;
  const z = addFreeParts(problem, new Float64Array(p.length), b);
  return z.map((value, i) => p[i] * (scalar.loss.slope(value) - (scalar.targets?.[i] ?? 0)));
}
