// Takes any solve from its first step to its result: in memory, with a kernel, or in an engine.

import type { Sample } from "../catalogue/types.js";
import type { Certificate } from "../certificate/certificate.js";
import { zeroProof } from "../certificate/linear.js";
import { scaled, sum } from "../linalg/arrays.js";
import type { Steps, WaitingSteps } from "../linalg/steps.js";
import type { RowLayout } from "../problem/pose.js";
import { dualOnInput } from "../problem/pose.js";
import type { NullProblem } from "../problem/problem.js";
import { isBelowUsefulNu, noticesFor, reasonFor } from "./reasons.js";
import type { Supervisor } from "./supervisor.js";
import type { TraceEntry } from "./trace.js";
import type { Outcome, Progress, Status } from "./types.js";

/** A solve that is ready to run. `Wait` is what its driver may have to wait for, such as a scan. */
export interface Run<P, Model, Wait = never> {
  readonly problem: NullProblem;
  readonly certificate: Certificate<P>;
  search(trace: TraceEntry[]): WaitingSteps<unknown, Wait>;
  /** The least ν that is not trivial, if that can be found. */
  leastNu?(): Steps<number | undefined>;
  /** A vector with an entry for each of the problem's rows, on the caller's. */
  onInputRows(values: Float64Array, kind: "dual" | "probabilities"): Float64Array;
  /** A point, or else the null model, in the caller's terms, with anything to add to the outcome. */
  modelOf(point: P | undefined, outcome: Outcome): Model;
}

export function* drive<P, Model, Wait = never>(
  run: Run<P, Model, Wait>,
  supervisor: Supervisor,
): Generator<Progress | Wait, Outcome & Model, void> {
  const { problem, certificate } = run;
  const trace: TraceEntry[] = [];
  if (!certificate.verdict) yield* supervisor.watch<unknown, Wait>(run.search(trace), certificate);
  if (supervisor.stopped && !supervisor.aborted && !certificate.verdict)
    supervisor.finish(() => certificate.offerLatest?.(), problem.workspace);

  const { verdict } = certificate;
  const explainsNu = verdict === "trivial" && isBelowUsefulNu(problem) && run.leastNu;
  const leastNu = explainsNu
    ? yield* supervisor.watch<number | undefined, never>(explainsNu(), certificate)
    : undefined;
  supervisor.report(certificate);
  const outcome = outcomeOf(run, verdict ?? (supervisor.stopped ? "stopped" : "stalled"), trace, leastNu);
  return { ...outcome, ...run.modelOf(!verdict || verdict === "optimal" ? certificate.point : undefined, outcome) };
}

function outcomeOf<P>(
  { problem, certificate, onInputRows }: Pick<Run<P, unknown>, "problem" | "certificate" | "onInputRows">,
  status: Status,
  trace: TraceEntry[],
  leastNu?: number,
): Outcome {
  const hasOptimum = status !== "unbounded" && status !== "infeasible";
  const proof = (hasOptimum && certificate.proof) || zeroProof(problem);
  const ends = { unbounded: -Infinity, infeasible: Infinity, trivial: certificate.nullModel.value };
  const objective = status in ends ? ends[status as keyof typeof ends] : certificate.upper;
  const tilt = proof.worstCase?.map((mass) => Math.max(mass, 0));
  return {
    status,
    ...(status !== "optimal" && { reason: reasonFor(status, problem, certificate, leastNu) }),
    notices: status === "optimal" ? noticesFor(problem, certificate) : [],
    objective,
    // Rounding can put the bound a hair above the objective.
    lowerBound: hasOptimum ? Math.min(certificate.lower, objective) : objective,
    gap: status in ends ? 0 : certificate.gap,
    dual: onInputRows(proof.dual, "dual"),
    ...(tilt && sum(tilt) > 0 && { worstCase: onInputRows(scaled(tilt, 1 / sum(tilt)), "probabilities") }),
    ...(problem.constraints.length > 0 && hasOptimum && { prices: proof.prices ?? problem.constraints.map(() => 0) }),
    trace,
  };
}

/** `Run.onInputRows`, for rows in memory. A row's probability is that of all its arguments. */
export const onSampleRows =
  (layout: RowLayout, sample: Sample) => (values: Float64Array, kind: "dual" | "probabilities") =>
    dualOnInput(kind === "dual" ? layout : { ...layout, outputs: 1 }, sample, values);

/** b as results give it: a number, or with many classes a list. */
export const interceptOf = (b: Float64Array) => (b.length === 1 ? b[0] : b);
