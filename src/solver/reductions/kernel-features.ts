// Solves a kernel problem as the linear problem on its features.

import type { KernelCertificate } from "../../certificate/kernel.js";
import { coefficientsOf } from "../../certificate/kernel.js";
import type { LinearCertificate } from "../../certificate/linear.js";
import { plusScaled, range, scaled } from "../../linalg/arrays.js";
import { loadBlock } from "../../linalg/kernel/load.js";
import { Block } from "../../linalg/kernel/products.js";
import { placesOfColumns } from "../../linalg/multi-output.js";
import type { Steps } from "../../linalg/steps.js";
import type { Workspace } from "../../linalg/workspace.js";
import { correlations } from "../../problem/evaluate.js";
import type { RowLayout } from "../../problem/pose.js";
import { centringOf, problemOn } from "../../problem/pose.js";
import type { Problem } from "../../problem/problem.js";
import { normsOf } from "../../problem/problem.js";
import type { Plan } from "../algorithm.js";
import { optimise } from "../algorithm.js";
import type { Expansion, Features } from "../kernel/features.js";
import type { Route } from "../kernel/route.js";
import { hasEuclideanNorms } from "../kernel/route.js";
import type { KernelSearch } from "../kernel/run.js";
import type { TraceEntry } from "../trace.js";

export function loadFeatures(workspace: Workspace, block: Block, { source, factors, intercept, p }: RowLayout) {
  const masses = intercept && (source ? scaled(p.subarray(0, block.rows), 2) : p);
  return loadBlock(workspace, block, { source, factors, masses });
}

export function* solveOnFeatures(
  { context, setup, kernel, certificate, plan }: KernelSearch,
  route: Route,
  trace: TraceEntry[],
  onMade: (features: Features, problem: Problem) => void,
): Steps {
  const { workspace } = context;
  const layout = certificate.problem;
  const { objective, lossKey, hasIntercept, mirrored } = setup.compiled;
  const width = normsOf(objective).some(({ opaque }) => opaque) ? setup.length : undefined;
  const { features, loaded } = yield* context.keep(
    1,
    [route.key, lossKey, hasIntercept, mirrored, width],
    function* () {
      const features = yield* route.make(kernel);
      // A user's norm sees all of w, with the coordinates that are 0 on every row.
      const { matrix } = features;
      const block = width === undefined ? matrix : Block.zeros(workspace, matrix.rows, width).assign(workspace, matrix);
      return { features, loaded: loadFeatures(workspace, block, layout) };
    },
  );
  const { cols } = loaded.matrix;
  const regularizer = width
    ? objective.regularizer
    : objective.regularizer.restrict(placesOfColumns(range(0, cols), setup.length, layout.outputs));
  const problem = problemOn(workspace, loaded, layout, { ...objective, regularizer });
  onMade(features, problem);

  function expand(w: Float64Array): Expansion {
    const parts = Array.from({ length: layout.outputs }, (_, k) =>
      features.expand(w.subarray(k * cols, (k + 1) * cols)),
    );
    return {
      rows: parts[0].rows,
      coefficients: Float64Array.from(parts.flatMap(({ coefficients }) => [...coefficients])),
    };
  }

  /** Under `dual`, w is replaced by the multiple of Γλ that has its length: the paper's (68) and (69). */
  function weightsOf(w: Float64Array, dual?: Float64Array): Expansion {
    if (setup.strategy !== "dual" || hasEuclideanNorms(setup) || !dual) return expand(w);
    const direction = correlations(problem, dual);
    const [{ norm }] = regularizer.terms;
    const scale = norm.value(w) / norm.value(direction);
    if (!Number.isFinite(scale)) return expand(w);
    if (setup.rank || setup.landmarks || layout.outputs > 1) return expand(scaled(direction, scale));
    const count = context.sample.p.length;
    return { rows: range(0, count), coefficients: coefficientsOf(layout, scaled(dual, scale), count) };
  }

  const linear = certificate.onFeatures(problem, ({ w, b }, proof) => ({
    ...weightsOf(w, proof?.dual),
    b: plusScaled(b, 1, centringOf(layout, loaded.centre, w)),
  }));
  yield* optimiseOnFeatures(certificate, linear, plan, trace);
}

/** Solves the problem on the features, and passes what that proves on to the kernel's certificate. */
export function* optimiseOnFeatures(
  certificate: KernelCertificate,
  linear: LinearCertificate,
  plan: Plan,
  trace: TraceEntry[],
): Steps {
  certificate.offerLatest = () => {
    linear.offerLatest?.();
    linear.lift();
  };
  // The outer certificate is kept current, since a time limit may end the solve at any pause.
  for (const _ of optimise({ certificate: linear, plan, trace })) {
    linear.lift();
    yield;
  }
  linear.lift();
}
