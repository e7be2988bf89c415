import { compressed, randomProblem } from "./problems.js";

/**
 * Solves one random problem twice, at two tolerances and in two storages, and says what is wrong, if anything. Each
 * run's bound must lie below the other's objective.
 */
export function faultOf(solve, seed, options) {
  const { data, spec } = randomProblem(seed, options);
  const fine = solve(data, spec, { timeLimit: 60 });
  const rough = solve({ ...data, x: compressed(data.x) }, spec, { tolerance: 1e-2, timeLimit: 60 });
  const failed = [fine, rough].find(({ status }) => status === "stalled" || status === "stopped");
  if (failed)
    return { status: failed.status, fault: `${failed.status} in [${failed.lowerBound}, ${failed.objective}]` };
  const { status } = fine;
  if (rough.status !== status) return { status, fault: `${status} when dense, but ${rough.status} when sparse` };
  const [bound, objective] = [Math.max(fine.lowerBound, rough.lowerBound), Math.min(fine.objective, rough.objective)];
  if (bound > objective + 1e-9 * Math.abs(objective) + 1e-12)
    return { status, fault: `the bound ${bound} exceeds the objective ${objective}` };
  return { status };
}
