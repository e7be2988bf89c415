// Drives the solve of one of a model's problems: computes between scans without blocking, and waits for each scan.

import { scenarios, worstCase } from "../catalogue/index.js";
import { sqlDouble } from "../formats/sql/syntax.js";
import { sum } from "../linalg/arrays.js";
import { rounded } from "../linalg/rounding.js";
import { Workspace } from "../linalg/workspace.js";
import { pacer } from "../pool/pace.js";
import { DEFAULT_TOLERANCE } from "../solver/defaults.js";
import { drive } from "../solver/driver.js";
import { isBelowUsefulNu, reasonFor } from "../solver/reasons.js";
import { Supervisor } from "../solver/supervisor.js";
import { usefulNuInSteps } from "../solver/useful-nu.js";
import { countNonzeros, problemInSteps, type Solved } from "../tasks/problem.js";
import { restoresMean } from "../tasks/regression.js";
import type { TaskData } from "../tasks/task.js";
import { taskOf } from "../tasks/task-of.js";
import type { TrainingSet } from "../tasks/training-set.js";
import type { Prepared } from "./prepare/prepare.js";
import type { Reporter } from "./reporter.js";
import { calibratedByStratum } from "./solve/calibrated-sample.js";
import type { Found, Part, Passes } from "./solve/passes.js";
import { type Classes, ProblemBuilder } from "./solve/problem-builder.js";
import { engineRun } from "./solve/solve.js";
import { checkSpec, withoutLinearKernel } from "./supported.js";

/** Adds up the strata of each class. Rows without classes are all of one. */
export function byClass({ profile: { classes } }: Prepared, values: Float64Array): Float64Array {
  const totals = new Float64Array(classes);
  for (const [stratum, value] of values.entries()) totals[stratum % classes] += value;
  return totals;
}

/** What the task makes of each class in problem k, seen on one row for each with all of its weight. */
function classesFor(prepared: Prepared, set: TrainingSet, k: number): Classes {
  if (prepared.roles.amount) return { factors: Float64Array.of(1) };
  const totals = byClass(prepared, prepared.profile.weights);
  const truth = Int32Array.from(totals.keys());
  const { y, weights = totals } = taskOf(set).dataFor({ ...set, truth, weights: totals }, [], k);
  return { y, factors: weights.map((weight, own) => weight / totals[own]) };
}

/** The calibrated sample has the weight of all rows, so a C means the same on it, and it has about the same useful range of ν. */
function dataOf(passes: Passes, parts: readonly Part[], { y, factors }: Classes): TaskData {
  const classOf = ({ stratum }: Part) => stratum % factors.length;
  return {
    x: passes.design.rowsOf(parts),
    y: Float64Array.from(parts, (part) => y?.[classOf(part)] ?? Number(part.amount)),
    weights: Float64Array.from(parts, (part) => part.weight * factors[classOf(part)]),
    ...(passes.hasOffset && { offset: Float64Array.from(parts, ({ offset }) => Number(offset)) }),
  };
}

/** What b must lose for the predicted amounts of a fit to logarithms to add up to the true ones. */
async function meanCorrection(builder: ProblemBuilder, { w, b }: { w: Float64Array; b: number }): Promise<number> {
  const { design } = builder.passes;
  const score = design.score(w, b - design.centring(w));
  const totals = ["target", score].map((log) => `sum(weight * exp(${log} - ${sqlDouble(builder.origin)}))`);
  const found = await builder.passes.run({ chance: "0e0", totals, multipliers: [] });
  const [truth, fitted] = totals.map((_, k) => sum(found.map((part) => part.totals[k])));
  return Math.log(truth / fitted);
}

export async function solveProblem(
  passes: Passes,
  drawn: readonly Found[],
  set: TrainingSet,
  k: number,
  reporter: Reporter,
): Promise<Solved> {
  const { options } = set;
  const paced = pacer(options.signal);
  const classes = classesFor(passes.prepared, set, k);
  const data = dataOf(passes, calibratedByStratum(drawn), classes);
  const ungrouped = { ...set, options: { ...options, worstGroup: undefined } };
  const problem = await paced(problemInSteps(ungrouped, passes.design.preparation, data, k));
  const [spec, parameters] = [withoutLinearKernel(problem.spec), problem.parameters];
  checkSpec(spec);

  const workspace = Workspace.acquire();
  try {
    const builder = new ProblemBuilder(
      passes,
      workspace,
      spec,
      classes,
      classes.y ? 0 : data.y.toSorted()[data.y.length >> 1],
    );
    const run = engineRun(builder, drawn, options.tolerance ?? DEFAULT_TOLERANCE);
    const { certificate } = run;
    reporter.certificate = certificate;
    // A time limit waits for a first model.
    const signal = {
      get aborted() {
        return reporter.isLate && certificate.upper < certificate.nullModel.value;
      },
    };
    function* leastNu() {
      const { min, max } = yield* usefulNuInSteps(data, spec, { tolerance: 1e-4 });
      return min < 0.99 * max ? rounded(min, 3) : min;
    }
    const steps = drive({ ...run, leastNu }, new Supervisor({ signal, onProgress: () => reporter.report() }));
    function* untilScan() {
      for (let step = steps.next(); ; step = steps.next()) {
        if (step.done || step.value instanceof Promise) return step;
        yield;
      }
    }
    let next = await paced(untilScan());
    for (; !next.done; next = await paced(untilScan())) await next.value;

    let result = next.value as Extract<Solved["result"], { w: unknown }>;
    if (result.status === "trivial" && isBelowUsefulNu(run.problem))
      result = { ...result, reason: `${result.reason} (judged on a sample)` };
    if (result.status === "optimal" && countNonzeros(result) === 0)
      result = { ...result, status: "trivial", reason: reasonFor("trivial", run.problem, certificate) };
    if (restoresMean(options)) result = { ...result, b: result.b - (await meanCorrection(builder, result)) };
    // The record of a spec never lists the rows of its scenarios.
    return {
      spec: options.worstGroup === undefined ? spec : { ...spec, risk: worstCase(spec.risk, scenarios([])) },
      parameters,
      result,
    };
  } finally {
    workspace.release();
  }
}
