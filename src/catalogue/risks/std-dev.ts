import { dot, scaled } from "../../linalg/arrays.js";
import { defineRisk } from "../entry.js";
import { DEVIATION, powerMean } from "../families.js";

/** √(E(L − E L)²) */
export const stdDev = defineRisk({
  type: "stdDev",
  fields: {},
  build: () => ({}),
  make: () => ({
    traits: { ...DEVIATION, homogeneous: true, polyhedral: false },
    value: (losses, p) => powerMean(scaled(losses, 1, -dot(losses, p)).map(Math.abs), p, 2),
    epigraph: (form, losses, p) => form.powerMean(2, form.abs(losses.minus(form.variable())), p),
  }),
});
