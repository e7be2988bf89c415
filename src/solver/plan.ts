// Which algorithm runs when. A rule affects only the speed: all algorithms end at the same certificate.
// The factor by a rule is the CPU time without it, divided by that with it, from `npm run bench -- plan --ours`.

import { needsCuts } from "../catalogue/form/needs-cuts.js";
import type { Separable, Term } from "../catalogue/types.js";
import { dot, largest } from "../linalg/arrays.js";
import { DenseMatrix } from "../linalg/dense.js";
import type { Matrix } from "../linalg/matrix.js";
import { SparseMatrix } from "../linalg/sparse.js";
import type { Problem } from "../problem/problem.js";
import {
  asSeparable,
  isHomogeneous,
  isLeastSquares,
  isPolyhedral,
  isUnconstrained,
  separableOf,
} from "../problem/problem.js";
import type { Plan } from "./algorithm.js";
import { activeSet, rowsToMove } from "./algorithms/active-set/index.js";
import { isDescendable } from "./algorithms/descent/row-losses.js";
import { dualCoordinates } from "./algorithms/dual-coordinates/index.js";
import { andersonGradient, firstOrder } from "./algorithms/first-order.js";
import { interiorPoint } from "./algorithms/interior-point/index.js";
import { newton, orthantNewton, primalCoordinates, proximalNewton } from "./algorithms/newton.js";
import { factoringWork } from "./algorithms/patience.js";
import { columnWorkingSet, columnWorkingSetUpTo } from "./reductions/columns.js";
import { pairsAsRows } from "./reductions/pairs.js";
import { rowSpace } from "./reductions/row-space.js";
import { rowWorkingSet } from "./reductions/rows/index.js";
import { leastWorkingSet } from "./reductions/rows/loop.js";

const isSparse = ({ matrix }: Problem) => matrix instanceof SparseMatrix;

/** Whether no kink has to be rounded: the risk is a smooth one of smooth losses, or their mean. */
function isSmoothMean({ risk: { separable }, link }: Problem): boolean {
  if (!separable || link?.polyhedral) return false;
  const { kinks, slopes } = separable.loss;
  return !kinks || (link !== undefined && slopes[0] === slopes[1]);
}

/**
 * Whether steps on rounded kinks beat the interior point method, away from the Euclidean norm. They do only where that
 * cannot factor, or takes cutting planes: it is 1.5× on a worst case of the hinge under l1, 200 × 5,000.
 */
function suitsRounding(problem: Problem): boolean {
  const { risk, link, matrix, outputs, p } = problem;
  const hasKinks = risk.traits.kinked || link?.polyhedral || isPolyhedral(problem);
  return !hasKinks || outputs > 1 || Math.min(matrix.rows, matrix.cols) > 2000 || needsCuts(risk, p);
}

/** Whether a step of the interior point method costs more than many passes over the data. */
function isCostlyToFactor({ matrix, outputs }: Problem): boolean {
  const size = outputs > 1 ? matrix.cols : Math.min(matrix.rows, matrix.cols);
  return size > 150 || matrix.rows * outputs ** 2 > 1e5;
}

/** Whether primal-dual steps can work on a thin part of a sparse matrix that is large both ways. */
const isProgramOnText = (problem: Problem) =>
  isSparse(problem) &&
  Math.min(problem.matrix.rows, problem.matrix.cols) > 2000 &&
  isDescendable(problem) &&
  isPolyhedral(problem) &&
  problem.regularizer.only?.norm.sums !== undefined;

const hasPairs = ({ risk }: Problem) => risk.pairs !== undefined;

/** From this many columns on, a sparse term leaves most unused. */
const MANY_COLUMNS = 240;

/** Whether a path keeps a copy by columns. Tall dense data would use most of them, and no longer fit in the cache. */
export const suitsColumnCopy = (matrix: Matrix) =>
  matrix.cols > MANY_COLUMNS && (matrix instanceof SparseMatrix || matrix.cols > matrix.rows / 4);

