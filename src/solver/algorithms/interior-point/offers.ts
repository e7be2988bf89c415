// What an interior point iterate has to offer.

import type { ConicForm } from "../../../certificate/conic-form.js";
import type { LinearCertificate } from "../../../certificate/linear.js";
import { roundingOfSum } from "../../../conic/checks.js";
import type { Embedding } from "../../../conic/embedding.js";
import { primalEstimate, projectDual, projectPrimal } from "../../../conic/projections.js";
import { largest, largestMagnitude } from "../../../linalg/arrays.js";
import type { Steps } from "../../../linalg/steps.js";
import { lossesAt, madeFeasible } from "../../../problem/evaluate.js";
import type { Point, Problem } from "../../../problem/problem.js";
import { floorOf, scaledPoint } from "../../../problem/problem.js";

export const pointOf = (embedding: Embedding, { intercepts }: ConicForm): Point => ({
  w: embedding.weightsOfPoint(),
  b: Float64Array.from(intercepts, (intercept) => embedding.valueOf(intercept)),
});

/** The iterate's point. It meets its constraints only in the limit, so under any it is first projected onto them. */
export function* feasiblePointOf(embedding: Embedding, form: ConicForm, problem: Problem): Steps<Point> {
  const found = problem.constraints.length > 0 ? yield* projectPrimal(embedding) : undefined;
  if (!found) return pointOf(embedding, form);
  return {
    w: found.x.part(0, problem.matrix.cols).read(),
    b: Float64Array.from(form.intercepts, (intercept) => embedding.layout.valueIn(found.x, intercept)),
  };
}

/** The gap from which bounds are taken even if they are not yet needed, in case arithmetic runs out first. */
export const earlyGap = ({ operator, point, costEstimate }: Embedding, scale: number) =>
  Math.max(1e-9 * Math.abs(costEstimate), 1e-10 * scale, 10 * roundingOfSum(operator, point.z, point.tau));

/** Offers the iterate's multipliers, and returns their bound if they were taken. */
export function* offerMultipliers(embedding: Embedding, form: ConicForm, scale: number): Steps<number | undefined> {
  const { costEstimate } = embedding;
  const z = yield* projectDual(embedding, Math.max(Math.abs(costEstimate), 1e-2 * scale));
  const x = primalEstimate(embedding);
  // Where the dual has no interior, the projection leaves the cones, but z/τ itself becomes feasible to rounding.
  const { point } = embedding;
  return (
    form.offerMultipliers(z, x, costEstimate) ?? form.offerMultipliers(z.scale(1 / point.tau, point.z), x, costEstimate)
  );
}

/**
 * Where nothing confines w, one point can end the solve: by falling without end, or by scaling up to a loss of 0.
 * Tells whether it did.
 */
export function extrapolate(certificate: LinearCertificate, point: Point): boolean {
  const { problem } = certificate;
  const { risk, regularizer, offset } = problem;
  if (regularizer.confines || risk.implicit) return false;
  if (floorOf(problem) === -Infinity) certificate.offerPoint(point);
  else if (regularizer.terms.length === 0 && !offset) {
    const feasible = madeFeasible(problem, point);
    const losses = lossesAt(problem, feasible);
    const margin = -largest(losses);
    if (margin > 1e-9 * largestMagnitude(losses))
      for (let factor = 1 / margin; factor < 1e6 / margin && !certificate.verdict; factor *= 2)
        certificate.offerPoint(scaledPoint(feasible, factor));
  } else return false;
  // With a floor the gap may close here. Without one, only a ray ends the solve before the weights are tidied.
  return floorOf(problem) > -Infinity ? certificate.verdict !== undefined : certificate.verdict === "unbounded";
}
