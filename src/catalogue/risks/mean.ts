import { defineRisk } from "../entry.js";
import { expectation } from "../families.js";
import { linearLoss } from "../losses/quadratic.js";

/** E L */
export const mean = defineRisk({
  type: "mean",
  fields: {},
  spell: () => ({}),
  make: () => expectation(linearLoss()),
});
