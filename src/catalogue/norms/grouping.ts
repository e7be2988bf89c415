import { gather, positiveIndices } from "../../linalg/arrays.js";

/** A partition of a vector's entries into groups, each with a weight. No group is empty. */
export class Grouping {
  constructor(
    /** The group of each entry. */
    readonly groups: Int32Array,
    readonly weights: Float64Array,
  ) {}

  /** Renumbers the groups that have entries, and tells which those are. */
  static of(groups: Int32Array, weights: Float64Array): { grouping: Grouping; present: Int32Array } {
    const numbers = new Int32Array(weights.length);
    for (let j = 0; j < groups.length; j++) numbers[groups[j]] = 1;
    const present = positiveIndices(numbers);
    for (let g = 0; g < present.length; g++) numbers[present[g]] = g;
    if (present.length === weights.length) return { grouping: new Grouping(groups, weights), present };
    return { grouping: new Grouping(Int32Array.from(gather(numbers, groups)), gather(weights, present)), present };
  }

  /** The entries of each group. */
  members(): Int32Array[] {
    const lists = Array.from(this.weights, (): number[] => []);
    for (let j = 0; j < this.groups.length; j++) lists[this.groups[j]].push(j);
    return lists.map((list) => Int32Array.from(list));
  }

  /** ‖x_g‖₂ for each group, times its weight to the given power. */
  lengths(x: Float64Array, power: -1 | 0 | 1 = 0): Float64Array {
    const { groups, weights } = this;
    const lengths = new Float64Array(weights.length);
    // Dividing by the largest entry keeps the squares in range.
    let unit = 1e-300;
    for (let j = 0; j < groups.length; j++) unit = Math.max(unit, Math.abs(x[j]));
    const inverse = 1 / unit;
    for (let j = 0; j < groups.length; j++) lengths[groups[j]] += inverse * x[j] * (inverse * x[j]);
    for (let g = 0; g < lengths.length; g++)
      lengths[g] = unit * Math.sqrt(lengths[g]) * (power === 0 ? 1 : power === 1 ? weights[g] : 1 / weights[g]);
    return lengths;
  }

  /** Scales each group of x in place, from one length to another. */
  rescale(x: Float64Array, from: Float64Array, to: Float64Array): Float64Array {
    const { groups } = this;
    const factors = new Float64Array(from.length);
    for (let g = 0; g < from.length; g++) factors[g] = to[g] / from[g] || 0;
    for (let j = 0; j < groups.length; j++) x[j] = factors[groups[j]] === 0 ? 0 : x[j] * factors[groups[j]];
    return x;
  }
}
