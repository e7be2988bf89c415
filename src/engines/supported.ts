// What cannot run in an engine, going by what the catalogue's entries can do.

import { l2 } from "../catalogue/index.js";
import type { Spec } from "../catalogue/spec.js";
import { isKernelSpec } from "../catalogue/spec.js";
import { lossOf } from "../catalogue/without-rows.js";
import { describeValue, InputError, type Wording, worded } from "../errors.js";
import { checkOptions } from "../tasks/check-options.js";
import { CONSTRAINT_OPTIONS } from "../tasks/constraints.js";
import { type FitOptions, taskNamedBy } from "../tasks/options.js";
import { specOf } from "../tasks/spec-of.js";
import { compileForEngine } from "./solve/compile.js";

function refuse(obstacle: Wording, remedy: Wording): never {
  throw new InputError((option) => `${worded(obstacle, option)} cannot run in an engine; ${worded(remedy, option)}`, {
    code: "unsupported",
  });
}

const IN_MEMORY = "fit a sample in memory instead";

/** Under the Euclidean norm, a linear kernel is the linear model. */
export function withoutLinearKernel(spec: Spec): Spec {
  const { kernel, ...linear } = spec;
  return kernel?.type === "linear" && spec.regularizer?.every(({ norm }) => norm.type === "l2") ? linear : spec;
}

/** Whether scans can add a risk up: it is separable, and has one kink or is smooth with a known best shift. */
function isScannable({ risk }: Spec, hasLink: boolean): boolean {
  // A risk that names rows or columns cannot be made without them.
  if (["set", "over", "terms", "risks"].some((field) => field in Object(risk))) return false;
  const { separable } = compileForEngine({ risk }, 1).objective.risk;
  if (!separable) return false;
  const { loss, oce } = separable;
  return loss.kinks ? hasLink || loss.slopes[0] < loss.slopes[1] : !oce || loss.oceFrom !== undefined;
}

export function checkSpec(spec: Spec): void {
  if (isKernelSpec(spec)) refuse("a kernel", (option) => `give ${option("kernel", "linear")} or none, or ${IN_MEMORY}`);
  if (spec.regularizer?.some?.((term) => term?.norm?.type === "grouped" && !term.norm.groups))
    refuse("a norm on whole columns", IN_MEMORY);
  const loss = lossOf(spec);
  if (loss.riskOfPairs) refuse("training on pairs", IN_MEMORY);
  if (spec.constraints?.length) refuse("a constraint", IN_MEMORY);

  if (!isScannable(spec, loss.link !== undefined))
    refuse(
      `the risk ${describeValue(spec.risk?.type)}`,
      "use a mean of one function of the losses, such as hinge, squaredHinge, leastSquares, logistic or sumExp, " +
        "or else cvar, logSumExp or meanVariance",
    );
  if (spec.noise && loss.link) refuse("noise under this loss", IN_MEMORY);
}

/** Refuses, without a scan, what cannot run in an engine. An inferred task is checked again once it is known. */
export function checkSupported(options: FitOptions): void {
  checkOptions(options);
  const task = taskNamedBy(options);
  const name = (["shift", "text", "worstGroupShare", ...CONSTRAINT_OPTIONS] as const).find(
    (one) => options[one] !== undefined,
  );
  if (name) refuse((option) => option(name), `leave it out, or ${IN_MEMORY}`);
  const kernel = task === "anomaly" && !options.spec ? (options.kernel ?? "rbf") : options.kernel;
  const spec = specOf({ ...options, task, kernel }, 1, options.multiclass === "joint" ? { multiclass: "joint" } : {});
  checkSpec({ ...withoutLinearKernel(spec), ...(options.noise !== undefined && { noise: { norm: l2(), size: 1 } }) });
}
