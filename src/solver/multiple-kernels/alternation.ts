// Several kernels within the cache of one. At the optimum, kernel j has the function θ_j·K_j·α, where α solves the
// problem with the single kernel Σ θ_j·K_j and the term ‖f‖²/2 (Rakotomamonjy and others, 2008). So two steps alternate:
//
//   1. SMO finds α for the weights θ. The products K_j·α give a lower bound, and one more direction for each kernel.
//   2. The problem itself is solved on the span of the recent directions, which is small and linear. Its solution has
//      the lengths ℓ_j and the correlations r_j, and θ_j = ℓ_j/r_j whatever the norm and the term.
//
// α moves with θ in as many dimensions as there are kernels in use, so the span soon holds the optimum to second order.

import { powerNorm } from "../../catalogue/norms/power.js";
import { Regularizer } from "../../catalogue/regularizer.js";
import { square } from "../../catalogue/terms/squared.js";
import type { Term } from "../../catalogue/types.js";
import type { KernelFunction } from "../../certificate/kernel.js";
import { KernelCertificate } from "../../certificate/kernel.js";
import { largest } from "../../linalg/arrays.js";
import { SumMatrix } from "../../linalg/kernel/sum-matrix.js";
import { drain, type Steps } from "../../linalg/steps.js";
import { solveBySmo } from "../algorithms/smo/index.js";
import type { TraceEntry } from "../trace.js";
import { traced } from "../trace.js";
import type { KernelsSearch } from "./run.js";
import { bestInSpan } from "./span.js";

/** The directions that each kernel keeps. */
const MEMORY = 14;
/** Rounds in a row that may fail to narrow the gap by a tenth. */
const PATIENCE = 8;

export function* alternate(search: KernelsSearch, trace: TraceEntry[], rounds: number, guess?: Float64Array): Steps {
  const { certificate, kernels, context } = search;
  const { workspace } = context;
  const checks = certificate.onKernels(kernels);
  const euclidean = powerNorm(2, 1);
  const { terms } = certificate.problem.regularizer;
  const confining = terms.find(({ slope }) => slope === undefined) ?? terms[0];
  const even = new Float64Array(kernels.length).fill(1 / kernels.length);
  let dual = yield* solveOnSum(search, even, confining.withNorm(euclidean), 1e-2, guess, trace);
  let history: KernelFunction[][] = [];
  const held: KernelFunction[][] = [];

  for (let round = 0, idle = 0, record = Infinity; dual && round < rounds && idle < PATIENCE; round++, idle++) {
    const fresh = yield* checks.offerDual(dual);
    if (!fresh || certificate.verdict) break;
    history = [fresh, ...history].slice(0, MEMORY);
    const best = yield* workspace.scopedSteps(bestInSpan(search, [...history, ...held], trace));
    if (!best) break;
    // The best functions stay in the span, so the objective never rises.
    held[0] = best.functions;
    const coefficients = best.functions.map((one) => one.coefficients);
    certificate.offerLatest = () => drain(checks.offerPoint(coefficients, best.b));
    const gap = best.objective - certificate.lower;
    if (gap <= certificate.allowance(best.objective)) yield* checks.offerPoint(coefficients, best.b);
    if (certificate.verdict) return;
    if (gap < 0.9 * record) [record, idle] = [gap, 0];

    const share = Math.min(0.1, gap / Math.abs(best.objective));
    // Far from the optimum a correlation can be near 0 by chance, which would let one kernel swamp the others.
    const least = share * largest(best.correlations);
    const weights = best.lengths.map((length, j) => length && length / Math.max(best.correlations[j], least));
    dual =
      weights.some(Boolean) && weights.every(Number.isFinite)
        ? yield* solveOnSum(search, weights, square(euclidean, 1), Math.max(1e-13, (share / 10) ** 2), dual, trace)
        : best.dual;
  }
  if (!certificate.verdict) certificate.offerLatest?.();
  certificate.offerLatest = undefined;
}

/** λ for the kernel Σ weights_j·K_j, under one term of the Euclidean norm. */
function* solveOnSum(
  { context, setup, kernels, certificate: { problem, nullModel } }: KernelsSearch,
  weights: Float64Array,
  term: Term,
  tolerance: number,
  guess: Float64Array | undefined,
  trace: TraceEntry[],
): Steps<Float64Array | undefined> {
  const certificate = new KernelCertificate({ ...problem, regularizer: new Regularizer([term]) }, nullModel, tolerance);
  const search = { context, setup, kernel: new SumMatrix(kernels, weights), certificate };
  const rows = problem.p.length;
  const entry = { name: "SMO", why: "the weighted sum of the kernels", rows, columns: rows };
  context.forget(1);
  yield* traced(trace, entry, () => solveBySmo(search, function* () {}, guess));
  context.forget(1);
  return certificate.proof?.dual;
}
