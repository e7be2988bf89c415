import type { Sample } from "../../catalogue/types.js";
import { gather, positiveIndices, range } from "../../linalg/arrays.js";
import { copyRows, spacedSample } from "../../linalg/kernel/reader.js";
import { increasingOrder, upperQuantile } from "../../linalg/order.js";
import type { Rows } from "../../linalg/rows.js";
import { drain, type Steps } from "../../linalg/steps.js";
import { MEMORY_LIMIT, Workspace } from "../../linalg/workspace.js";
import type { Method } from "../method.js";
import { openBracket } from "../optimise.js";
import { outcomeOf } from "../outcome.js";
import { isBelowUsefulNu } from "../reasons.js";
import type { Supervisor } from "../supervisor.js";
import type { AnyResult, Progress } from "../types.js";
import { smallestNu } from "../useful-nu.js";
import { decomposes, solveByDecomposition } from "./by-decomposition.js";
import { solveOnFeatures } from "./by-features.js";
import { checkMemory, FEW_FEATURES, type Route, routeOf, takeover } from "./route.js";
import type { KernelPoint, KernelSearch } from "./search.js";
import { matrixOf, readSetup, type Setup } from "./setup.js";
import type { Approximation, KernelResult } from "./types.js";
import { CHECKED_ROWS, checkDefinite } from "./user-kernel.js";

interface Findings {
  readonly notices: string[];
  approximation?: Approximation;
  leastNu?: number;
}

export function* solveWithKernel(
  x: Rows,
  sample: Sample,
  spec: unknown,
  supervisor: Supervisor,
  warmStart?: AnyResult,
  methods?: readonly Method[],
): Generator<Progress, KernelResult, void> {
  const setup = readSetup(spec, x, sample);
  const { goal } = setup;
  const route = routeOf(setup, sample.y);
  if (!decomposes(setup)) checkMemory(route, setup, sample.y.length, 0);
  const workspace = Workspace.acquire();
  try {
    const kernel = yield* supervisor.watch(matrixOf(workspace, setup.shape, x, sample));
    const spreads = Float64Array.of(kernel ? typicalSpread(kernel.diagonal(), setup) : 1);
    const constant = (b: number) => () => ({ rows: range(0, 0), coefficients: new Float64Array(0), b });
    const bracket = drain(
      openBracket<() => KernelPoint>({ ...sample, workspace, goal, spreads }, supervisor.tolerance, constant),
    );
    const guess = warmStart?.dual?.length === sample.inputRows ? gather(warmStart.dual, sample.kept) : undefined;
    const findings: Findings = { notices: [] };
    if (kernel) {
      const state: KernelSearch = { setup, sample, kernel, bracket, methods };
      yield* supervisor.watch(search(state, route, findings, guess), bracket);
      if (supervisor.stopped && !bracket.verdict) state.salvage?.();
    }
    supervisor.report(bracket);

    const outcome = outcomeOf(bracket, goal, sample, supervisor.stopped, findings.leastNu);
    const hasPoint = outcome.status !== "trivial" && outcome.status !== "unbounded";
    const point = ((hasPoint && bracket.point) || constant(bracket.baseline.b))();
    const { notices, approximation } = findings;
    return {
      ...outcome,
      ...(outcome.status === "trivial" && isBelowUsefulNu(goal) && partsAnyRows(setup) && { reason: OVERLAP }),
      notices: [...outcome.notices, ...notices],
      ...classifierOf(point, setup, x, sample),
      ...(approximation && { approximation }),
    };
  } finally {
    workspace.release();
  }
}

function* search(search: KernelSearch, planned: Route, findings: Findings, guess?: Float64Array): Steps {
  const { setup, sample, kernel, bracket } = search;
  const { workspace } = kernel;
  const { top } = workspace;
  const rows = sample.y.length;
  if (setup.dimension === undefined && setup.strategy !== "coefficients") {
    yield* checkDefinite(kernel, spacedSample(range(0, rows), CHECKED_ROWS));
    if (rows > CHECKED_ROWS)
      findings.notices.push(
        `the lower bound holds if the kernel is positive semidefinite, which was checked on ${CHECKED_ROWS} of the ${rows} rows`,
      );
  }
  const { floor } = setup.goal.risk.traits;
  if (floor > -Infinity) bracket.offerBound(floor, { dual: new Float64Array(rows) });
  if (bracket.verdict) return;

  let route: Route | undefined = planned;
  const hasFewFeatures = route.columns < rows && route.columns <= FEW_FEATURES && top + route.bytes <= MEMORY_LIMIT;
  if (decomposes(setup) && !hasFewFeatures) {
    const cheaperRoute = takeover(kernel, setup, sample.y);
    yield* solveByDecomposition(search, cheaperRoute, guess?.every(Number.isFinite) ? guess : undefined);
    workspace.top = top;
    route = bracket.verdict ? undefined : yield* cheaperRoute(Infinity);
    if (!route) return;
  }

  checkMemory(route, setup, rows, top);
  const features = yield* route.make(kernel);
  if (features.notice) findings.notices.push(features.notice);
  if (setup.landmarks && features.approximation) {
    findings.approximation = features.approximation;
    findings.notices.push(describe(features.approximation));
  }
  const problem = yield* solveOnFeatures(search, features);
  if (bracket.verdict === "trivial" && isBelowUsefulNu(setup.goal) && !partsAnyRows(setup))
    findings.leastNu = yield* smallestNu(problem, sample);
}

/** With endless features, the least useful ν is 0 in theory, and is set by rounding in practice. */
const partsAnyRows = ({ dimension, rank, landmarks }: Setup) => dimension === Infinity && !rank && !landmarks;

const OVERLAP =
  "w = 0 is optimal to rounding, as ν is too small for classes that overlap this much at the kernel's width; " +
  "raise ν (lower alpha), or raise gamma";

const describe = ({ landmarks, traceError, largestError }: Approximation) =>
  `the certificate is for the approximate kernel that ${landmarks} landmarks give; it misses ` +
  `${(100 * traceError).toPrecision(3)}% of the kernel matrix's trace, and no value is off by more than ${largestError.toPrecision(3)}`;

/** Stands in for the spread of a typical feature, when some 30 of them share a row's length. */
function typicalSpread(diagonal: Float64Array, { strategy }: Setup): number {
  const median = upperQuantile(diagonal.map(Math.abs), undefined, diagonal.length / 2);
  return strategy === "coefficients" ? median / 30 : Math.sqrt(median / 30);
}

/** Keeps the rows whose coefficient is not 0, in their input order. */
function classifierOf({ rows, coefficients, b }: KernelPoint, { spelt, shape }: Setup, x: Rows, sample: Sample) {
  const used = positiveIndices(coefficients.map(Math.abs));
  const order = increasingOrder(gather(rows, used)).map((k) => used[k]);
  const support = order.map((k) => sample.kept[rows[k]]);
  const selectors = {
    rows: support.length,
    cols: sample.inputRows,
    indptr: range(0, support.length + 1),
    indices: support,
    values: new Float64Array(support.length).fill(1),
  };
  return {
    kernel: spelt,
    support,
    supportRows: shape.family === "given" ? selectors : copyRows(x, support),
    v: Float64Array.from(order, (k) => coefficients[k] * sample.y[rows[k]]),
    coefficients: gather(coefficients, order),
    b,
  };
}
