import type { Objective } from "../../catalogue/objective.js";
import type { Spec } from "../../catalogue/spec.js";
import type { Sample } from "../../catalogue/types.js";
import { hasClosedDual } from "../../certificate/closed-dual.js";
import type { KernelPoint } from "../../certificate/kernel.js";
import { KernelCertificate } from "../../certificate/kernel.js";
import { hasTangentBound } from "../../certificate/tangent.js";
import { gather, range, scaled } from "../../linalg/arrays.js";
import type { KernelMatrix } from "../../linalg/kernel/kernel-matrix.js";
import { copyRows, spacedSample } from "../../linalg/kernel/reader.js";
import { placesOfColumns } from "../../linalg/multi-output.js";
import { increasingOrder, upperQuantile } from "../../linalg/order.js";
import type { Rows } from "../../linalg/rows.js";
import type { Steps } from "../../linalg/steps.js";
import { MEMORY_LIMIT } from "../../linalg/workspace.js";
import { refuseEmptySets } from "../../problem/empty-sets.js";
import { dualFromInput, interceptsOnInput, layoutOf, type RowLayout } from "../../problem/pose.js";
import type { Problem } from "../../problem/problem.js";
import type { Plan } from "../algorithm.js";
import { solveByKernelNewton } from "../algorithms/kernel-newton/index.js";
import { solveBySmo } from "../algorithms/smo/index.js";
import type { SolveContext } from "../context.js";
import type { Run } from "../driver.js";
import { interceptOf, onSampleRows } from "../driver.js";
import { nullModelOf } from "../null-model.js";
import { FEW_FEATURES } from "../plan.js";
import { isBelowUsefulNu } from "../reasons.js";
import { solveOnFeatures } from "../reductions/kernel-features.js";
import type { TraceEntry } from "../trace.js";
import { traced } from "../trace.js";
import type { WarmStart } from "../types.js";
import { smallestNu } from "../useful-nu.js";
import type { Features } from "./features.js";
import type { Route } from "./route.js";
import { checkMemory, hasEuclideanNorms, routeOf, takeover } from "./route.js";
import type { Setup } from "./setup.js";
import { matrixOf, readSetup } from "./setup.js";
import type { Approximation, KernelClassifier } from "./types.js";
import { CHECKED_ROWS, checkDefinite } from "./user-kernel.js";

/** The work on one problem with a kernel. */
export interface KernelSearch {
  readonly context: SolveContext;
  readonly setup: Setup;
  readonly kernel: KernelMatrix;
  readonly certificate: KernelCertificate;
  /** For the linear problem on the kernel's features. */
  readonly plan: Plan;
}

interface Findings {
  readonly notices: string[];
  approximation?: Approximation;
  onFeatures?: Problem;
}

const SMO = { name: "SMO", why: "a separable risk with one term of the Euclidean norm", solve: solveBySmo };
const NEWTON = {
  name: "kernel Newton",
  why: "any other risk with one term of the Euclidean norm",
  solve: solveByKernelNewton,
};

/** The method that works on the coefficients of the kernel's functions, and so needs no features, if there is one. */
function coefficientMethodOf(setup: Setup, objective: Objective): typeof SMO | undefined {
  if (setup.strategy === "coefficients" || setup.rank || setup.landmarks || !hasEuclideanNorms(setup)) return undefined;
  if (hasClosedDual(objective)) return SMO;
  return hasTangentBound(objective) && setup.compiled.loss.outputs === 1 ? NEWTON : undefined;
}

