import { compileSpec } from "../../catalogue/objective.js";
import type { Spec } from "../../catalogue/spec.js";
import { isDistributional } from "../../problem/problem.js";
import { readSample } from "../../problem/sample.js";
import type { Data } from "../../solver/types.js";

/**
 * Whether a row without a multiplier can be swapped for an easier one and leave the optimum where it is. That takes a
 * monotone risk that depends only on the distribution of the losses, and columns that do not depend on the rows.
 */
export function canSwapRows({ data, spec }: { data: Data; spec: Spec }): boolean {
  const { kernel, regularizer = [] } = spec;
  if (spec.kernels) return false;
  // The usual kernel SVM lives in a fixed feature space. Every other kernel model builds its columns from the rows.
  if (kernel && (kernel.rank || kernel.landmarks || kernel.strategy === "coefficients")) return false;
  if (kernel && (regularizer.length !== 1 || regularizer[0].norm.type !== "l2")) return false;
  const sample = readSample(data);
  const { objective, loss } = compileSpec(spec, sample, sample.inputColumns);
  return !loss.link && objective.risk.traits.monotone && isDistributional(objective);
}
