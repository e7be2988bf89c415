// A spec, compiled without the rows that it will run on.
import { type CompiledSpec, compileSpec, uncomposed } from "../../catalogue/objective.js";
import type { Spec } from "../../catalogue/spec.js";
import { sampleOfLabels } from "../../catalogue/without-rows.js";

/**
 * `y` has a label for each class. Without it the labels are 0 and 1, which show how an amount enters the loss.
 * A link is absorbed into the risk only where that needs neither the rows' labels nor a second copy of the rows.
 */
export function compileForEngine(spec: Spec, cols: number, y?: Float64Array): CompiledSpec {
  const compiled = compileSpec(spec, sampleOfLabels(y), cols);
  return compiled.mirrored || compiled.objective.risk.separable?.targets ? uncomposed(compiled) : compiled;
}
