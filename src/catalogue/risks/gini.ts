import { increasingOrder } from "../../linalg/order.js";
import { defineRisk } from "../entry.js";
import { DEVIATION } from "../families.js";
import { smoothDistortion } from "../smooth/distortion.js";
import { medianDev } from "./median-dev.js";

/** With the losses sorted, each counts p_i·(mass below − mass above) times. */
function byRank(losses: Float64Array, p: Float64Array) {
  const order = increasingOrder(losses);
  const subgradient = new Float64Array(losses.length);
  const median = losses[order[order.length >> 1]];
  let [below, value] = [0, 0];
  for (let k = 0; k < order.length; k++) {
    const i = order[k];
    subgradient[i] = p[i] * (2 * below + p[i] - 1);
    value += subgradient[i] * (losses[i] - median);
    below += p[i];
  }
  return { value, subgradient };
}

const distortion = (mass: number) => mass * (1 - mass);

/** ½·Σ_i Σ_j p_i·p_j·|L_i − L_j|, half the mean difference of two losses. */
export const gini = defineRisk({
  type: "gini",
  fields: {},
  build: () => ({}),
  make: (_, context) => ({
    traits: { ...DEVIATION, homogeneous: true, polyhedral: true },
    value: (losses, p) => byRank(losses, p).value,
    distortion,
    smoothed: smoothDistortion(distortion, (losses, p) => byRank(losses, p).value),
    subgradient: (losses, p) => byRank(losses, p).subgradient,
    epigraph(form, losses, p) {
      const bound = form.byCuts({ name: "gini", floor: 0, sublinear: true, evaluate: (z) => byRank(z, p) }, losses);
      // With so few rows all losses can tie, and that corner would take a cut for each row. E|L − L′| ≥ E|L − median|.
      if (p.length <= 2 * context.dimension)
        form.require(
          bound,
          context
            .risk(medianDev(), "")
            .epigraph(form, losses, p)
            .times(1 / 2),
        );
      return bound;
    },
  }),
});
