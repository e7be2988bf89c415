import type { ConicForm } from "../../../certificate/conic-form.js";
import type { Settings } from "../../../conic/embedding.js";
import { extendedWork } from "../../../conic/extended-system.js";
import { sidesFor } from "../../../conic/newton.js";
import { dot } from "../../../linalg/arrays.js";
import { normsOf, type Problem } from "../../../problem/problem.js";

/** Beyond this work, a step in extended precision takes seconds. */
const MOST_EXTENDED_WORK = 1e8;

/**
 * Ways to run the interior point method, to be tried in turn. On random problems the first succeeds 99 times in 100,
 * and extended precision settles nearly all that reach it. Which of the others escapes the rounding depends on how the
 * columns' scales, the rows' weights and the solution combine.
 */
export function* settingsFor(problem: Problem, form: ConicForm): Generator<Settings> {
  const withCuts = form.oracles.length > 0;
  const { matrix, columnNorms, p, offset, outputs } = problem;
  const regularized = normsOf(problem).some((norm) => !norm.opaque);
  // The row side pays a solve for each cut.
  const [side, ...otherSides] = withCuts && matrix.cols <= 1000 ? ["columns" as const] : sidesFor(matrix, regularized);
  // The size of a loss when the weights are about 1.
  const length = Math.max(1, Math.sqrt(dot(columnNorms, columnNorms)));
  const moderate = Math.max(
    1,
    // Without a term, the weights take whatever size suits the columns.
    problem.regularizer.terms.length > 0 || problem.constraints.length > 0 ? length / 100 : 1,
    offset && problem.intercept ? Math.sqrt(dot(offset, offset) / offset.length) : 0,
  );
  // Without a regularizer, dependent columns make the matrix singular.
  const ridge = regularized ? undefined : 1e-13;
  // The largest of many losses, which limits the first steps, is several times the typical one.
  yield { side, lossUnit: matrix.rows > 1000 ? 4 * moderate : moderate, ridge };
  if (problem.workspace.isInterrupted?.()) return;
  const patience = 12;
  yield { side, lossUnit: moderate, ridge, patience };
  for (const each of [...otherSides, side]) yield { side: each, lossUnit: 10 * length, patience };
  if (problem.workspace.scoped(() => extendedWork(form.operator())) <= MOST_EXTENDED_WORK) {
    yield { side: "extended", lossUnit: moderate };
    yield { side: "extended", lossUnit: 1, weightUnit: 1 / length };
  }
  const emphasis = p.map((mass) => mass * p.length);
  for (const each of [...otherSides, side]) {
    if (length > 10) yield { side: each, lossUnit: 1, weightUnit: 1 / length, patience };
    yield { side: each, lossUnit: 1, emphasis: emphasis.map(Math.sqrt), ridge, patience };
    yield { side: each, lossUnit: Math.sqrt(length), emphasis, ridge: 1e-11, patience };
  }
  if (!regularized) yield { side, lossUnit: 1, ridge: 1e-7 };
  if (side === "columns" && matrix.rows <= 1000 && outputs === 1)
    for (const lossUnit of [moderate, 1]) yield { side: "rows", lossUnit };
}
