// Row aggregation (Portnoy and Koenker, 1997; Park and Klabjan, 2016).
// At the optimum only a few rows, the working set, lie near the kinks of a piecewise-linear risk. The others act through
// their sums, so each group of them is replaced by its mean. By Jensen's inequality that gives a lower bound.

import type { Certificate } from "../../../certificate/certificate.js";
import { LinearCertificate } from "../../../certificate/linear.js";
import type { Iterate } from "../../../conic/restart.js";
import type { Point, Problem } from "../../../problem/problem.js";
import { between } from "../../../problem/problem.js";
import type { Plan, Start } from "../../algorithm.js";
import { runPlan } from "../../algorithm.js";
import type { TraceEntry } from "../../trace.js";
import type { DataPass, Reading, RowSource } from "./source.js";

/** The distance to the optimum, and so the share of the rows that a working set must hold, goes with the root of the gap. */
const SHARE_PER_ROOT_GAP = 1.6;

/** The rows that a guess from a sample of the given size leaves on an uncertain side of a kink. */
const uncertainRows = (rows: number, cols: number, sampled: number) => 2 * rows * Math.sqrt((cols + 2) / sampled);

/** Fewer rows than this do not pin down w. */
export const leastWorkingSet = (cols: number) => 6 * cols + 60;

/** A few rows prove little unless the point is much nearer the optimum than the tolerance asks. */
const FINE = 1e-4;

export interface WorkingSetPlan {
  /** A feasible guess. */
  readonly start?: Start;
  /** How many weights the rows must pin down, if the regularizer is known to hold the others. */
  readonly freeWeights?: number;
  /** For the sample, which may be large enough for a working set of its own. */
  readonly samplePlan: Plan;
  readonly plan: Plan;
  readonly trace: TraceEntry[];
  /** Gets the interior point iterates behind the best point. */
  readonly history?: Iterate[];
}

/** Narrows the gap until there is a verdict, or until the working set would hold half of the rows. Returns its best guess then. */
export function* solveByWorkingSet<Wait>(
  source: RowSource<Wait>,
  plan: WorkingSetPlan,
): Reading<Wait, Start | undefined> {
  const { certificate, rows, sampleSize } = source;
  const cols = plan.freeWeights ?? source.cols;
  let size = Math.max(leastWorkingSet(cols), uncertainRows(rows, cols, plan.start ? 4 * rows : sampleSize));
  let guess = plan.start;
  let history = guess?.history ?? [];
  if (!guess) {
    // A sample's optimum is itself only a few times cols/sampleSize from the true one.
    const tolerance = Math.max(certificate.tolerance, Math.min(0.01, (2 * (cols + 2)) / sampleSize));
    const sample = yield* source.sample(sampleSize);
    // With an offset, a sample has a null model of its own.
    const rough = unrelated(sample, certificate, tolerance, sample.offset ? Infinity : undefined);
    history = yield* solveApart(rough, plan.samplePlan, plan.trace);
    if (rough.verdict !== "optimal") return;
    guess = rough.point as Point;
  }

  let centre = yield* source.pass(guess, size);
  const publish = () => plan.history?.splice(0, Infinity, ...history);
  publish();
  while (!certificate.verdict && size < rows / 2) {
    const before = certificate.upper - certificate.lower;
    // A large working set is solved only until a small one will do.
    const small = 2 * leastWorkingSet(cols);
    const rough = source.cheapPasses && size > 1.5 * small ? (small / (SHARE_PER_ROOT_GAP * rows)) ** 2 : 0;
    const tolerance = Math.max(certificate.tolerance / 2, Math.min(rough, certificate.gap / 30));
    const aggregated = yield* centre.aggregate(size, tolerance);
    if (!aggregated) break;
    const { certificate: relaxed, estimate } = aggregated;
    let iterates = yield* solveApart(relaxed, plan.plan, plan.trace, { ...centre.point, history });
    relaxed.lift();
    if (certificate.verdict === "trivial" || (certificate.verdict && estimate)) return;
    if (relaxed.point) aggregated.missed?.(relaxed.point);
    const proposed = estimate ? unrelated(estimate, certificate, FINE * certificate.tolerance) : relaxed;
    if (estimate) iterates = yield* solveApart(proposed, plan.plan, plan.trace, centre.point);

    let next: DataPass<Wait> | undefined;
    if (proposed.point && proposed.verdict !== "unbounded" && proposed.verdict !== "trivial") {
      next = yield* source.pass(proposed.point, size);
      if (next.objective < centre.objective) history = continued(history, iterates);
      publish();
      if (next.settles) return;
    }
    // Close to the optimum, an estimate gains more in the next bound than rounding lets the objective show.
    const slack = estimate ? FINE * certificate.allowance(centre.objective) : 0;
    const better = next && next.objective < centre.objective + slack;
    // A good start can beat a rough solve of a working set that was large enough.
    if (
      next &&
      (better || (tolerance > certificate.tolerance && next.objective - relaxed.upper < relaxed.upper - relaxed.lower))
    ) {
      if (better) centre = next;
      const enough = Math.max(leastWorkingSet(cols), SHARE_PER_ROOT_GAP * rows * Math.sqrt(certificate.gap));
      size = certificate.upper - certificate.lower < before / 4 ? Math.min(size, enough) : 2 * size;
      continue;
    }
    size *= 2;
    if (!next) continue;
    // The relaxation overshot. Its direction is still one of descent.
    const share = Math.min(0.5, (0.5 * (centre.objective - proposed.upper)) / (next.objective - proposed.upper));
    if (!(share > 0)) continue;
    const nearer = yield* source.pass(between(centre.point, next.point, share), size);

    if (nearer.objective < centre.objective) centre = nearer;
  }
  return { ...centre.point, history };
}

const continued = (history: readonly Iterate[], later: readonly Iterate[]) =>
  later.length > 0 ? [...history.filter(({ gap }) => gap > later[0].gap), ...later] : history;

/** A certificate for a problem that only resembles the outer one, so that its bounds are of no use there. */
const unrelated = (
  problem: Problem,
  { nullModel, rounding }: Certificate<Point>,
  tolerance: number,
  value = nullModel.value,
) => new LinearCertificate(problem, { ...nullModel, value }, tolerance, { rounding: rounding / 2 });

/** Solves a smaller problem, and returns its interior point iterates. */
function* solveApart(certificate: LinearCertificate, plan: Plan, trace: TraceEntry[], start?: Start) {
  const history: Iterate[] = [];
  for (const _ of runPlan({ certificate, plan, start, trace, history })) yield undefined;
  return history;
}
