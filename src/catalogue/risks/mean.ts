import { defineRisk } from "../entry.js";
import { expectation } from "../families.js";
import { linearLoss } from "../scalar/quadratic.js";

/** E L */
export const mean = defineRisk({
  type: "mean",
  fields: {},
  build: () => ({}),
  make: () => expectation(linearLoss()),
});