export const PLAN: Plan = [
  {
    // 2.1× on the hinge of pairs, 60 × 10.
    algorithm: pairsAsRows,
    why: "few pairs, or a risk that no sort evaluates",
    applies: ({ risk }) => !risk.smoothed || Number(risk.pairs?.count) <= 3000,
  },
  {
    // 24× on the hinge of pairs, 600 × 10.
    algorithm: newton,
    why: "many pairs under the Euclidean norm",
    applies: hasPairs,
  },
  {
    // 1.4× on the hinge of pairs, 600 × 10.
    algorithm: orthantNewton,
    why: "many pairs under an l1 penalty or signs",
    applies: hasPairs,
  },
  {
    // 3.4× on the hinge of pairs under the cvar norm, 200 × 10.
    algorithm: pairsAsRows,
    why: "pairs that can still be listed",
    applies: () => true,
  },
  {
    // 2× on the hinge of pairs under the cvar norm, 6,000 × 10.
    algorithm: firstOrder,
    why: "too many pairs to list",
    applies: hasPairs,
  },
  {
    // 1.1× on 20 values of ν, 1,000 × 50.
    algorithm: activeSet,
    why: "a small piecewise-linear problem, with a start that few rows must leave",
    applies: (problem, start) =>
      !!start?.dual &&
      problem.matrix.cols <= 200 &&
      problem.matrix.entries <= 1.5e5 &&
      rowsToMove(problem, start.dual) <= 40 + problem.matrix.cols / 2,
  },
  {
    // 3.3× on cvar under the cvar norm, 200 × 10.
    algorithm: activeSet,
    why: "a very small piecewise-linear problem",
    applies({ matrix: { entries, cols }, regularizer, offset }, start) {
      if (start?.dual || (offset && !start)) return false;
      // From afar it takes a few pivots for each column, and many more along the curved faces of l2.
      if (!regularizer.polyhedral) return entries <= 2e4 && cols <= 10;
      return start ? entries <= 5e4 && cols <= 60 : entries <= 2e4 && cols <= 36;
    },
  },
  {
    // 9.8× on the hinge, text of 10,000 × 30,000.
    algorithm: dualCoordinates,
    why: "sparse data with over 1,000 columns under the Euclidean norm",
    applies(problem) {
      const { matrix, regularizer, columnNorms } = problem;
      if (!isSparse(problem) || matrix.cols <= 1000) return false;
      const { curvature } = regularizer.euclidean as Term;
      if (matrix.rows <= 2 * matrix.cols || !curvature || isHomogeneous(problem)) return true;
      // Where the rows cannot all be fitted, a λ needs about C·‖x‖² sweeps to reach its size, and a column that
      // most rows share ties all of them together.
      const slope = (separableOf(asSeparable(problem)) as Separable).loss.slope(problem.offset ? 1 : 1e-9);
      const cost = slope / (matrix.rows * curvature);
      return cost * dot(columnNorms, columnNorms) < 30 && cost * matrix.rows * largest(columnNorms) ** 2 < 2000;
    },
  },
  {
    // 1.7× on logistic, text of 10,000 × 30,000.
    algorithm: primalCoordinates,
    why: "sparse data with over 200 columns under an l1 penalty",
    applies: ({ matrix }) => matrix.cols > 200,
  },
  {
    // 1.4× on 50 penalties, 5,000 × 400.
    algorithm: proximalNewton,
    why: "a lasso path on tall data, whose Hessian never changes",
    applies(problem, start) {
      const { rows, cols } = problem.matrix;
      return (
        !!start?.memory &&
        isLeastSquares(problem) &&
        !!problem.regularizer.elasticNet &&
        cols <= Math.min(rows / 8, 600)
      );
    },
  },
  {
    // 2.2× on cvar in an l1 ball, text of 6,000 × 30,000.
    algorithm: columnWorkingSetUpTo(100),
    why: "a linear program on text, while few columns are in use",
    applies: isProgramOnText,
  },
  {
    // 5× on cvar in an l1 ball, text of 6,000 × 30,000.
    algorithm: firstOrder,
    why: "a linear program on text with many columns in use",
    applies: isProgramOnText,
  },
  {
    // 1.7× on cvar in an l1 ball, 150 × 4,000.
    algorithm: columnWorkingSet,
    why: "over 240 columns, of which the regularizer will leave most unused",
    applies: ({ matrix, outputs }) => matrix.cols > MANY_COLUMNS * outputs,
  },
  {
    // 39× on the hinge, 150 × 4,000.
    algorithm: rowSpace,
    why: "dense data with over twice as many columns as rows",
    // With more rows, Newton's conjugate gradients cost less than the inner products do.
    applies: (problem) =>
      problem.matrix instanceof DenseMatrix &&
      problem.matrix.cols > 2 * problem.matrix.rows + 32 &&
      problem.matrix.rows <= (isDescendable(problem) ? 500 : 4000),
  },
  {
    // 2.1× on logistic, 20,000 × 40.
    algorithm: newton,
    why: "a smooth risk under the Euclidean norm",
    applies: isSmoothMean,
  },
  {
    // 1.4× on meanSemiDev, text of 1,500 × 5,000.
    algorithm: newton,
    why: "a risk that is not separable, under the Euclidean norm, on data that is costly to factor",
    applies(problem) {
      const { rows, cols } = problem.matrix;
      // On few columns, the row working set and the interior point method take a linear program in half the time.
      const isTallProgram = isPolyhedral(problem) && problem.outputs === 1 && cols <= 150 && rows > cols;
      return !isDescendable(problem) && isCostlyToFactor(problem) && !isTallProgram;
    },
  },
  {
    // 5× on meanSemiDev, 10,000 × 30.
    algorithm: newton,
    why: "a risk that is not separable and whose rows cannot be aggregated, under the Euclidean norm, on tall data",
    applies(problem) {
      const isProgram =
        isPolyhedral(problem) && (!!problem.link || !!problem.risk.implicit || rowWorkingSet.accepts(problem));
      return !isDescendable(problem) && !isProgram && problem.matrix.rows >= 5000;
    },
  },
  {
    // 1.3× on the multinomial lasso, 2,000 × 16 in 8 classes.
    algorithm: orthantNewton,
    why: "an l1 penalty or signs, on data that is costly to factor or with many classes",
    applies: (problem) =>
      isDescendable(problem)
        ? !problem.regularizer.elasticNet && isSmoothMean(problem) && isCostlyToFactor(problem)
        : isSmoothMean(problem) || (isCostlyToFactor(problem) && suitsRounding(problem)),
  },
  {
    // 1.3× on the hinge, 20,000 × 120 of 0 and 1.
    algorithm: newton,
    why: "a piecewise-linear loss under the Euclidean norm, on many columns",
    // Smoothing takes some thirty steps, so on taller data the row working set goes first.
    applies(problem) {
      const { rows, cols } = problem.matrix;
      if (!isDescendable(problem)) return false;
      return problem.matrix instanceof DenseMatrix
        ? cols > 100 && rows > 100 && rows <= 50 * cols
        : cols > 30 && rows <= 1000 * cols;
    },
  },
  {
    // 3× on cvar, 5,000 × 30.
    algorithm: newton,
    why: "a piecewise-linear loss under the Euclidean norm, from afar on a few thousand rows",
    applies(problem, start) {
      const { rows, cols } = problem.matrix;
      return !start && isDescendable(problem) && cols >= 12 && rows >= 1000 && rows <= 250 * cols;
    },
  },
  {
    // 4.3× on cvar under the cvar norm, 50,000 × 20.
    algorithm: rowWorkingSet,
    why: "a piecewise-linear risk on tall data",
    applies: ({ matrix: { rows, cols } }, start) => rows > (start ? 2.2 : 6) * leastWorkingSet(cols),
  },
  {
    // 2.2× on a group lasso path, 5,000 × 100, and over 20× where the columns share a strong factor.
    algorithm: andersonGradient,
    why: "a smooth risk under a group lasso or sorted l1 penalty",
    applies: ({ regularizer }) => regularizer.terms.some(({ norm, slope }) => slope && norm.shrink),
  },
  {
    // 30× on logistic in a ball of the group lasso, 1,000 × 60.
    algorithm: firstOrder,
    why: "a smooth risk under a norm whose proximal map is far cheaper than its cone program",
    applies: (problem) =>
      !isPolyhedral(problem) && problem.regularizer.terms.some(({ norm }) => norm.shrink ?? norm.grouped),
  },
  {
    // 14× on logistic under l1, 20,000 × 40.
    algorithm: proximalNewton,
    why: "a smooth risk on tall data, or from a start on few columns",
    applies(problem, start) {
      const { rows, cols } = problem.matrix;
      if (problem.regularizer.elasticNet && cols <= Math.min(start ? Math.max(1.5 * rows, 100) : rows / 3, 2000))
        return true;
      // Its few inner solves must cost less than the general method's steps, which also have work to do for each row.
      return rows >= 1000 && 4 * cols ** 3 < factoringWork(problem) + 1000 * rows;
    },
  },
  {
    // Over 3× on meanGini in an l1 ball, 200 × 5,000.
    algorithm: firstOrder,
    why: "a risk that would take cutting planes, on over 60 columns, or 40 if the rows are few",
    applies: ({ risk, p, matrix }) => matrix.cols > Math.min(60, Math.max(40, matrix.rows / 4)) && needsCuts(risk, p),
  },
  {
    // 31× on logistic under the cvar norm, text of 1,500 × 5,000.
    algorithm: firstOrder,
    why: "a problem too large both ways to factor",
    applies: (problem) => {
      const { rows, cols } = problem.matrix;
      if (!isDescendable(problem))
        return (
          (Math.min(rows, cols) > 500 && suitsRounding(problem)) || (isSmoothMean(problem) && isCostlyToFactor(problem))
        );
      return Math.min(rows, cols) > 500 || (!isPolyhedral(problem) && rows > 100 && cols > 2000);
    },
  },
  {
    algorithm: interiorPoint,
    why: "no other algorithm applies, or none has finished",
    // Pairs that are not listed need cutting planes, and so a subgradient.
    applies: (problem) => !hasPairs(problem) || problem.risk.subgradient !== undefined || !isUnconstrained(problem),
  },
];

/** A kernel with at most this many features is solved on them, since SMO is slow on a matrix of low rank. */
export const FEW_FEATURES = 128;

/** About the multiplications of a solve on so many features. SMO may spend as many before those are tried. */
export const workOnFeatures = (rows: number, features: number) => 1e8 + 30 * rows * features ** 2;

/** The rounds that several kernels' weights get before their features take over. Most settle in 5 to 20, and features cost rows³. */
export const kernelRounds = (rows: number) => Math.max(20, rows / 15);
