import * as v from "valibot";
import { callable, defineRisk, flag } from "../entry.js";
import { ONLY_CONVEX } from "../families.js";
import type { Oracle } from "../form/form.js";
import { checkedSubgradient, checkedValue } from "../user-oracle.js";

export interface CustomRisk {
  /** Shown in errors, and all that a saved model keeps of the risk. */
  name?: string;
  /** F(L). The losses and probabilities are those of the rows with a weight above 0, in order. */
  value(losses: Float64Array, p: Float64Array): number;
  /** A λ with F(L′) ≥ F(L) + λ·(L′ − L) for all L′. */
  subgradient(losses: Float64Array, p: Float64Array): ArrayLike<number>;
  /** A promise that F never falls when a loss rises. `noise` needs it. */
  monotone?: boolean;
}

/** A user's own convex risk, given by its value and a subgradient. It is minimised by cutting planes. */
export const customRisk = defineRisk({
  type: "custom",
  fields: {
    name: v.optional(v.string("text")),
    value: callable<CustomRisk["value"]>(),
    subgradient: callable<CustomRisk["subgradient"]>(),
    monotone: v.optional(flag, false),
  },
  build: (risk: CustomRisk) => risk,
  make({ name = "the custom risk", monotone, ...user }, context) {
    // The user's functions get copies, which they are free to sort or change.
    const value = (losses: Float64Array, p: Float64Array) =>
      checkedValue(user.value(losses.slice(), p.slice()), context);
    const subgradient = (losses: Float64Array, p: Float64Array) =>
      checkedSubgradient(user.subgradient(losses.slice(), p.slice()), losses.length, context);
    const oracle = (p: Float64Array): Oracle => ({
      name,
      floor: -Infinity,
      evaluate: (z) => ({ value: value(z, p), subgradient: subgradient(z, p) }),
    });
    return {
      traits: { ...ONLY_CONVEX, monotone },
      value,
      subgradient,
      epigraph: (form, losses, p) => form.byCuts(oracle(p), losses),
    };
  },
});
