// Solves a kernel problem as the linear problem on its features.
import { dot, range, scaled } from "../../linalg/arrays.js";
import { DenseMatrix } from "../../linalg/dense.js";
import { Block } from "../../linalg/kernel/products.js";
import type { Steps } from "../../linalg/steps.js";
import type { Workspace } from "../../linalg/workspace.js";
import { Bracket } from "../bracket.js";
import { pullOf } from "../closed-dual.js";
import { optimise } from "../optimise.js";
import { normsOf, type Point, type Problem } from "../problem.js";
import type { Features } from "./features.js";
import { isEuclidean } from "./route.js";
import type { KernelPoint, KernelSearch } from "./search.js";

/** Makes the problem's matrix −y·(features − centre) in the features' own memory. */
function pose({ kernel: { workspace }, sample: { y, p }, setup: { goal, length } }: KernelSearch, given: Block) {
  const { simd } = workspace;
  // A user's norm sees all of w, with the coordinates that are 0 on every row.
  const features = normsOf(goal).some(({ opaque }) => opaque) ? widened(workspace, given, length) : given;
  const { rows, cols } = features;
  const [factors, means, squares] = [
    workspace.store(scaled(y, -1)),
    ...[0, 1].map(() => workspace.vector(features.stride)),
  ];
  if (goal.intercept) simd.denseAddTransposed(means, features.address, rows, features.stride, workspace.store(p));
  simd.clear(means + 8 * cols, features.stride - cols);
  workspace.top = features.address;
  const matrix = new DenseMatrix(workspace, rows, cols);
  for (let i = 0; i < rows; i++)
    simd.denseLoad(matrix.row(i), features.at(i), 1, cols, factors + 8 * i, means, squares);
  const spreads = workspace.read(squares, cols).map((sum) => Math.sqrt(sum / rows));
  const problem: Problem = { workspace, matrix, y, p, goal, spreads };
  return { problem, centre: workspace.read(means, cols) };
}

function widened(workspace: Workspace, features: Block, cols: number): Block {
  const wide = Block.zeros(workspace, features.rows, cols);
  for (let i = 0; i < wide.rows; i++) workspace.simd.copy(wide.at(i), features.at(i), features.cols);
  return wide;
}

export function* solveOnFeatures(search: KernelSearch, features: Features): Steps<Problem> {
  const { bracket, setup, sample, methods } = search;
  const { problem, centre } = pose(search, features.matrix);
  const linear = new Bracket<Point>(bracket.baseline, bracket.tolerance);

  /** Under `dual`, w is replaced by the multiple of Γλ that has its length: the paper's (68) and (69). */
  function classifierAt({ w, b }: Point): KernelPoint {
    const threshold = { b: b + dot(centre, w) };
    const dual = linear.proof?.dual;
    if (setup.strategy !== "dual" || isEuclidean(setup) || !dual) return { ...features.expand(w), ...threshold };
    const pull = pullOf(problem, dual);
    const { norm } = setup.goal.terms[0];
    const scale = norm.value(w) / norm.value(pull);
    if (!Number.isFinite(scale)) return { ...features.expand(w), ...threshold };
    if (setup.rank || setup.landmarks) return { ...features.expand(scaled(pull, scale)), ...threshold };
    return {
      rows: range(0, dual.length),
      coefficients: dual.map((entry, i) => scale * entry * sample.y[i]),
      ...threshold,
    };
  }

  // The outer bracket is kept current, since a time limit may end the solve at any pause.
  const report = () => {
    const { point, proof } = linear;
    bracket.unbounded = linear.unbounded;
    bracket.rounding = linear.rounding;
    if (proof) bracket.offerBound(linear.lower, proof);
    if (point) bracket.prefer(() => classifierAt(point), linear.upper);
  };
  for (const _ of optimise(problem, linear, undefined, methods)) {
    report();
    yield;
  }
  report();
  return problem;
}
