import type { LinearCertificate } from "../certificate/linear.js";
import type { Iterate } from "../conic/restart.js";
import { scaled } from "../linalg/arrays.js";
import type { Steps } from "../linalg/steps.js";
import { argumentsAt, withInnerSolves } from "../problem/evaluate.js";
import { interceptSlack, mayBeLevel } from "../problem/intercept.js";
import type { Point, Problem } from "../problem/problem.js";
import type { PathMemory } from "./path.js";
import type { TraceEntry } from "./trace.js";
import { traced } from "./trace.js";

/** A guess at the solution, in the problem's own coordinates. It may be infeasible, and may affect only the speed. */
export interface Start extends Point {
  /** λ, if there is one for these rows. */
  readonly dual?: Float64Array;
  /** Along a path: this point's z, and about its Gλ and the optimum. */
  readonly z?: Float64Array;
  readonly correlations?: Float64Array;
  readonly objective?: number;
  /** The interior point iterates that led here, under the same objective. */
  readonly history?: readonly Iterate[];
  /** What earlier solves on the same data have left. */
  readonly memory?: PathMemory;
}

/** The work on one problem. */
export interface Search {
  readonly certificate: LinearCertificate;
  readonly start?: Start;
  /** For smaller problems on the way. */
  readonly plan: Plan;
  readonly trace: TraceEntry[];
  /** If given, the interior point method leaves its iterates here, for a later run on similar rows. */
  readonly history?: Iterate[];
}

/** A way to propose points and dual points. A reduction is one that gets them from smaller problems. */
export interface Algorithm {
  readonly name: string;
  /** Whether the problem has the capabilities that it needs. */
  accepts(problem: Problem): boolean;
  /** Makes offers until there is a verdict. If it returns without one, the next takes over, from the start that it may return. */
  run(search: Search): Steps<Start | undefined> | Steps;
}

/** When an algorithm is expected to beat those after it. */
export interface Rule {
  readonly algorithm: Algorithm;
  /** In words, for the trace. */
  readonly why: string;
  applies(problem: Problem, start?: Start): boolean;
}

/** Rules, in order of preference. */
export type Plan = readonly Rule[];

export const without = (plan: Plan, ...names: string[]) =>
  plan.filter(({ algorithm }) => !names.includes(algorithm.name));

/** Runs the algorithms whose rules apply, each at most once, until the certificate has a verdict. */
export function* runPlan(search: Search): Steps {
  const { certificate, plan, trace } = search;
  const { problem } = certificate;
  const tried = new Set<Algorithm>();
  let { start } = search;
  for (const { algorithm, why, applies } of plan) {
    if (certificate.verdict) return;
    if (tried.has(algorithm) || !algorithm.accepts(problem) || !applies(problem, start)) continue;
    tried.add(algorithm);
    const entry = { name: algorithm.name, why, rows: problem.p.length, columns: problem.matrix.cols };
    const steps = traced(
      trace,
      entry,
      (inner) => algorithm.run({ ...search, start, trace: inner }) as Steps<Start | undefined>,
    );
    start = (yield* problem.workspace.scopedSteps(steps)) ?? start;
    certificate.offerLatest = undefined;
  }
}

/** Runs the plan, and then moves b to the middle of its interval. */
export function* optimise(search: Search): Steps {
  yield* runPlan(search);
  const { certificate } = search;
  const { problem } = certificate;
  const point = certificate.verdict === "optimal" && mayBeLevel(problem) && certificate.point;
  if (!point) return;
  const risk = certificate.upper - problem.regularizer.value(point.w);
  const z = argumentsAt(problem, point);
  const slack = yield* withInnerSolves(problem.workspace, (evaluate) =>
    interceptSlack(problem, z, risk, point.w, evaluate),
  );
  if (slack !== 0) yield* certificate.offerPointInSteps({ w: point.w, b: scaled(point.b, 1, slack) });
}
