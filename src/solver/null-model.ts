import { powerNorm } from "../catalogue/norms/power.js";
import { Regularizer } from "../catalogue/regularizer.js";
import { square } from "../catalogue/terms/squared.js";
import type { NullModel } from "../certificate/bounds.js";
import { LinearCertificate } from "../certificate/linear.js";
import { dot, gather, largestMagnitude, positiveIndices } from "../linalg/arrays.js";
import { DenseMatrix } from "../linalg/dense.js";
import { minimiseOnLine } from "../linalg/line-search.js";
import { withOutputs } from "../linalg/multi-output.js";
import { upperQuantile } from "../linalg/order.js";
import type { Steps } from "../linalg/steps.js";
import { addFreeParts, riskOf } from "../problem/evaluate.js";
import type { NullProblem, Problem } from "../problem/problem.js";
import { floorOf, isHomogeneous, onRows, separableOf, stratumMasses } from "../problem/problem.js";
import { runPlan } from "./algorithm.js";
import { PLAN } from "./plan.js";

/** The best model with w = 0. Its value is −∞ if b alone makes the problem unbounded, and +∞ if none is feasible. */
export function* nullModelOf(given: NullProblem): Steps<NullModel> {
  const problem = withStrataMerged({ ...given, regularizer: new Regularizer(), noise: undefined });
  const isPlain =
    problem.outputs === 1 &&
    problem.constraints.length === 0 &&
    !(problem.risk.implicit && (problem.intercept || !isHomogeneous(problem)));
  const { b, value } = problem.risk.improper
    ? { b: new Float64Array(problem.outputs), value: -Infinity }
    : isPlain
      ? onLine(problem)
      : yield* bySolving(problem);
  const size = Number.isFinite(value) ? Math.abs(value) : 0;
  // Labels that are amounts set the scale themselves.
  const unit = +!(size > 0 && (given.offset || given.risk.separable?.targets) && floorOf(given) >= 0);
  return { b, value, scale: size + unit * reach(given), unit };
}

/** With w = 0 and no offset, the rows of a stratum are alike. */
function withStrataMerged(problem: NullProblem): NullProblem {
  const { risk, link, offset, constraints, strata } = problem;
  if (!risk.traits.distributional || link?.scalar?.targets || offset || constraints.length > 0) return problem;
  const masses = stratumMasses(problem);
  const present = positiveIndices(masses);
  return onRows(
    problem,
    present.map((stratum) => strata.indexOf(stratum)),
    gather(masses, present),
  );
}

const riskAt = (problem: NullProblem, b: Float64Array) =>
  riskOf(problem, addFreeParts(problem, new Float64Array(problem.p.length * problem.outputs), b));

function onLine(problem: NullProblem): { b: Float64Array; value: number } {
  const { intercept, offset, p } = problem;
  const at = (b: number) => riskAt(problem, Float64Array.of(b));
  const found = (b: number, value = at(b)) => ({ b: Float64Array.of(b), value });
  if (isHomogeneous(problem)) return found(0, intercept && Math.min(at(1), at(-1)) < -1e-12 ? -Infinity : 0);
  if (!intercept) return found(0);
  const { loss, targets, oce } = separableOf(problem) ?? {};
  if (!oce && loss?.bestShift && !intercept.includes(-intercept[0])) {
    const shift = loss.bestShift(offset ?? new Float64Array(p.length), p, targets ? dot(targets, p) : 0);
    if (Number.isFinite(shift)) return found(-shift * intercept[0]);
  }
  const best = minimiseOnLine(at, 0, (offset && largestMagnitude(offset)) || 1);
  return found(best.at, best.value);
}

/** Solves the problem without its columns. */
function* bySolving(given: NullProblem): Steps<{ b: Float64Array; value: number }> {
  const { workspace, outputs, p, offset } = given;
  const origin = { w: new Float64Array(0), b: new Float64Array(outputs) };
  const matrix = withOutputs(workspace, new DenseMatrix(workspace, p.length, 0), outputs);
  const scale = (offset && Math.abs(riskAt(given, origin.b))) || 1;
  // A homogeneous risk's optimum is 0 or −∞, so any bound settles it.
  const homogeneous = isHomogeneous(given);
  // Newton's method asks for a ridge, which changes nothing where there are no weights.
  const hasRidge = outputs > 1 && floorOf(given) > -Infinity;
  const regularizer = new Regularizer(hasRidge ? [square(powerNorm(2, 0), 1)] : []);
  const certificate = new LinearCertificate(
    { ...given, matrix, regularizer, columnNorms: origin.w },
    { value: Infinity, b: origin.b, scale, unit: 1 },
    1e-10,
    { rounding: homogeneous ? 1e-2 : 1e-10 * scale },
  );
  yield* certificate.offerPointInSteps(origin);
  if (given.intercept) yield* runPlan({ certificate, plan: PLAN, trace: [] });
  if (certificate.verdict === "unbounded") return { b: origin.b, value: -Infinity };
  return homogeneous ? { b: origin.b, value: 0 } : { b: (certificate.point ?? origin).b, value: certificate.upper };
}

/** Roughly the most that the regularizer lets a typical column move the objective, if that is below 1. */
function reach({ regularizer, columnNorms }: NullProblem): number {
  if (!regularizer.confines) return 1;
  const varying = gather(columnNorms, positiveIndices(columnNorms));
  if (varying.length === 0) return 1;
  const typical = upperQuantile(varying, undefined, varying.length / 2);
  const reaches = regularizer.terms.map(({ radius = Infinity, curvature = 0 }) =>
    Math.min(radius * typical, typical ** 2 / curvature),
  );
  return Math.min(1, ...reaches);
}

/** A certificate that holds the null model as its first point. */
export function* openCertificate(problem: Problem, tolerance: number, rounding?: number): Steps<LinearCertificate> {
  return new LinearCertificate(problem, yield* nullModelOf(problem), tolerance, { rounding, ownsNullModel: true });
}
