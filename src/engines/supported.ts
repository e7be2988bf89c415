import { compileGoal, type Goal } from "../catalogue/goal.js";
import type { Spec } from "../catalogue/spec.js";
import type { Sample } from "../catalogue/types.js";
import { describeValue, InputError } from "../errors.js";
import { checkOptions, type FitOptions } from "../tasks/options.js";
import { specOf } from "../tasks/problem.js";

const RISKS = ["hinge", "squaredHinge", "leastSquares", "logistic", "sumExp", "cvar", "logSumExp", "meanVariance"];

/** Labels and probabilities, without the rows behind them. The risks that run in an engine ask for no more. */
export const sampleOf = ({ y, p }: Pick<Sample, "y" | "p">): Sample => ({
  y,
  p,
  kept: new Int32Array(0),
  inputRows: 0,
  inputColumns: 0,
  column: () => new Float64Array(0),
});

export const goalOf = (spec: Spec, cols: number): Goal =>
  compileGoal(spec, sampleOf({ y: Float64Array.of(1, -1), p: Float64Array.of(0.5, 0.5) }), cols);

/** Refuses, without a scan, what cannot run in an engine. */
export function checkSupported(options: FitOptions): void {
  checkOptions(options);
  const spec = specOf(options, 1);
  const type = spec.risk?.type;
  const obstacle = spec.kernel
    ? "a kernel"
    : options.shift !== undefined
      ? "a shift"
      : !RISKS.includes(type) && `the risk ${describeValue(type)}`;
  if (obstacle)
    throw new InputError(
      `${obstacle} cannot run in an engine. These can, as linear models with any norm, weights and --worst-group: ${RISKS.join(", ")}`,
    );
  // Lists with an entry for each column can be checked only once the columns are known.
  goalOf({ risk: spec.risk, regularizer: spec.regularizer }, 1);
}
