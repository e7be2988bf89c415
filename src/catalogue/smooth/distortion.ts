import { dot } from "../../linalg/arrays.js";
import { increasingOrder } from "../../linalg/order.js";
import { Vector } from "../../linalg/vector.js";
import type { SmoothRiskMaker } from "./types.js";

/**
 * The Moreau envelope of a risk that weighs the losses by their rank. Its proximal point is an isotonic regression, found
 * by pooling adjacent violators (Bogdan, van den Berg, Sabatti, Su and Candès, 2015).
 */
export const smoothDistortion =
  (distortion: (mass: number) => number, exact: (losses: Float64Array, p: Float64Array) => number): SmoothRiskMaker =>
  ({ workspace, p, width }) => {
    const [gradient, curvature] = Vector.several(workspace, 2, p.length);
    const [centres, last, moved, levels] = [0, 1, 2, 3].map(() => new Float64Array(p.length));
    // Each pool's end in the order, its mass, and its level times that mass.
    const [ends, masses, totals] = [new Int32Array(p.length), new Float64Array(p.length), new Float64Array(p.length)];
    let order: Int32Array = ends;
    let [stiffness, pools, proximal] = [width, 0, 0];
    let knownGap: number | undefined;
    const gap = () => (knownGap ??= exact(last, p) - dot(gradient.values, last));

    /** Pools the rows, from the largest down, and returns the number of pools. */
    function pool(amount: number): number {
      let count = 0;
      for (let k = 0, above = 0, distorted = distortion(0); k < order.length; k++) {
        let mass = p[order[k]];
        levels[k] = moved[order[k]];
        above += mass;
        const next = distortion(above);
        let total = mass * levels[k] - amount * (next - distorted);
        for (distorted = next; count > 0 && total * masses[count - 1] >= totals[count - 1] * mass; count--) {
          mass += masses[count - 1];
          total += totals[count - 1];
        }
        ends[count] = k + 1;
        masses[count] = mass;
        totals[count++] = total;
      }
      return count;
    }

    /** Writes the derivatives, and returns the proximal term. */
    function differentiate(slopes: Float64Array, curvatures: Float64Array, rate: number): number {
      let squares = 0;
      for (let at = 0, k = 0, above = 0; at < pools; above += masses[at++]) {
        // Measured from the pool's own means, so that its weights add up exactly however small the stiffness.
        const first = levels[k];
        const inverse = 1 / masses[at];
        const density = (distortion(above + masses[at]) - distortion(above)) * inverse;
        let mean = 0;
        for (let j = k + 1; j < ends[at]; j++) mean += p[order[j]] * inverse * (levels[j] - first);
        for (; k < ends[at]; k++) {
          const i = order[k];
          const own = density + (levels[k] - first - mean) * rate;
          slopes[i] = p[i] * own;
          curvatures[i] = p[i] * (masses[at] - p[i]) * inverse * rate;
          squares += p[i] * (own - centres[i]) * (own - centres[i]);
        }
      }
      return squares / (2 * rate);
    }

    return {
      gradient,
      curvature,
      evaluate(losses) {
        last.set(losses.values);
        for (let i = 0, amount = stiffness; i < p.length; i++) moved[i] = last[i] + amount * centres[i];
        order = increasingOrder(moved).reverse();
        pools = pool(stiffness);
        proximal = differentiate(gradient.values, curvature.values, 1 / stiffness);
        knownGap = undefined;
        return gradient.dot(losses) - proximal;
      },
      hessianProduct(v, out) {
        const [given, product, rate] = [v.values, out.fill(0).values, 1 / stiffness];
        for (let at = 0, from = 0; at < pools; from = ends[at++]) {
          if (ends[at] - from === 1) continue;
          let mean = 0;
          for (let k = from; k < ends[at]; k++) mean += p[order[k]] * given[order[k]];
          mean /= masses[at];
          for (let k = from; k < ends[at]; k++) product[order[k]] = p[order[k]] * (given[order[k]] - mean) * rate;
        }
      },
      conjugate: () => 0,
      error: () => ({ proximal, gap: gap() }),
      recentre(factor, enough) {
        const slopes = gradient.values;
        for (let i = 0; i < p.length; i++) centres[i] = slopes[i] / p[i];
        if (gap() > enough) stiffness /= factor;
      },
    };
  };
