// Theorems 8 and 9: what a solution in one norm's ball says about the same problem in the l2 ball.

import { l2 } from "../catalogue/norms/index.js";
import type { Spec } from "../catalogue/spec.js";
import { ball } from "../catalogue/terms/index.js";
import type { Interval } from "../catalogue/types.js";
import { InputError } from "../errors.js";
import { dot, gather } from "../linalg/arrays.js";
import type { KernelResult } from "../solver/kernel/types.js";
import { solve } from "../solver/solve.js";
import type { AnyResult, Data, Result } from "../solver/types.js";
import { checkedDual, checkedVector, marginProblem } from "./inputs.js";
import { onFeatures } from "./kernels.js";
import { normValue, type Proximity } from "./norms.js";
import { dualImage, withinSigns } from "./rows.js";

export interface ProximityBounds extends Proximity {
  /** Theorem 8: holds the optimum in the l2 ball of the same radius. */
  readonly l2Optimum: Interval;
  /** The paper's (38), for a homogeneous risk: a narrower interval, from this λ and this w. */
  readonly sharpened?: Interval;
  /** Theorem 9: the cosine between w and Gλ, which is at least 1/ratio. Absent if w lies inside its ball. */
  readonly cosine?: number;
}

/** A w that is shorter than its radius by this share lies inside the ball. */
const INSIDE = 1e-3;

export const cosine = (a: Float64Array, b: Float64Array) => dot(a, b) / (normValue(l2(), a) * normValue(l2(), b));

/** For a spec whose only term is a ball. Unless the risk is homogeneous, this takes two more solves. */
export function proximityBounds(data: Data, spec: Spec, given: AnyResult): ProximityBounds {
  if (!spec?.kernel) return linearBounds(data, spec, given as Result);
  const linear = onFeatures(data, spec, given as KernelResult);
  return linearBounds(linear.data, linear.spec, { ...given, w: linear.w });
}

function linearBounds(data: Data, spec: Spec, result: Result): ProximityBounds {
  const { objective, sample, layout } = marginProblem(data, spec);
  const [written] = spec.regularizer ?? [];
  if (spec.regularizer?.length !== 1 || written.type !== "ball" || objective.noise)
    throw new InputError("Theorems 8 and 9 are about one ball; give a spec with no other term and no noise");
  if (["trivial", "unbounded", "infeasible"].includes(result.status))
    throw new InputError(`the result is ${result.status}, so it has no direction to compare; give an optimal one`);

  const [{ norm, radius = 1 }] = objective.regularizer.terms;
  const [low, high] = norm.proximity();
  const w = checkedVector(result.w, "w", [sample.inputColumns, "column"]);
  const dual = gather(checkedDual(result.dual, sample), sample.kept);
  const image = withinSigns(dualImage(data.x, sample, layout.factors, dual), objective.regularizer.signs);
  const common = { low, high, ratio: high / low };
  const angle = norm.value(w) > (1 - INSIDE) * radius ? { cosine: cosine(w, image) } : {};

  if (!objective.risk.traits.homogeneous) {
    const within = (factor: number) => solve(data, { ...spec, regularizer: [ball(written.norm, factor * radius)] });
    return { ...common, ...angle, l2Optimum: [within(high).lowerBound, within(low).objective] };
  }
  return {
    ...common,
    ...angle,
    l2Optimum: [high * result.lowerBound, low * result.objective],
    sharpened: [-radius * normValue(l2(), image), (radius * result.objective) / normValue(l2(), w)],
  };
}
