import type { Goal } from "../catalogue/goal.js";
import type { Sample } from "../catalogue/types.js";
import { scaled, scatter, sum } from "../linalg/arrays.js";
import type { Bracket } from "./bracket.js";
import { noticesFor, whyTrivial, whyUnbounded, whyUnfinished } from "./reasons.js";
import type { Outcome } from "./types.js";

/** Reports a bracket. `leastNu`, if known, explains a trivial CVaR. */
export function outcomeOf(
  bracket: Bracket<unknown>,
  goal: Goal,
  sample: Sample,
  stopped: boolean,
  leastNu?: number,
): Outcome {
  const status = bracket.verdict ?? (stopped ? "stopped" : "stalled");
  const onInputRows = (values: Float64Array) =>
    values.length === sample.inputRows ? values : scatter(values, sample.kept, sample.inputRows);
  const dual =
    bracket.proof && status !== "unbounded" ? onInputRows(bracket.proof.dual) : new Float64Array(sample.inputRows);
  if (status === "unbounded")
    return {
      status,
      reason: whyUnbounded(goal, sample, bracket),
      notices: [],
      objective: -Infinity,
      lowerBound: -Infinity,
      gap: 0,
      dual,
    };

  const objective = status === "trivial" ? bracket.baseline.value : bracket.upper;
  const tilt = bracket.proof?.worstCase?.map((mass) => Math.max(mass, 0));
  return {
    status,
    ...(status !== "optimal" && {
      reason: status === "trivial" ? whyTrivial(goal, sample, leastNu) : whyUnfinished(status, bracket),
    }),
    notices: status === "optimal" ? noticesFor(goal, bracket) : [],
    objective,
    // Rounding can put the bound a hair above the objective.
    lowerBound: Math.min(bracket.lower, objective),
    gap: status === "trivial" ? 0 : bracket.gap,
    dual,
    ...(tilt && sum(tilt) > 0 && { worstCase: onInputRows(scaled(tilt, 1 / sum(tilt))) }),
  };
}
