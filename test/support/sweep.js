import { NoDefinition } from "../catalogue/definitions.js";
import { evaluated } from "./definitions.js";
import { compressed, randomExtension, randomProblem, randomTask } from "./problems.js";

/** What the definitions find wrong with a result's model, if anything. Undefined too where they have none. */
export function faultByDefinition(data, spec, result) {
  try {
    const { objective, excess, size } = evaluated(data, spec, result);
    if (!(excess <= 1e-7)) return `the model is infeasible by ${excess}`;
    if (!(Math.abs(objective - result.objective) <= 1e-7 * Math.abs(objective) + 1e-9 * size + 1e-11))
      return `the objective is ${objective} by definition, not ${result.objective}`;
  } catch (error) {
    if (!(error instanceof NoDefinition)) throw error;
  }
}

/**
 * Solves one random problem twice, at two tolerances and in two storages, and says what is wrong, if anything. Each
 * run's bound must lie below the other's objective, and each model must have its objective by the definitions too.
 */
export function faultOf(solve, seed, options) {
  const { data, spec } = (options?.extensions ? randomExtension : options?.tasks ? randomTask : randomProblem)(
    seed,
    options,
  );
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
  if (spec.kernels || (status !== "optimal" && status !== "trivial")) return { status };
  const fault = faultByDefinition(data, spec, fine) ?? faultByDefinition(data, spec, rough);
  return fault ? { status, fault } : { status };
}
