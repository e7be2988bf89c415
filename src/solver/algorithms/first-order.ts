// FISTA with restarts (Beck and Teboulle, 2009; O'Donoghue and Candès, 2015), for data that is large both ways.
// Smoothing finds the first digits of a linear program quickly. The last come from the rows near the kinks if those are
// few, and otherwise from primal-dual hybrid gradient steps.

import type { Algorithm } from "../algorithm.js";
import { without } from "../algorithm.js";
import { rowWorkingSet } from "../reductions/rows/index.js";
import { solveByWorkingSet } from "../reductions/rows/loop.js";
import { MemorySource } from "../reductions/rows/memory-source.js";
import { AndersonSteps } from "./descent/anderson-steps.js";
import { descend } from "./descent/descend.js";
import { GradientSteps } from "./descent/gradient-steps.js";
import { stepPrimalDual } from "./descent/primal-dual.js";
import { isDescendable } from "./descent/row-losses.js";
import { isSmooth, isSmoothable } from "./newton.js";

export const firstOrder: Algorithm = {
  name: "accelerated gradient",
  accepts: (problem) => isSmoothable(problem) && problem.regularizer.hasProximalMap,
  *run(search) {
    const { certificate, plan, trace } = search;
    if (!isDescendable(certificate.problem)) return void (yield* descend(search, GradientSteps));
    const { rows, cols, entries } = certificate.problem.matrix;
    // A working set is factored, and every column costs it work, so it pays only where the columns are long.
    const fewRows = entries > 200 * cols ? Math.min(rows / 8, 400) : 0;
    const rough = yield* descend(search, GradientSteps, fewRows);
    if (rough && rough.activeRows < fewRows)
      yield* solveByWorkingSet(new MemorySource(certificate), {
        start: rough.point,
        freeWeights: rough.activeRows / 2,
        samplePlan: [],
        plan: without(plan, firstOrder.name, rowWorkingSet.name),
        trace,
      });
    if (rough && !certificate.verdict) yield* stepPrimalDual(certificate, rough);
  },
};

/** A mixture of points in a ball may lie outside it, where the objective would mislead the safeguard. */
export const andersonGradient: Algorithm = {
  name: "Anderson-accelerated gradient",
  accepts: (problem) => isSmooth(problem) && problem.regularizer.hasProximalMap && !problem.regularizer.hasBall,
  *run(search) {
    yield* descend(search, AndersonSteps);
  },
};
