import { compileSpec } from "../catalogue/objective.js";
import type { Spec } from "../catalogue/spec.js";
import type { Sample } from "../catalogue/types.js";
import { describeValue, InputError } from "../errors.js";
import { checkOptions, type FitOptions, hasCurves, taskNamedBy } from "../tasks/options.js";
import { specOf } from "../tasks/spec-of.js";

/** Labels and probabilities, without the rows behind them. The risks that run in an engine ask for no more. */
const ANY_ROWS: Sample = {
  y: Float64Array.of(1, -1),
  p: Float64Array.of(0.5, 0.5),
  kept: new Int32Array(0),
  inputRows: 0,
  inputColumns: 0,
  column: () => new Float64Array(0),
};

export const compileForEngine = (spec: Spec, cols: number) => compileSpec(spec, ANY_ROWS, cols);

/** Whether scans can add a risk up: it is separable, and either has one kink or is smooth with a known best shift. */
function isScannable({ risk }: Spec): boolean {
  // A risk that names rows or columns cannot be made without them.
  if (["set", "over", "terms", "risks"].some((field) => field in Object(risk))) return false;
  const { separable } = compileForEngine({ risk }, 1).objective.risk;
  if (!separable) return false;
  const { loss, oce } = separable;
  return loss.kinks ? loss.slopes[0] < loss.slopes[1] : !oce || loss.oceFrom !== undefined;
}

/** Refuses, without a scan, what cannot run in an engine. */
export function checkSupported(options: FitOptions): void {
  checkOptions(options);
  const spec = specOf(options, 1, options.multiclass === "joint" ? { multiclass: "joint" } : {});

  const obstacle =
    spec.kernel || taskNamedBy(options) === "anomaly"
      ? "a kernel"
      : hasCurves(options)
        ? "a curve"
        : options.shift !== undefined
          ? "a shift"
          : spec.constraints?.length
            ? "a constraint"
            : spec.loss && spec.loss.type !== "margin"
              ? `the loss ${describeValue(spec.loss.type)}`
              : !isScannable(spec) && `the risk ${describeValue(spec.risk?.type)}`;
  if (obstacle)
    throw new InputError(
      (option) =>
        `${obstacle} cannot run in an engine. Linear models can, with any norm, weights and ${option("worstGroup")}, under a mean of one ` +
        "function of the losses, such as hinge, squaredHinge, leastSquares, logistic or sumExp, or under cvar, logSumExp or meanVariance",
      { code: "unsupported" },
    );
  // Lists with an entry for each column can be checked only once the columns are known.
  compileForEngine({ risk: spec.risk, regularizer: spec.regularizer }, 1);
}
