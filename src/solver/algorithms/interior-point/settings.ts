import type { Settings } from "../../../conic/embedding.js";
import { sidesFor } from "../../../conic/newton.js";
import { dot } from "../../../linalg/arrays.js";
import { normsOf, type Problem } from "../../../problem/problem.js";

/**
 * Ways to run the interior point method, to be tried in turn. The first nearly always succeeds. Which of the others
 * escapes the rounding that stopped it depends on how the columns' scales, the rows' weights and the solution combine.
 */
export function* settingsFor(problem: Problem, withCuts: boolean): Generator<Settings> {
  const { matrix, columnNorms, p, offset, outputs } = problem;
  const regularized = normsOf(problem).some((norm) => !norm.opaque);
  // The row side pays a solve for each cut.
  const [side, ...otherSides] = withCuts && matrix.cols <= 1000 ? ["columns" as const] : sidesFor(matrix, regularized);
  // The size of a loss when the weights are about 1.
  const length = Math.max(1, Math.sqrt(dot(columnNorms, columnNorms)));
  const moderate = Math.max(
    1,
    length / 100,
    offset && problem.intercept ? Math.sqrt(dot(offset, offset) / offset.length) : 0,
  );
  // Without a regularizer, dependent columns make the matrix singular.
  const ridge = regularized ? undefined : 1e-13;
  // The largest of many losses, which limits the first steps, is several times the typical one.
  yield { side, lossUnit: matrix.rows > 1000 ? 4 * moderate : moderate, ridge };
  if (problem.workspace.isInterrupted?.()) return;
  const work = (matrix.rows + matrix.cols) * matrix.cols ** 2;
  const extended: Settings[] = [
    { side: "extended", lossUnit: moderate },
    { side: "extended", lossUnit: 1, weightUnit: 1 / length },
  ];
  if (work < 2e6) yield* extended;
  const patience = 12;
  yield { side, lossUnit: moderate, ridge, patience };
  const emphasis = p.map((mass) => mass * p.length);
  for (const each of [...otherSides, side]) {
    yield { side: each, lossUnit: 10 * length, patience };
    if (length > 10) yield { side: each, lossUnit: 1, weightUnit: 1 / length, patience };
    yield { side: each, lossUnit: 1, emphasis: emphasis.map(Math.sqrt), ridge, patience };
    yield { side: each, lossUnit: Math.sqrt(length), emphasis, ridge: 1e-11, patience };
  }
  if (!regularized) yield { side, lossUnit: 1, ridge: 1e-7 };
  if (side === "columns" && matrix.rows <= 1000 && outputs === 1)
    for (const lossUnit of [moderate, 1]) yield { side: "rows", lossUnit };
  if (work >= 2e6 && work < 2e8) yield* extended;
}