/** A solve on the rows' images under a kernel. */
export function* kernelRun(
  context: SolveContext,
  spec: Spec,
  tolerance: number,
  warmStart: WarmStart | undefined,
  plan: Plan,
) {
  const { workspace, sample, data } = context;
  const setup = readSetup(spec, data.x, sample);
  const { compiled, kernelSpec } = setup;
  const layout = layoutOf(compiled, sample);
  const signs = signsOf(layout, sample);
  const route = routeOf(setup, signs);
  const { risk } = compiled.objective;
  const objective = {
    ...compiled.objective,
    risk: { ...risk, separable: risk.separable ?? risk.separableOn?.(layout.p) },
  };
  const method = coefficientMethodOf(setup, objective);
  if (!method) checkMemory(route, setup, signs.length, 0);
  const key = [JSON.stringify(kernelSpec), "value" in kernelSpec && kernelSpec.value];
  const kernel = yield* context.keep(0, key, () => matrixOf(workspace, setup.shape, data.x, sample));
  const columnNorms = Float64Array.of(typicalColumnNorm(kernel.diagonal(), setup.strategy));
  const problem = { ...compiled.objective, ...layout, workspace, columnNorms };
  yield* refuseEmptySets(workspace, compiled.doubtfulSets, sample.p);
  const certificate = new KernelCertificate({ ...problem, ...objective }, yield* nullModelOf(problem), tolerance);
  const findings: Findings = { notices: [] };

  function* search(trace: TraceEntry[]): Steps {
    const state = { context, setup, kernel, certificate, plan };
    const rows = signs.length;
    if (setup.dimension === undefined && setup.strategy !== "coefficients")
      findings.notices.push(...(yield* checkUserKernel(kernel, rows)));
    const floor = context.topOf(0);
    const hasFewFeatures = route.columns < rows && route.columns <= FEW_FEATURES && floor + route.bytes <= MEMORY_LIMIT;
    let chosen: Route | undefined = route;
    let why = hasFewFeatures
      ? `the kernel has at most ${FEW_FEATURES} features`
      : "neither SMO nor Newton's method can take this loss, norm or strategy";
    if (method && !hasFewFeatures) {
      const cheaperRoute = takeover(kernel, setup, signs, floor);
      const guess = dualGuess(layout, sample, warmStart);
      yield* traced(trace, { ...method, rows, columns: rows }, () => method.solve(state, cheaperRoute, guess));
      certificate.offerLatest = undefined;
      if (certificate.verdict) return;
      context.forget(1);
      chosen = yield* cheaperRoute(Infinity);
      why = `${method.name} was slow, as on a kernel matrix of low rank`;
    }
    if (!chosen) return;
    checkMemory(chosen, setup, rows, floor);
    const entry = { name: "kernel features", why, rows, columns: chosen.columns };
    const onMade = (features: Features, onFeatures: Problem) => {
      const approximation = setup.landmarks ? features.approximation : undefined;
      findings.notices.push(
        ...[features.notice ?? [], approximation ? describeApproximation(approximation) : []].flat(),
      );
      Object.assign(findings, { approximation, onFeatures });
    };
    yield* traced(trace, entry, (inner) => solveOnFeatures(state, chosen, inner, onMade));
  }

  return {
    problem,
    certificate,
    search,
    *leastNu() {
      return findings.onFeatures && !separatesAnyRows(setup) ? yield* smallestNu(findings.onFeatures) : undefined;
    },
    onInputRows: onSampleRows(layout, sample),
    modelOf: (point, { status, notices }) => ({
      ...(status === "trivial" && isBelowUsefulNu(problem) && separatesAnyRows(setup) && { reason: OVERLAP }),
      notices: [...notices, ...findings.notices],
      ...classifierOf(point?.() ?? certificate.nullPoint, kernelSpec, data.x, sample, signs),
      ...(findings.approximation && { approximation: findings.approximation }),
    }),
  } satisfies Run<() => KernelPoint, object>;
}

/** The sign of each row's label, which its function has under `coefficients`. */
export const signsOf = ({ factors, outputs }: RowLayout, { p }: Sample) =>
  scaled(factors.subarray(0, p.length), outputs > 1 ? 1 : -1);

/** The λ of a warm start, if it is of any use. */
export function dualGuess(layout: RowLayout, sample: Sample, warmStart?: WarmStart) {
  const guess = dualFromInput(layout, sample, warmStart?.dual);
  return guess?.every(Number.isFinite) ? guess : undefined;
}

/** Throws unless the kernel is positive semidefinite on a sample of the rows. Returns a notice if that was not all. */
export function* checkUserKernel(kernel: KernelMatrix, rows: number): Steps<string[]> {
  yield* checkDefinite(kernel, spacedSample(range(0, rows), CHECKED_ROWS));
  const notice = `the lower bound holds if the kernel is positive semidefinite, which was checked on ${CHECKED_ROWS} of the ${rows} rows`;
  return rows > CHECKED_ROWS ? [notice] : [];
}

/** With endless features, the least useful ν is 0 in theory, and is set by rounding in practice. */
const separatesAnyRows = ({ dimension, rank, landmarks }: Setup) => dimension === Infinity && !rank && !landmarks;

const OVERLAP =
  "w = 0 is optimal to rounding, as ν is too small for classes that overlap this much at the kernel's width; " +
  "raise ν (lower alpha), or raise gamma";

export const describeApproximation = ({ landmarks, traceError, largestError }: Approximation) =>
  `the certificate is for the approximate kernel that ${landmarks} landmarks give; it misses ` +
  `${(100 * traceError).toPrecision(3)}% of the kernel matrix's trace, and no value is off by more than ${largestError.toPrecision(3)}`;

/** Stands in for the size of a typical feature, when some 30 of them share a row's length. */
export function typicalColumnNorm(diagonal: Float64Array, strategy?: Setup["strategy"]): number {
  const median = upperQuantile(diagonal.map(Math.abs), undefined, diagonal.length / 2);
  return strategy === "coefficients" ? median / 30 : Math.sqrt(median / 30);
}

/** Keeps the rows that have a coefficient other than 0, in their input order. */
export function classifierOf(
  point: KernelPoint,
  kernel: KernelClassifier["kernel"],
  x: Rows,
  sample: Sample,
  signs: Float64Array,
) {
  const { rows, b } = point;
  const lists = range(0, point.coefficients.length / rows.length || 0);
  const used = range(0, rows.length).filter((j) => lists.some((_, k) => point.coefficients[k * rows.length + j] !== 0));
  const order = increasingOrder(gather(rows, used)).map((k) => used[k]);
  const support = order.map((k) => sample.kept[rows[k]]);
  const coefficients = gather(point.coefficients, placesOfColumns(order, rows.length, lists.length));
  const selectors = {
    rows: support.length,
    cols: sample.inputRows,
    indptr: range(0, support.length + 1),
    indices: support,
    values: new Float64Array(support.length).fill(1),
  };
  return {
    kernel,
    support,
    supportRows: kernel.type === "precomputed" ? selectors : copyRows(x, support),
    v: coefficients.map((value, at) => value * signs[rows[order[at % order.length]]]),
    coefficients,
    b: interceptOf(interceptsOnInput(b)),
  };
}
