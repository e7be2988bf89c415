import { dot, plusScaled } from "../../linalg/arrays.js";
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
    const centres = new Float64Array(p.length);
    // Each pool's end in the order, its mass, and its level times that mass.
    const [ends, masses, totals] = [new Int32Array(p.length), new Float64Array(p.length), new Float64Array(p.length)];
    let [order, last]: [Int32Array, Float64Array] = [ends, centres];
    let [stiffness, pools, proximal] = [width, 0, 0];
    const rowsOf = (pool: number) => order.subarray(pool > 0 ? ends[pool - 1] : 0, ends[pool]);
    const gap = () => exact(last, p) - dot(gradient.values, last);
    return {
      gradient,
      curvature,
      evaluate(losses) {
        last = losses.read();
        const moved = plusScaled(last, stiffness, centres);
        order = increasingOrder(moved).reverse();
        pools = 0;
        for (let k = 0, above = 0; k < order.length; above += p[order[k++]]) {
          const i = order[k];
          [ends[pools], masses[pools]] = [k + 1, p[i]];
          totals[pools++] = p[i] * moved[i] - stiffness * (distortion(above + p[i]) - distortion(above));
          for (; pools > 1 && totals[pools - 1] * masses[pools - 2] >= totals[pools - 2] * masses[pools - 1]; pools--) {
            ends[pools - 2] = ends[pools - 1];
            masses[pools - 2] += masses[pools - 1];
            totals[pools - 2] += totals[pools - 1];
          }
        }
        const [slopes, curvatures] = [gradient.values, curvature.values];
        proximal = 0;
        for (let pool = 0, k = 0, above = 0; pool < pools; above += masses[pool++]) {
          // Measured from the pool's own means, so that its weights add up exactly however small the stiffness.
          let mean = 0;
          for (let j = k; j < ends[pool]; j++) mean += p[order[j]] * (moved[order[j]] - moved[order[k]]);
          const [first, density] = [
            moved[order[k]],
            (distortion(above + masses[pool]) - distortion(above)) / masses[pool],
          ];
          for (; k < ends[pool]; k++) {
            const i = order[k];
            const own = density + (moved[i] - first - mean / masses[pool]) / stiffness;
            slopes[i] = p[i] * own;
            curvatures[i] = (p[i] * (1 - p[i] / masses[pool])) / stiffness;
            proximal += (stiffness * p[i] * (own - centres[i]) ** 2) / 2;
          }
        }
        return dot(slopes, last) - proximal;
      },
      hessianProduct(v, out) {
        const [given, product] = [v.values, out.fill(0).values];
        for (let pool = 0; pool < pools; pool++) {
          if (ends[pool] - (pool > 0 ? ends[pool - 1] : 0) === 1) continue;
          const rows = rowsOf(pool);
          const mean = rows.reduce((total, i) => total + p[i] * given[i], 0) / masses[pool];
          for (const i of rows) product[i] = (p[i] * (given[i] - mean)) / stiffness;
        }
      },
      conjugate: () => 0,
      error: () => ({ proximal, gap: gap() }),
      recentre(factor, enough) {
        for (let i = 0; i < p.length; i++) centres[i] = gradient.get(i) / p[i];
        if (gap() > enough) stiffness /= factor;
      },
    };
  };
