import type { Method } from "../method.js";
import { closeByFolding } from "../working-set/loop.js";
import { MemorySource } from "../working-set/memory-source.js";
import { descend } from "./descent/descend.js";
import { GradientSteps } from "./descent/gradient-steps.js";
import { stepPrimalDual } from "./descent/primal-dual.js";
import { hasProximalMap } from "./descent/proximal-map.js";
import { isDescendable } from "./newton.js";
import { rowWorkingSet } from "./row-working-set.js";

/**
 * For data that is large both ways. Smoothing finds the first digits of a linear program quickly. The last come from the
 * rows near the kinks if those are few, and otherwise from primal-dual steps.
 */
export const acceleratedGradient: Method = {
  name: "accelerated gradient",
  accepts: ({ goal }) => isDescendable(goal) && goal.terms.every(({ norm }) => hasProximalMap(norm)),
  suits: ({ goal, matrix: { rows, cols } }) =>
    Math.min(rows, cols) > 500 || (!goal.risk.traits.polyhedral && rows > 100 && cols > 2000),
  *run(search) {
    const { problem, bracket, methods } = search;
    const { rows, cols, entries } = problem.matrix;
    // A band is factored, and every column costs it work, so it pays only where the columns are long.
    const fewRows = entries > 200 * cols ? Math.min(rows / 8, 400) : 0;
    const rough = yield* descend(search, GradientSteps, fewRows);
    if (rough && rough.bentRows < fewRows)
      yield* closeByFolding(new MemorySource(problem), {
        bracket,
        start: rough.point,
        freeWeights: rough.bentRows / 2,
        sampleMethods: [],
        bandMethods: methods.filter((method) => method !== acceleratedGradient && method !== rowWorkingSet),
      });
    if (rough && !bracket.verdict) yield* stepPrimalDual(search, rough);
  },
};
