// Drives one classifier's solve: computes between scans without blocking, and waits for each scan.

import { scenarios, worstCase } from "../catalogue/index.js";
import { Workspace } from "../linalg/workspace.js";
import { pacer } from "../pool/pace.js";
import { drive } from "../solver/driver.js";
import { isBelowUsefulNu } from "../solver/reasons.js";
import { Supervisor } from "../solver/supervisor.js";
import { usefulNuInSteps } from "../solver/useful-nu.js";
import { classFactors } from "../tasks/classification.js";
import { targetsOf } from "../tasks/labels.js";
import { problemInSteps, type Solved } from "../tasks/problem.js";
import type { TrainingSet } from "../tasks/training-set.js";
import type { Prepared } from "./prepare/prepare.js";
import type { Reporter } from "./reporter.js";
import type { Found, Passes } from "./solve/passes.js";
import { Posing } from "./solve/posing.js";
import { engineRun } from "./solve/solve.js";
import { standIn } from "./solve/stand-in.js";
import { compileForEngine } from "./supported.js";

/** Adds up the strata of each class. */
export const byClass = ({ profile }: Prepared, values: Float64Array) =>
  profile.labelling.classes.map((_, k, { length }) =>
    values.reduce((total, value, s) => total + (s % length === k ? value : 0), 0),
  );

export async function solveClass(
  passes: Passes,
  drawn: readonly Found[],
  set: TrainingSet,
  target: number,
  reporter: Reporter,
): Promise<Solved> {
  const { prepared } = passes;
  const { options, labelling } = set;
  const factors = classFactors(options, labelling, target, byClass(prepared, prepared.profile.weights));
  const paced = pacer(options.signal);
  // The stand-in has the weight of all rows, so a C means the same on it, and it has about the same useful range of ν.
  const parts = standIn(drawn, ({ stratum }) => stratum);
  const data = {
    x: parts.map(({ x }) => x),
    y: parts.map(({ stratum }) => (stratum % factors.length === target ? 1 : -1)),
    weights: parts.map(({ stratum, weight }) => weight * factors[stratum % factors.length]),
  };
  const { spec, parameters } = await paced(
    problemInSteps(
      { ...set, options: { ...options, worstGroup: undefined } },
      prepared.preparation,
      data,
      targetsOf(labelling).indexOf(target),
    ),
  );

  const workspace = Workspace.acquire();
  try {
    const posing = new Posing(passes, workspace, compileForEngine(spec, passes.cols), target, factors);
    const run = engineRun(posing, drawn, options.tolerance ?? 1e-6);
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
      return min < 0.99 * max ? Number(min.toPrecision(3)) : min;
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
    const isSampled = next.value.status === "trivial" && isBelowUsefulNu(run.problem);
    const result = isSampled ? { ...next.value, reason: `${next.value.reason} (judged on a sample)` } : next.value;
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
