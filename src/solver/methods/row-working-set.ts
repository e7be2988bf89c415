import type { Method } from "../method.js";
import { madeFeasible } from "../objective.js";
import { closeByFolding, leastBand } from "../working-set/loop.js";
import { MemorySource } from "../working-set/memory-source.js";

/** For piecewise-linear risks on tall data: solves on the rows near the kinks, with the others folded into their means. */
export const rowWorkingSet: Method = {
  name: "row working set",
  accepts: ({ goal: { risk } }) => risk.kinks !== undefined && risk.traits.distributional,
  suits: ({ matrix: { rows, cols } }, start) => rows > (start ? 2.2 : 6) * leastBand(cols),
  *run({ problem, bracket, start, methods }) {
    return yield* closeByFolding(new MemorySource(problem), {
      bracket,
      start: start && madeFeasible(problem.goal, start),
      sampleMethods: methods,
      bandMethods: methods.filter((method) => method !== rowWorkingSet),
    });
  },
};
