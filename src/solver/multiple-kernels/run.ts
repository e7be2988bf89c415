import type { Spec } from "../../catalogue/spec.js";
import { hasClosedDual } from "../../certificate/closed-dual.js";
import type { KernelPoint } from "../../certificate/kernel.js";
import { KernelCertificate } from "../../certificate/kernel.js";
import { sum } from "../../linalg/arrays.js";
import type { KernelMatrix } from "../../linalg/kernel/kernel-matrix.js";
import { SumMatrix } from "../../linalg/kernel/sum-matrix.js";
import type { Steps } from "../../linalg/steps.js";
import { refuseEmptySets } from "../../problem/empty-sets.js";
import { layoutOf } from "../../problem/pose.js";
import type { Plan } from "../algorithm.js";
import type { SolveContext } from "../context.js";
import type { Run } from "../driver.js";
import { onSampleRows } from "../driver.js";
import type { Features } from "../kernel/features.js";
import {
  checkUserKernel,
  classifierOf,
  describeApproximation,
  dualGuess,
  signsOf,
  typicalColumnNorm,
} from "../kernel/run.js";
import { matrixOf } from "../kernel/setup.js";
import { nullModelOf } from "../null-model.js";
import { FEW_FEATURES, kernelRounds } from "../plan.js";
import type { TraceEntry } from "../trace.js";
import { traced } from "../trace.js";
import type { WarmStart } from "../types.js";
import { alternate } from "./alternation.js";
import { checkMemory, fitsInMemory, solveOnAllFeatures, widthsOf } from "./features.js";
import type { KernelsSetup } from "./setup.js";
import { readKernels } from "./setup.js";

/** The work on one problem with several kernels. */
export interface KernelsSearch {
  readonly context: SolveContext;
  readonly setup: KernelsSetup;
  readonly kernels: readonly KernelMatrix[];
  /** Its regularizer measures the vector of the functions' lengths. */
  readonly certificate: KernelCertificate;
  /** For linear problems on the kernels' features. */
  readonly plan: Plan;
}

/** A solve whose score is a sum of functions, one for each kernel. */
export function* multipleKernelsRun(
  context: SolveContext,
  spec: Spec,
  tolerance: number,
  warmStart: WarmStart | undefined,
  plan: Plan,
) {
  const { workspace, sample, data } = context;
  const setup = readKernels(spec, data.x, sample);
  const { compiled, parts } = setup;
  const layout = layoutOf(compiled, sample);
  const rows = sample.p.length;
  const columns = sum(widthsOf(setup, rows));
  const suitsSmo = hasClosedDual(compiled.objective) && parts.every(({ rank, landmarks }) => !rank && !landmarks);
  if (!suitsSmo) checkMemory(setup, rows);
  const kernelSpecs = parts.map((part) => part.kernelSpec);
  const key = [JSON.stringify(kernelSpecs), ...kernelSpecs.map((one) => "value" in one && one.value)];
  const kernels = yield* context.keep(0, key, function* () {
    const matrices = [];
    for (const { shape, x } of parts) matrices.push(yield* matrixOf(workspace, shape, x, sample));
    return matrices;
  });
  const mean = new SumMatrix(kernels, new Float64Array(parts.length).fill(1 / parts.length));
  const columnNorms = Float64Array.of(typicalColumnNorm(mean.diagonal()));
  const problem = { ...compiled.objective, ...layout, workspace, columnNorms };
  yield* refuseEmptySets(workspace, compiled.doubtfulSets, sample.p);
  const certificate = new KernelCertificate(problem, yield* nullModelOf(problem), tolerance);
  const findings: string[] = [];

  function* search(trace: TraceEntry[]): Steps {
    const state = { context, setup, kernels, certificate, plan };
    for (const [j, { dimension }] of parts.entries())
      if (dimension === undefined) findings.push(...(yield* checkUserKernel(kernels[j], rows)));
    let why = "the kernels have few features, or SMO cannot take this risk, loss or regularizer";
    if (suitsSmo && (columns > 3 * FEW_FEATURES || !fitsInMemory(setup, rows))) {
      const entry = { name: "kernel weights", why: "a separable risk with a closed dual", rows, columns };
      const rounds = fitsInMemory(setup, rows) ? kernelRounds(rows) : Infinity;
      const guess = dualGuess(layout, sample, warmStart);
      yield* traced(trace, entry, (inner) => alternate(state, inner, rounds, guess));
      if (certificate.verdict || !fitsInMemory(setup, rows)) return;
      why = "the kernels' weights did not settle";
    }
    const onMade = (made: readonly Features[]) => {
      for (const [j, { approximation }] of made.entries())
        if (parts[j].landmarks && approximation)
          findings.push(`for kernel ${j}, ${describeApproximation(approximation)}`);
    };
    const entry = { name: "kernel features", why, rows, columns };
    yield* traced(trace, entry, (inner) => solveOnAllFeatures(state, inner, onMade));
  }

  return {
    problem,
    certificate,
    search,
    onInputRows: onSampleRows(layout, sample),
    modelOf(given, { notices }) {
      const point = given?.() ?? certificate.nullPoint;
      return {
        notices: [...notices, ...findings],
        ...classifierOf(point, { type: "sum", kernels: kernelSpecs }, data.x, sample, signsOf(layout, sample)),
        lengths: point.lengths ?? new Float64Array(parts.length),
      };
    },
  } satisfies Run<() => KernelPoint, object>;
}
