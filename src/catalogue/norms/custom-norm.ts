import * as v from "valibot";
import { largestMagnitude } from "../../linalg/arrays.js";
import { type Context, callable, defineNorm } from "../entry.js";
import type { Norm } from "../types.js";
import { checkedSubgradient, checkedValue } from "../user-oracle.js";

interface NormFunctions {
  value(x: Float64Array): number;
  /** A g with ‖x′‖ ≥ g·x′ for all x′, and equality at x. */
  subgradient(x: Float64Array): ArrayLike<number>;
}

export interface CustomNorm extends NormFunctions {
  /** Shown in errors, and all that a saved model keeps of the norm. */
  name?: string;
  /** The dual norm, which `noise` and `distance` need. */
  dual?: NormFunctions;
}

const functions = { value: callable<NormFunctions["value"]>(), subgradient: callable<NormFunctions["subgradient"]>() };

function opaqueNorm(name: string, primal: NormFunctions, dual: NormFunctions | undefined, context: Context): Norm {
  const value = (x: Float64Array) => checkedValue(primal.value(x.slice()), context);
  const evaluate = (x: Float64Array) => {
    // Formulas such as x/‖x‖ fail at the origin, where 0 is a subgradient of every norm.
    if (largestMagnitude(x) === 0) return { value: 0, subgradient: new Float64Array(x.length) };
    return { value: value(x), subgradient: checkedSubgradient(primal.subgradient(x.slice()), x.length, context) };
  };
  return {
    polyhedral: false,
    opaque: true,
    proximity: () => context.refuse("", "is a custom norm, whose proximity constants are not known"),
    dual: () =>
      dual
        ? opaqueNorm(`the dual of ${name}`, dual, primal, context)
        : context.refuse("dual", "is missing; here the dual norm is needed, as { value, subgradient }"),
    value,
    epigraph: (form, x) => form.byCuts({ name, floor: 0, evaluate }, x),
  };
}

/** A user's own norm, given by its value and a subgradient. It is enforced by cutting planes. */
export const customNorm = defineNorm({
  type: "custom",
  fields: { name: v.optional(v.string("text")), ...functions, dual: v.optional(v.strictObject(functions)) },
  build: (norm: CustomNorm) => norm,
  make: ({ name = "the custom norm", dual, ...primal }, context) => opaqueNorm(name, primal, dual, context),
});
