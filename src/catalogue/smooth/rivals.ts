import { Vector } from "../../linalg/vector.js";
import type { SmoothLinkMaker } from "./types.js";

/**
 * The largest z_k − z_y over k ≠ y, rounded to the maximum of π·z − z_y − stiffness·‖π − centre‖²/2 over distributions π
 * on the rivals. That π is a projection onto the simplex (Michelot, 1986), so only the few rivals that nearly tie count.
 */
export const smoothLargestRival =
  (classes: Int32Array, outputs: number): SmoothLinkMaker =>
  ({ workspace, width }) => {
    const rows = classes.length;
    const [losses, gaps, proximals] = Vector.several(workspace, 3, rows);
    let [current, centre] = [sparseRows(rows), sparseRows(rows)];
    const moved = new Float64Array(outputs);
    let stiffness = width / 2;

    /** (π − e_y)·v, for row i. */
    function slopeAlong(i: number, v: Float64Array): number {
      const { starts, places, shares } = current;
      let total = -v[i * outputs + classes[i]];
      for (let at = starts[i]; at < starts[i + 1]; at++) total += shares[at] * v[places[at]];
      return total;
    }

    /** Projects row i, and writes its loss and its errors. */
    function project(i: number, z: Float64Array): void {
      const [from, own, rate] = [i * outputs, classes[i], 1 / stiffness];
      let rival = -Infinity;
      for (let k = 0; k < outputs; k++) if (k !== own && z[from + k] > rival) rival = z[from + k];
      for (let k = 0; k < outputs; k++) moved[k] = (z[from + k] - rival) * rate;
      moved[own] = -Infinity;
      let squares = 0;
      for (let at = centre.starts[i]; at < centre.starts[i + 1]; at++) {
        moved[centre.places[at] - from] += centre.shares[at];
        squares += centre.shares[at] ** 2;
      }

      const first = current.starts[i];
      if (first + outputs > current.places.length) grow(current, first + outputs);
      const { places, shares } = current;
      // The best rival has at least 0, so none below −1 gets a share.
      let [end, level] = [first, -1];
      for (let k = 0; k < outputs; k++) if (moved[k] > level) places[end++] = from + k;
      for (let last = -1; last !== end; ) {
        let total = -1;
        for (let at = first; at < end; at++) total += moved[places[at] - from];
        level = total / (end - first);
        last = end;
        end = first;
        for (let at = first; at < last; at++) if (moved[places[at] - from] > level) places[end++] = places[at];
      }
      current.starts[i + 1] = end;

      let gap = 0;
      for (let at = first; at < end; at++) {
        const [entry, behind] = [moved[places[at] - from], rival - z[places[at]]];
        shares[at] = entry - level;
        gap += shares[at] * behind;
        squares += shares[at] * (shares[at] - 2 * (entry + behind * rate));
      }
      const proximal = (stiffness * Math.max(0, squares)) / 2;
      gaps.set(i, gap);
      proximals.set(i, proximal);
      losses.set(i, rival - z[from + own] - gap - proximal);
    }

    return {
      outputs,
      losses,
      width,
      evaluate({ values }) {
        for (let i = 0; i < rows; i++) project(i, values);
      },
      forward({ values }, out) {
        for (let i = 0; i < rows; i++) out.set(i, slopeAlong(i, values));
      },
      backward(outer, gradient, curvature) {
        const { starts, places, shares } = current;
        const [weights, outerCurvatures] = [outer.gradient.values, outer.curvature.values];
        const [slopes, curvatures] = [gradient.fill(0).values, curvature.fill(0).values];
        for (let i = 0; i < rows; i++) {
          const tie = (weights[i] * (1 - 1 / (starts[i + 1] - starts[i]))) / stiffness;
          slopes[i * outputs + classes[i]] = -weights[i];
          curvatures[i * outputs + classes[i]] = outerCurvatures[i];
          for (let at = starts[i]; at < starts[i + 1]; at++) {
            slopes[places[at]] = weights[i] * shares[at];
            curvatures[places[at]] = tie + outerCurvatures[i] * shares[at] ** 2;
          }
        }
      },
      hessianProduct({ values: weights }, { values: changes }, { values: v }, out) {
        const { starts, places, shares } = current;
        const product = out.fill(0).values;
        for (let i = 0; i < rows; i++) {
          let mean = 0;
          for (let at = starts[i]; at < starts[i + 1]; at++) mean += v[places[at]];
          mean /= starts[i + 1] - starts[i];
          product[i * outputs + classes[i]] = -changes[i];
          for (let at = starts[i]; at < starts[i + 1]; at++)
            product[places[at]] = (weights[i] * (v[places[at]] - mean)) / stiffness + changes[i] * shares[at];
        }
      },
      conjugate: () => 0,
      error: (q) => ({ proximal: q.dot(proximals), gap: q.dot(gaps) }),
      recentre(q, factor, enough) {
        if (q.dot(gaps) > enough) stiffness /= factor;
        [centre, current] = [current, centre];
      },
    };
  };

/** Each row's distribution, as places in z with their shares. */
const sparseRows = (rows: number) => ({
  starts: new Int32Array(rows + 1),
  places: new Int32Array(rows),
  shares: new Float64Array(rows),
});

function grow(list: ReturnType<typeof sparseRows>, length: number): void {
  const [places, shares] = [new Int32Array(2 * length), new Float64Array(2 * length)];
  places.set(list.places);
  shares.set(list.shares);
  Object.assign(list, { places, shares });
}
