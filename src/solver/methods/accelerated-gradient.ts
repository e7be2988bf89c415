import type { Method } from "../method.js";
import { closeByFolding } from "../working-set/loop.js";
import { MemorySource } from "../working-set/memory-source.js";
import { descend } from "./descent/descend.js";
import { GradientSteps } from "./descent/gradient-steps.js";
import { hasProximalMap } from "./descent/proximal-map.js";
import { isDescendable } from "./newton.js";
import { rowWorkingSet } from "./row-working-set.js";

/**
 * For data that is large both ways. The last digits of a linear program take thousands of steps, so if few rows turn out
 * to lie near the kinks, the others are folded into their means.
 */
export const acceleratedGradient: Method = {
  name: "accelerated gradient",
  accepts: ({ goal }) => isDescendable(goal) && goal.terms.every(({ norm }) => hasProximalMap(norm)),
  suits: ({ goal, matrix: { rows, cols } }) =>
    Math.min(rows, cols) > 500 || (!goal.risk.traits.polyhedral && rows > 100 && cols > 2000),
  *run(search) {
    const { problem, bracket, methods } = search;
    const rough = yield* descend(search, GradientSteps, problem.matrix.rows / 12);
    if (!rough) return;
    const start = yield* closeByFolding(new MemorySource(problem), {
      bracket,
      start: rough.point,
      freeWeights: rough.bentRows / 2,
      sampleMethods: [],
      bandMethods: methods.filter((method) => method !== acceleratedGradient && method !== rowWorkingSet),
    });
    if (!bracket.verdict) yield* descend({ ...search, start }, GradientSteps);
  },
};
