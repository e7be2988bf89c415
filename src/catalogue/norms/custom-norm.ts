import * as v from "valibot";
import { dot, largestMagnitude, plusScaled, scaled } from "../../linalg/arrays.js";
import { type Context, callable, defineNorm } from "../entry.js";
import type { Norm } from "../types.js";
import { checkedSubgradient, checkedValue } from "../user-oracle.js";
import { mapByShrinking } from "./proximal-maps.js";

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
  /** The w that minimises amount·‖w‖ + ‖w − x‖₂²/2. With it, most risks are solved far faster and with exact zeros. */
  proximalMap?(x: Float64Array, amount: number): ArrayLike<number>;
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

/** A norm with a proximal map, which also gives its dual. */
function shrinkingNorm(
  name: string,
  primal: NormFunctions,
  map: Required<CustomNorm>["proximalMap"],
  context: Context,
) {
  const { value } = opaqueNorm(name, primal, undefined, context);
  const refuse = () =>
    context.refuse("proximalMap", "does not fit the norm's value; it must minimise amount·‖w‖ + ‖w − x‖₂²/2");

  function shrink(x: Float64Array, amount: number): Float64Array {
    if (amount === 0 || largestMagnitude(x) === 0) return x.slice();
    const w = checkedSubgradient(map(x.slice(), amount), x.length, context, "proximalMap");
    // (x − w)/amount must be a subgradient at w, so its plane touches the norm there and lies below it at x.
    const [taken, rounding] = [plusScaled(x, -1, w), 1e-9 * dot(x, x)];
    if (Math.abs(dot(taken, w) - amount * value(w)) > rounding || dot(taken, x) > amount * value(x) + rounding)
      refuse();
    return w;
  }

  /** ‖u‖° is the least amount that shrinks u to 0. Newton's method on ‖shrink(u)‖₂ reaches it from below. */
  function dualAt(u: Float64Array): { length: number; subgradient: Float64Array } {
    let [w, length, subgradient] = [u, 0, u];
    for (let round = 0; largestMagnitude(w) > 1e-14 * largestMagnitude(u); round++) {
      if (round === 200) refuse();
      subgradient = scaled(w, 1 / value(w));
      length = Math.max(length, dot(u, subgradient)) * (1 + 1e-14);
      w = shrink(u, length);
    }
    return { length, subgradient };
  }

  const dual = {
    value: (u: Float64Array) => dualAt(u).length,
    subgradient: (u: Float64Array) => dualAt(u).subgradient,
  };
  return { ...opaqueNorm(name, primal, dual, context), shrink, proximalMap: mapByShrinking };
}

/** A user's own norm, given by its value and a subgradient. Without a proximal map, it is enforced by cutting planes. */
export const customNorm = defineNorm({
  type: "custom",
  fields: {
    name: v.optional(v.string("text")),
    ...functions,
    dual: v.optional(v.strictObject(functions)),
    proximalMap: v.optional(callable<Required<CustomNorm>["proximalMap"]>()),
  },
  build: (norm: CustomNorm) => norm,
  make: ({ name = "the custom norm", dual, proximalMap, ...primal }, context) =>
    proximalMap ? shrinkingNorm(name, primal, proximalMap, context) : opaqueNorm(name, primal, dual, context),
});
