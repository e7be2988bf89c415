import { madeFeasible } from "../../../problem/evaluate.js";
import { isDistributional } from "../../../problem/problem.js";
import type { Algorithm } from "../../algorithm.js";
import { without } from "../../algorithm.js";
import { solveByWorkingSet } from "./loop.js";
import { MemorySource } from "./memory-source.js";

/** For piecewise-linear risks on tall data: solves on the rows near the kinks, with the others aggregated into their means. */
export const rowWorkingSet: Algorithm = {
  name: "row working set",
  accepts: (problem) => !problem.link && problem.risk.kinks !== undefined && isDistributional(problem),
  *run({ certificate, start, plan, trace, history }) {
    return yield* solveByWorkingSet(new MemorySource(certificate), {
      start: start && madeFeasible(certificate.problem, start),
      samplePlan: plan,
      plan: without(plan, rowWorkingSet.name),
      trace,
      history,
    });
  },
};
