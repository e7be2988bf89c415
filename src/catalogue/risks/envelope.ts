import { defineRisk, nested } from "../entry.js";
import { expectation } from "../families.js";
import { linearLoss } from "../scalar/quadratic.js";
import type { SetSpec } from "../spec.js";
import { worstOver } from "./worst-case.js";

/** The supremum of π·L over the set: the coherent risk with that envelope. */
export const envelope = defineRisk({
  type: "envelope",
  fields: { set: nested },
  build: (set: SetSpec) => ({ set }),
  make: ({ set }, context) => worstOver(context.set(set, "set"), expectation(linearLoss()), context),
});
