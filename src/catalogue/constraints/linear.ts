import { largestMagnitude } from "../../linalg/arrays.js";
import { finite, listOf } from "../entry.js";
import { Affine } from "../form/affine.js";
import type { Bounds } from "../sets/constraints/ratio.js";
import { bounds } from "../sets/constraints/ratio.js";
import { defineConstraint } from "./constraint.js";

/** min ≤ coefficients·w ≤ max. Either bound may be left out. */
export const linearConstraint = defineConstraint({
  type: "linear",
  fields: { coefficients: listOf(finite), ...bounds },
  build: (coefficients: ArrayLike<number>, limits: Bounds) => ({ coefficients, ...limits }),
  make({ min = -Infinity, max = Infinity, ...fields }, context) {
    const coefficients = Float64Array.from(fields.coefficients);
    if (coefficients.length !== context.dimension)
      context.refuse(
        "coefficients",
        `has ${coefficients.length} entries; give ${context.dimension}, one for each weight`,
      );
    if (max - min === Infinity && min === -max) context.refuse("max", "is missing; give min, max or both");
    return () => ({
      violation(w) {
        let [total, size] = [0, 0];
        for (let j = 0; j < w.length; j++) {
          total += coefficients[j] * w[j];
          size += Math.abs(coefficients[j] * w[j]);
        }
        const bound = Math.max(min, Math.min(max, total));
        // A weight that is held at 0 has no size of its own, and is measured against the others.
        const scale = Math.abs(bound) + size + 1e-3 * largestMagnitude(coefficients) * largestMagnitude(w);
        return min > max ? Infinity : Math.abs(total - bound) / scale || 0;
      },
      epigraph(_, w) {
        const total = w?.sum(coefficients) ?? Affine.of(0);
        return {
          upper: max < Infinity ? total.times(-1).plus(max) : undefined,
          lower: min > -Infinity ? total.minus(min) : undefined,
        };
      },
    });
  },
});
