// Sets the ridge of each group of columns by MacKay's update for the evidence, which is the marginal likelihood:
//
//     λ = φ·(e + k)/(q + k·v)
//
// Here e is the group's effective number of parameters, q the squared length of its weights and φ the dispersion.
// v = Σq/Σe over the group's family, and k says how far a group that the rows say little about follows its family.
import { sum } from "../../linalg/arrays.js";
import type { Steps } from "../../linalg/steps.js";
import { Vector } from "../../linalg/vector.js";
import { Preconditioner } from "./preconditioner.js";
import { type RidgeFit, ROUGH } from "./ridge-fit.js";

/** Neighbouring columns with one ridge. */
export interface Group {
  readonly family: string;
  start: number;
  readonly width: number;
  ridge: number;
  /** After a round: Σ curvatureⱼ·wⱼ²/φ, which is about how much of the deviance it explains. */
  effect: number;
}

/** k */
const POOLING = 4;
/** A round moves a ridge by at most this factor, since both the fit and e are rough. */
const LARGEST_MOVE = 30;

export function setRidges(fit: RidgeFit, groups: readonly Group[], factor = 1): void {
  const ridges = new Float64Array(fit.width);
  for (const { start, width, ridge } of groups) ridges.fill(factor * ridge, start, start + width);
  fit.setRidges(ridges);
}

/**
 * The preconditioner takes most columns for orthogonal, and so counts too many parameters. This gives, column by column,
 * Hutchinson's estimate of its error: λ·ε·(M⁻¹ − H⁻¹)·ε for random signs ε. It is noisy, but its sums are not.
 */
function* miscounts(fit: RidgeFit, preconditioner: Preconditioner, seed: number): Steps<Vector> {
  const { workspace, ridges } = fit;
  const [signs, rough] = Vector.several(workspace, 2, ridges.length);
  workspace.simd.signedRoots(signs.address, ridges.address, seed, ridges.length);
  fit.centreOutputs(signs);
  preconditioner.apply(signs, rough);
  const solved = signs.copy();
  yield* fit.solve(preconditioner, solved, ROUGH.reduction, ROUGH.rounds);
  return rough.add(-1, solved).multiply(signs);
}

/** Alternates Newton steps with updates of the groups' ridges. Gives the dispersion. */
export function* maximiseEvidence(fit: RidgeFit, groups: readonly Group[], rounds: number): Steps<number> {
  const { workspace } = fit;
  const { top } = workspace;
  let dispersion = 1;
  const corrections = new Map<string, number>();
  for (let round = 0; round < rounds; round++) {
    setRidges(fit, groups);
    const preconditioner = yield* Preconditioner.of(fit, ROUGH.effort);
    yield* fit.step(preconditioner);
    const byGroup = (values: Vector) => {
      const [totals, ones] = [fit.overOutputs(values), Vector.zeros(workspace, fit.width).fill(1)];
      return new Map(groups.map((group) => [group, totals.part(group.start, group.width).dot(ones)]));
    };
    const counts = byGroup(preconditioner.degreesOfFreedom());
    // A probe costs as much as the step, and its answer changes slowly.
    const errors = round % 2 === 0 ? byGroup(yield* miscounts(fit, preconditioner, round + 1)) : undefined;
    const squared = fit.w.copy().multiply(fit.w);
    const [squares, effects] = [byGroup(squared), byGroup(squared.multiply(preconditioner.diagonal))];
    workspace.top = top;

    const within = (values: Map<Group, number>, group: Group) => Number(values.get(group));
    const families = [...new Set(groups.map(({ family }) => family))].map((name) => {
      const members = groups.filter(({ family }) => family === name);
      const total = (values: Map<Group, number>) => sum(members.map((group) => within(values, group)));
      const [e, q] = [total(counts), total(squares)];
      // The limits guard against the noise of the estimate in a small family.
      if (errors) corrections.set(name, Math.max(0.1, Math.min(1.5, 1 + total(errors) / e || 1)));
      const correction = Number(corrections.get(name));
      return { members, correction, e: e * correction, q };
    });
    dispersion = fit.dispersion(sum(families.map(({ e }) => e)));
    for (const { members, correction, e, q } of families)
      for (const group of members) {
        const wanted =
          (dispersion * (correction * within(counts, group) + POOLING)) / (within(squares, group) + (POOLING * q) / e);
        group.ridge *= Math.max(1 / LARGEST_MOVE, Math.min(LARGEST_MOVE, wanted / group.ridge || 1));
        group.effect = within(effects, group) / dispersion || 0;
      }
  }
  return dispersion;
}
