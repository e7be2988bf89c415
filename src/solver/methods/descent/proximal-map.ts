// Proximal maps of a term whose norm is Euclidean, a weighted sum of the sorted magnitudes, or the dual of such a sum.
import type { Norm, Term } from "../../../catalogue/types.js";
import { gather, scaled } from "../../../linalg/arrays.js";
import { increasingOrder } from "../../../linalg/order.js";

export const hasProximalMap = (norm: Norm) => Boolean(norm.power === 2 || norm.rankWeight || norm.dual().rankWeight);

/** The w that minimises step·term(w) + ‖w − x‖²/2. */
export function proximalMap(
  { kind, norm, size }: Term,
  length: number,
): (x: Float64Array, step: number) => Float64Array {
  if (norm.power === 2)
    return (x, step) => {
      const reach = (kind === "ball" ? size : step * size) / norm.value(x);
      return scaled(
        x,
        kind === "squared" ? 1 / (1 + step * size) : kind === "ball" ? Math.min(1, reach) : Math.max(0, 1 - reach),
      );
    };

  const direct = norm.rankWeight !== undefined;
  const weightOf = norm.rankWeight ?? (norm.dual().rankWeight as (rank: number) => number);
  const pools = new Pools(Float64Array.from({ length }, (_, k) => weightOf(length - 1 - k)));
  let amount = 0;
  return (x, step) => {
    const magnitudes = new Float64Array(length);
    for (let j = 0; j < length; j++) magnitudes[j] = Math.abs(x[j]);
    const order = increasingOrder(magnitudes);
    const sorted = gather(magnitudes, order);
    // For a dual norm, Moreau's identity turns a ball into a penalty and back, and inverts the weight of a square.
    const scale = kind === "ball" ? size : step * size;
    if (kind === "squared") amount = pools.shrinkUntil(sorted, 0, direct ? 1 / scale : scale, amount);
    else if ((kind === "ball") === direct) amount = pools.shrinkUntil(sorted, scale, 0, amount);
    else pools.shrink(sorted, scale);
    const shrunk = pools.result();
    const w = new Float64Array(length);
    for (let k = 0; k < length; k++)
      w[order[k]] = Math.sign(x[order[k]]) * (direct ? shrunk[k] : sorted[k] - shrunk[k]);
    return w;
  };
}

/** The proximal map of amount·Σ weights·x on increasing magnitudes x, by pooling neighbours that fall out of order. */
class Pools {
  private count = 0;
  private readonly sizes: Int32Array;
  private readonly sums: Float64Array;
  private readonly weightSums: Float64Array;

  constructor(private readonly weights: Float64Array) {
    this.sizes = new Int32Array(weights.length);
    [this.sums, this.weightSums] = [new Float64Array(weights.length), new Float64Array(weights.length)];
  }

  /** Returns the norm of the result, and how fast it falls with the amount. */
  shrink(sorted: Float64Array, amount: number): [norm: number, rate: number] {
    const { weights, sizes, sums, weightSums } = this;
    let count = 0;
    for (let k = 0; k < sorted.length; k++) {
      let size = 1;
      let sum = sorted[k] - amount * weights[k];
      let weight = weights[k];
      for (; count > 0 && sums[count - 1] * size > sum * sizes[count - 1]; count--) {
        size += sizes[count - 1];
        sum += sums[count - 1];
        weight += weightSums[count - 1];
      }
      sizes[count] = size;
      sums[count] = sum;
      weightSums[count++] = weight;
    }
    this.count = count;
    let norm = 0;
    let rate = 0;
    for (let k = count - 1; k >= 0 && sums[k] > 0 && weightSums[k] > 0; k--) {
      norm += (weightSums[k] * sums[k]) / sizes[k];
      rate += (weightSums[k] * weightSums[k]) / sizes[k];
    }
    return [norm, rate];
  }

  /** Finds the amount that leaves a norm of level + slope·amount. The norm is convex in it, so Newton's method ends. */
  shrinkUntil(sorted: Float64Array, level: number, slope: number, guess: number): number {
    let amount = guess;
    for (let round = 0; round < 100; round++) {
      const [norm, rate] = this.shrink(sorted, amount);
      const next = rate + slope > 0 ? Math.max(0, amount + (norm - level - slope * amount) / (rate + slope)) : 0;
      if (Math.abs(next - amount) <= 1e-14 * amount || (round > 0 && next < amount)) break;
      amount = next;
    }
    return amount;
  }

  result(): Float64Array {
    const { sizes, sums } = this;
    const result = new Float64Array(sizes.length);
    for (let pool = 0, k = 0; pool < this.count; pool++) {
      const value = Math.max(0, sums[pool] / sizes[pool]);
      for (const end = k + sizes[pool]; k < end; k++) result[k] = value;
    }
    return result;
  }
}
