// One classifier on all rows of a table in an engine.

import { l2 } from "../../catalogue/norms/l2.js";
import { Regularizer } from "../../catalogue/regularizer.js";
import { mean } from "../../catalogue/risks/mean.js";
import { ball } from "../../catalogue/terms/ball.js";
import { LinearCertificate } from "../../certificate/linear.js";
import { InputError } from "../../errors.js";
import { drain } from "../../linalg/steps.js";
import type { Point } from "../../problem/problem.js";
import { optimise, runPlan } from "../../solver/algorithm.js";
import type { Run } from "../../solver/driver.js";
import { nullModelOf } from "../../solver/null-model.js";
import { PLAN } from "../../solver/plan.js";
import { rowWorkingSet } from "../../solver/reductions/rows/index.js";
import { solveByWorkingSet } from "../../solver/reductions/rows/loop.js";
import type { Reading } from "../../solver/reductions/rows/source.js";
import type { TraceEntry } from "../../solver/trace.js";
import { traced } from "../../solver/trace.js";
import { calibratedByStratum } from "./calibrated-sample.js";
import { compileForEngine } from "./compile.js";
import type { Found, Passes } from "./passes.js";
import type { ProblemBuilder } from "./problem-builder.js";
import type { Scan } from "./sql-source.js";
import { awaited, mostRows, SqlSource } from "./sql-source.js";

/** The sample's optimum. If it has none, because it falls without end, the best point within a ball that it does reach. */
function* firstGuess(source: SqlSource, trace: TraceEntry[]): Reading<Scan, Point> {
  const problem = yield* source.sample();
  const { nullModel, point } = source.certificate;
  function* solved(regularizer: Regularizer) {
    const certificate = new LinearCertificate({ ...problem, regularizer }, nullModel, 1e-6);
    for (const _ of runPlan({ certificate, plan: PLAN, trace })) yield undefined;
    return certificate;
  }
  const ofSample = yield* solved(problem.regularizer);
  if (ofSample.verdict !== "unbounded") return (ofSample.verdict !== "trivial" && ofSample.point) || (point as Point);
  const { terms, signs } = problem.regularizer;
  const { regularizer } = compileForEngine({ risk: mean(), regularizer: [ball(l2(), 1)] }, source.cols).objective;
  return (yield* solved(new Regularizer([...terms, ...regularizer.terms], signs))).point ?? (point as Point);
}

/** Each step of a relaxation factors a matrix with a row for each weight. */
const MOST_WEIGHTS = 3000;

function checkWeightCount(weights: number): void {
  if (weights > MOST_WEIGHTS)
    throw new InputError(
      (option) =>
        `the model has ${weights} weights, and on this many rows the limit in an engine is ${MOST_WEIGHTS}; ` +
        `give ${option("multiclass", "ovr")} for many classes, or use fewer columns or pairs`,
      { code: "limit" },
    );
}

/** With about 1,100 weights, 390,000 rows took 113 s of CPU time by relaxations, and 16 s when fetched whole. */
const isQuickerWhole = (passes: Passes, weights: number) =>
  passes.rows <= Math.min(mostRows(passes), weights ** 3 / 1000);

function* search(
  source: SqlSource,
  { passes }: ProblemBuilder,
  drawn: readonly Found[],
  trace: TraceEntry[],
): Reading<Scan, void> {
  let rows = drawn.every((part) => part.kept) ? drawn : undefined;
  if (!rows && !isQuickerWhole(passes, source.cols)) {
    checkWeightCount(source.cols);
    const entry = {
      name: rowWorkingSet.name,
      why: "the rows are in an engine",
      rows: passes.rows,
      columns: passes.cols,
    };
    yield* traced(trace, entry, function* (inner) {
      const start = yield* firstGuess(source, inner);
      yield* solveByWorkingSet(source, { start, samplePlan: PLAN, plan: PLAN, trace: inner });
    });
    if (source.certificate.verdict || passes.rows > mostRows(passes)) return;
  }
  rows ??= yield* awaited(passes.run({ chance: "1e0" }));
  const certificate = source.whole(rows);
  for (const _ of optimise({ certificate, plan: PLAN, trace })) {
    certificate.lift();
    yield undefined;
  }
  certificate.lift();
}

/** A solve that yields each scan. Its result has no dual, which would have an entry for each row. */
export function engineRun(
  builder: ProblemBuilder,
  drawn: readonly Found[],
  tolerance: number,
): Run<Point, { w: Float64Array; b: number | Float64Array }, Scan> {
  const { passes } = builder;
  const { weights } = passes.prepared.profile;
  const strata = Array.from(weights, (weight, stratum) => ({ stratum, weight })).filter(({ weight }) => weight > 0);
  const hasAmounts = passes.prepared.roles.amount !== undefined;
  const problem = builder.labelled(hasAmounts ? calibratedByStratum(drawn) : strata);
  const found = drain(nullModelOf(problem));
  // The strata alone settle the best model with w = 0, but a sample of amounts only estimates it.
  const isExact = !hasAmounts || drawn.every(({ kept }) => kept) || found.value === -Infinity;
  const source = new SqlSource(builder, drawn, problem, isExact ? found : { ...found, value: Infinity }, tolerance);
  const zero = new Float64Array(source.cols);
  return {
    problem,
    certificate: source.certificate,
    *search(trace) {
      yield* search(source, builder, drawn, trace);
      if (!isExact) yield* source.tryConstant();
    },
    onInputRows: () => new Float64Array(0),
    modelOf: (point, { status }) =>
      builder.toModel(!point ? { w: zero, b: found.b } : status === "optimal" ? source.centred(point) : point),
  };
}
