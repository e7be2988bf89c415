import { dot, range, scaled, sum } from "../../linalg/arrays.js";
import { increasingOrder } from "../../linalg/order.js";
import { defineNorm, listOf, nonnegative } from "../entry.js";
import { Affine } from "../form/affine.js";
import type { Form } from "../form/form.js";
import type { Norm } from "../types.js";
import { dualProximity } from "./power.js";
import { mapByShrinking } from "./proximal-maps.js";

/** Σ weights_k·a_k, with a the magnitudes in falling order: the norm of SLOPE (Bogdan and others, 2015). */
export const sortedL1 = defineNorm({
  type: "sortedL1",
  fields: { weights: listOf(nonnegative) },
  build: (weights: ArrayLike<number>) => ({ weights }),
  make({ weights }, context) {
    const rising = weights.findIndex((weight, k) => weight > weights[k - 1]);
    if (rising > 0)
      context.refuse(`weights[${rising}]`, "is above the one before it; list the weights in falling order");
    if (weights[0] === 0) context.refuse("weights", "are all 0; give the first one a number above 0");
    return sortedNorm(new Float64Array(context.dimension).map((_, k) => weights[k] ?? 0));
  },
});

const fallingMagnitudes = (x: Float64Array) => x.map(Math.abs).sort().reverse();

function partialSums(values: Float64Array): Float64Array {
  const sums = values.slice();
  for (let k = 1; k < sums.length; k++) sums[k] += sums[k - 1];
  return sums;
}

/** A bound on the sum of the `count` largest magnitudes. Each has a block of its own, so that they do not fill in. */
function sumOfLargest(form: Form, x: Affine, count: number): Affine {
  const size = x.block?.size ?? 1;
  if (count >= size) return form.abs(x).sum();
  const [own, cut] = [x.part(range(0, size)), form.nonnegative()];
  return form.max(own.minus(cut), own.times(-1).minus(cut), 0).sum().plus(cut, count);
}

/** There is a weight for each entry. */
function sortedNorm(weights: Float64Array): Norm {
  const sums = partialSums(weights);
  const last = weights.length - 1;
  const norm: Norm = {
    polyhedral: true,
    threshold: weights[last] > 0 ? (inUse) => weights[Math.min(inUse, last)] : undefined,
    shrink: (x, amount) => shrinkSorted(x, scaled(weights, amount)),
    proximalMap: mapByShrinking,
    proximity: () => [
      sums.reduce((least, total, k) => Math.min(least, total / Math.sqrt(k + 1)), Infinity),
      Math.sqrt(dot(weights, weights)),
    ],
    dual: () => dual,
    value: (x) => sum(fallingMagnitudes(x).map((magnitude, k) => weights[k] * magnitude)),
    epigraph(form, x) {
      const drops = weights.map((weight, k) => weight - (weights[k + 1] ?? 0));
      const places = range(0, weights.length).filter((k) => drops[k] > 0);
      const parts = Array.from(places, (k) => sumOfLargest(form, x, k + 1));
      return Affine.combination(
        parts,
        Array.from(places, (k) => drops[k]),
      );
    },
    restrict: (places) => sortedNorm(weights.subarray(0, places.length)),
  };
  const dual: Norm = {
    polyhedral: true,
    proximity: () => dualProximity(norm),
    dual: () => norm,
    value: (x) => partialSums(fallingMagnitudes(x)).reduce((best, total, k) => Math.max(best, total / sums[k]), 0),
    epigraph(form, x) {
      const places = range(0, weights.length).filter((k) => weights[k] > 0 || k === last);
      return form.upperBound(...Array.from(places, (k) => sumOfLargest(form, x, k + 1).times(1 / sums[k])));
    },
    restrict: (places) => sortedNorm(weights.subarray(0, places.length)).dual(),
  };
  return norm;
}

/** Takes the amounts from the sorted magnitudes, and restores their order by pooling adjacent violators. */
function shrinkSorted(x: Float64Array, amounts: Float64Array): Float64Array {
  const order = increasingOrder(x.map((value) => -Math.abs(value)));
  const [means, ends] = [new Float64Array(x.length), new Int32Array(x.length + 1)];
  let pools = 0;
  for (let k = 0; k < x.length; k++) {
    let [mean, size] = [Math.abs(x[order[k]]) - amounts[k], 1];
    for (; pools > 0 && means[pools - 1] <= mean; pools--) {
      const other = ends[pools] - ends[pools - 1];
      mean = (size * mean + other * means[pools - 1]) / (size + other);
      size += other;
    }
    means[pools] = mean;
    ends[++pools] = k + 1;
  }
  const result = new Float64Array(x.length);
  for (let pool = 0; pool < pools && means[pool] > 0; pool++)
    for (let k = ends[pool]; k < ends[pool + 1]; k++) result[order[k]] = Math.sign(x[order[k]]) * means[pool];
  return result;
}
