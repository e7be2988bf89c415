// E v(z_i + z_j) over all pairs of a negative row i and a positive row j, in m log m, for a v whose slope is
// clamp((L + shift)/stiffness, 0, high). With both classes sorted, the partners of a row fall into three runs: those with
// no slope, a band on which the slope rises, and those with the full slope (Joachims, 2005; Chapelle and Keerthi, 2010).

import { increasingOrder } from "../../linalg/order.js";
import type { PairClass } from "../types.js";

export interface Ramp {
  readonly shift: number;
  /** 0 for a hinge. */
  readonly stiffness: number;
  readonly high: number;
}

/** Means over the pairs. */
export interface Totals {
  readonly value: number;
  readonly slope: number;
  /** Of v* at the slopes. */
  readonly conjugate: number;
  /** How far the slopes are from a subgradient of the hinge that has no stiffness, as a Fenchel gap. */
  readonly gap: number;
}

/** One class, in increasing order of its arguments. */
class Side {
  readonly values: Float64Array;
  rows: Int32Array;
  masses: Float64Array;
  /** For each row, where its band of partners begins and ends, and the mass of that band. */
  readonly from: Int32Array;
  readonly to: Int32Array;
  readonly bandMasses: Float64Array;
  /** The derivative of the mean by each row's argument. */
  readonly slopes: Float64Array;

  constructor({ rows, masses }: PairClass) {
    [this.rows, this.masses] = [rows, masses];
    [this.values, this.bandMasses, this.slopes] = [0, 1, 2].map(() => new Float64Array(rows.length));
    [this.from, this.to] = [0, 1].map(() => new Int32Array(rows.length));
  }

  /** A search for a shift keeps the order, and so needs no sort. */
  read(z: Float64Array, shift: number): void {
    const { values, rows, masses } = this;
    let isSorted = true;
    for (let k = 0; k < rows.length; k++) {
      values[k] = z[rows[k]] + shift;
      isSorted &&= k === 0 || values[k] >= values[k - 1];
    }
    if (isSorted) return;
    const [order, unsorted] = [increasingOrder(values), values.slice()];
    [this.rows, this.masses] = [new Int32Array(rows.length), new Float64Array(rows.length)];
    for (let k = 0; k < rows.length; k++) {
      this.rows[k] = rows[order[k]];
      this.masses[k] = masses[order[k]];
      values[k] = unsorted[order[k]];
    }
  }

  /** Finds each row's band and slope. The runs move down the partners as the row's own value rises. */
  sweep({ values: partners, masses: weights }: Side, { shift, stiffness, high }: Ramp): Totals {
    const { values, masses, slopes, bandMasses } = this;
    const width = stiffness === 0 ? 0 : stiffness * high;
    let [from, to] = [partners.length, partners.length];
    // The band's moments are taken about one of its members, and made anew once all of that time have left it.
    let [anchor, renewal, mass, first, second] = [0, to, 0, 0, 0];
    let [fullMass, fullSum, value, slope, squares, gap] = [0, 0, 0, 0, 0, 0];
    for (let k = 0; k < values.length; k++) {
      const own = values[k];
      const oldFrom = from;
      while (from > 0 && own + partners[from - 1] > 0) from--;
      for (; to > from && own + partners[to - 1] >= width; to--) {
        const [weight, away] = [weights[to - 1], partners[to - 1] - anchor];
        fullMass += weight;
        fullSum += weight * partners[to - 1];
        mass -= weight;
        first -= weight * away;
        second -= weight * away * away;
      }
      const isRenewed = to <= renewal;
      if (isRenewed) [anchor, renewal, mass, first, second] = [from < to ? partners[from] : 0, from, 0, 0, 0];
      for (let j = from, end = isRenewed ? to : oldFrom; j < end; j++) {
        const away = partners[j] - anchor;
        mass += weights[j];
        first += weights[j] * away;
        second += weights[j] * away * away;
      }

      let [ownSlope, ownValue, ownSquare] = [0, 0, 0];
      if (from < to) {
        const centre = own + anchor;
        ownSlope = (centre * mass + first) / stiffness;
        ownSquare = (centre * centre * mass + 2 * centre * first + second) / stiffness;
        ownValue = ownSquare / 2;
        if (high < Infinity) gap += masses[k] * (width * ownSlope - ownSquare);
      }
      if (fullMass > 0) {
        ownSlope += high * fullMass;
        ownSquare += width * high * fullMass;
        ownValue += high * ((own - width / 2) * fullMass + fullSum);
      }
      this.from[k] = from;
      this.to[k] = to;
      bandMasses[k] = from < to ? mass : 0;
      slopes[k] = masses[k] * ownSlope;
      value += masses[k] * ownValue;
      slope += slopes[k];
      squares += masses[k] * ownSquare;
    }
    return { value, slope, conjugate: squares / 2 - shift * slope, gap };
  }

  hessianProduct(other: Side, stiffness: number, v: Float64Array, out: Float64Array): void {
    const { rows, masses, from, to, bandMasses } = this;
    const sums = new Float64Array(other.rows.length + 1);
    for (let j = 0; j < other.rows.length; j++) sums[j + 1] = sums[j] + other.masses[j] * v[other.rows[j]];
    for (let k = 0; k < rows.length; k++)
      out[rows[k]] = (masses[k] * (bandMasses[k] * v[rows[k]] + (sums[to[k]] - sums[from[k]]))) / stiffness;
  }
}

export class PairSweep {
  private readonly negatives: Side;
  private readonly positives: Side;
  private ramp: Ramp = { shift: 0, stiffness: 0, high: 0 };

  constructor([negatives, positives]: readonly PairClass[]) {
    [this.negatives, this.positives] = [new Side(negatives), new Side(positives)];
  }

  evaluate(z: Float64Array, ramp: Ramp): Totals {
    this.ramp = ramp;
    // One class takes all of the shift, so that both sweeps round each pair alike.
    this.negatives.read(z, ramp.shift);
    this.positives.read(z, 0);
    return this.negatives.sweep(this.positives, ramp);
  }

  /** Writes the gradient at the last argument and, if there is stiffness, the diagonal of the Hessian. */
  differentiate(gradient: Float64Array, curvature?: Float64Array): Float64Array {
    this.positives.sweep(this.negatives, this.ramp);
    for (const { rows, masses, slopes, bandMasses } of [this.negatives, this.positives])
      for (let k = 0; k < rows.length; k++) {
        gradient[rows[k]] = slopes[k];
        if (curvature) curvature[rows[k]] = (masses[k] * bandMasses[k]) / this.ramp.stiffness;
      }
    return gradient;
  }

  /** Call `differentiate` first. */
  hessianProduct(v: Float64Array, out: Float64Array): void {
    this.negatives.hessianProduct(this.positives, this.ramp.stiffness, v, out);
    this.positives.hessianProduct(this.negatives, this.ramp.stiffness, v, out);
  }
}
