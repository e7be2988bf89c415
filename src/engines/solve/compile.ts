// A spec, compiled without the rows that it will run on.
import { type CompiledSpec, compileSpec } from "../../catalogue/objective.js";
import type { Spec } from "../../catalogue/spec.js";
import type { Sample } from "../../catalogue/types.js";

/** The risks that run in an engine ask for no more than labels. */
const rowsWith = (y: Float64Array): Sample => ({
  y,
  p: y.map(() => 1 / y.length),
  kept: new Int32Array(0),
  inputRows: 0,
  inputColumns: 0,
  column: () => new Float64Array(0),
});

/**
 * `y` has a label for each class. Without it the labels are 0 and 1, which show how an amount enters the loss.
 * A link is
 * absorbed into the risk only where that needs neither the rows' labels nor a second copy of the rows.
 */
export function compileForEngine(spec: Spec, cols: number, y: Float64Array = Float64Array.of(0, 1)): CompiledSpec {
  const compiled = compileSpec(spec, rowsWith(y), cols);
  const { objective, loss, mirrored } = compiled;
  if (!mirrored && !objective.risk.separable?.targets) return compiled;
  const { risk } = compileSpec({ risk: spec.risk }, rowsWith(y), cols).objective;
  return { ...compiled, mirrored: false, objective: { ...objective, risk, link: loss.link } };
}
