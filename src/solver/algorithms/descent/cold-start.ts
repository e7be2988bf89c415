import { gather, scaled, sum } from "../../../linalg/arrays.js";
import type { Steps } from "../../../linalg/steps.js";
import type { Point, Problem } from "../../../problem/problem.js";
import { isPolyhedral, sampled } from "../../../problem/problem.js";
import { Position } from "./position.js";
import type { StepperClass } from "./stepper.js";

const THINNING = 10;
const LEAST_ROWS_PER_COLUMN = 50;

/** The rough solution on a tenth of the rows if there are enough of them, and otherwise w = 0 with the given b. */
export function* coldStart(problem: Problem, b: Float64Array, Stepper: StepperClass): Steps<Point> {
  const { workspace, matrix, outputs, risk, p } = problem;
  const count = Math.floor(p.length / THINNING);
  const hasSample = !isPolyhedral(problem) && (risk.traits.distributional || risk.separable);
  const origin = { w: new Float64Array(matrix.cols), b };
  if (!hasSample || count < LEAST_ROWS_PER_COLUMN * Math.max(matrix.cols / outputs, 20)) return origin;
  return yield* workspace.scopedSteps(fromSample(problem, count, b, Stepper));
}

function* fromSample(problem: Problem, count: number, b: Float64Array, Stepper: StepperClass): Steps<Point> {
  // One row from each run of ten, at places that follow no period.
  const kept = Int32Array.from(
    { length: count },
    (_, k) => THINNING * k + Math.floor(THINNING * ((k * Math.SQRT2) % 1)),
  );
  const masses = gather(problem.p, kept);
  const sample = sampled(problem, kept, scaled(masses, 1 / sum(masses)));
  const start = yield* coldStart(sample, b, Stepper);
  const position = new Position(sample, start);
  position.refresh();
  const stepper = new Stepper(position);
  // The sample's optimum is off by about columns/rows, so there is no use in getting closer to it.
  let settled = false;
  for (let round = 0; round < 10 && !settled; round++)
    settled = (yield* stepper.step(0)).decrease < ((3 * problem.matrix.cols) / count) * Math.abs(position.value);

  // A sample that does not settle may be separable, or lack a class.
  return settled ? position.point : start;
}
