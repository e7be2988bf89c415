import { dot, powerMean, scaled } from "../../linalg/arrays.js";
import { defineRisk } from "../entry.js";
import { DEVIATION } from "../families.js";
import { smoothCentred } from "../smooth/combinators.js";
import { smoothPowerMean } from "../smooth/power-mean.js";

/** √(E(L − E L)²) */
export const stdDev = defineRisk({
  type: "stdDev",
  fields: {},
  build: () => ({}),
  make: () => ({
    traits: { ...DEVIATION, homogeneous: true, polyhedral: false },
    value: (losses, p) => powerMean(scaled(losses, 1, -dot(losses, p)).map(Math.abs), p, 2),
    smoothed: smoothCentred(smoothPowerMean(2, true)),
    epigraph: (form, losses, p) => form.powerMean(2, form.abs(losses.minus(form.variable())), p),
  }),
});
