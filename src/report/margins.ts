// The distribution of the margins, and how the risk weighs it.

import type { RiskSpec } from "../catalogue/spec.js";
import { InputError } from "../errors.js";
import { gather, sumOfMagnitudes } from "../linalg/arrays.js";
import { increasingOrder } from "../linalg/order.js";
import { massOf } from "../tasks/moments.js";
import { riskSubgradient, riskTraits } from "../theory/risks.js";

/** Each figure is a share of its total over all bins. */
export interface MarginBin {
  from: number;
  to: number;
  rows: number;
  /** The part of `rows` that lies in the tail. */
  tail: number;
  /** Of Σ|λ|, where λ is the risk's subgradient. */
  attention: number;
}

export interface Margins {
  readonly bins: readonly MarginBin[];
  /** The rows of heaviest weight that together carry `attention`. Left out if the risk cannot be rebuilt. */
  readonly tail?: { readonly rows: number; readonly attention: number };
}

const BINS = 36;
/** The risk sees runs of neighbouring rows as one, so that its cost does not grow with the rows. */
const RUNS = 1000;
/** The first and last bins take in this share of far-out rows, which would otherwise squeeze the rest. */
const OUTLYING = 0.002;
/** A smooth risk's weights have no sharp edge. Its tail is the rows that carry this share of it. */
const SMOOTH_TAIL = 0.8;
/** A density below this share of the mean is the rounding of an inner solve. */
const NO_WEIGHT = 1e-4;
/** Support rows lie on the risk's corner, and the solver leaves them within this share of the margins' range of it. */
const CORNER = 2e-4;

/** The model file leaves out a guard's groups, so the risk under the guard stands for the whole. */
const unguarded = (risk: RiskSpec): RiskSpec => (risk.type === "worstCase" ? unguarded(risk.of) : risk);

/** |λ|/p for each run, with a mean of 1. */
function densitiesOf(risk: RiskSpec, losses: readonly number[], masses: readonly number[]): Float64Array | undefined {
  try {
    const dual = riskSubgradient(unguarded(risk), losses, { weights: masses });
    const total = sumOfMagnitudes(dual);
    return total > 0 ? dual.map((value, k) => Math.abs(value) / total / masses[k]) : undefined;
  } catch (error) {
    // A risk of the user's own, or one that speaks of the training rows, cannot be made again from the model file.
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** The least density of a run in the tail. */
function tailEdge(risk: RiskSpec, densities: Float64Array, masses: readonly number[]): number {
  const { polyhedral } = riskTraits(unguarded(risk), { weights: masses });
  if (polyhedral && densities.some((density) => density < NO_WEIGHT)) return NO_WEIGHT;
  let carried = 0;
  for (const run of increasingOrder(densities).reverse()) {
    carried += densities[run] * masses[run];
    if (carried >= SMOOTH_TAIL) return densities[run] * (1 - NO_WEIGHT);
  }
  return 0;
}

/** Empty bins of one width that cover the range and have an edge at 0. */
function binsOver(low: number, high: number): MarginBin[] {
  const [from, to] = [Math.min(low, 0), Math.max(high, 0)];
  const width = (to - from) / BINS || 1;
  const first = Math.floor(from / width);
  return Array.from({ length: Math.max(1, Math.ceil(to / width) - first) }, (_, k) => ({
    from: (first + k) * width,
    to: (first + k + 1) * width,
    rows: 0,
    tail: 0,
    attention: 0,
  }));
}

/** The range of all but the far-out values. */
export function centralRange(values: Float64Array): [low: number, high: number] {
  const [sorted, outlying] = [values.toSorted(), Math.floor(OUTLYING * values.length)];
  return [sorted[outlying], sorted[sorted.length - 1 - outlying]];
}

/** The distribution of any values. Its tail is those that `inTail` picks. */
export function distributionOf(values: Float64Array, weights?: Float64Array, inTail?: (value: number) => boolean) {
  const bins = binsOver(...centralRange(values));
  const [{ from, to }, total] = [bins[0], massOf(weights, values.length)];
  for (const [row, value] of values.entries()) {
    const bin = bins[Math.max(0, Math.min(bins.length - 1, Math.floor((value - from) / (to - from))))];
    const share = (weights?.[row] ?? 1) / total;
    bin.rows += share;
    if (inTail?.(value)) bin.tail += share;
  }
  return bins;
}

/** `p` holds the rows' probabilities. `lift` is what a guard against noise adds to every loss. */
export function marginsOf(margins: Float64Array, p: Float64Array, risk: RiskSpec, lift = 0): Margins {
  const order = increasingOrder(margins).filter((row) => p[row] > 0);
  const [low, high] = centralRange(gather(margins, order));
  const slack = CORNER * (high - low);
  const runOf = (place: number) => Math.floor((place * Math.min(RUNS, order.length)) / order.length);
  const [masses, sums]: number[][] = [[], []];
  for (const [place, row] of order.entries()) {
    const run = runOf(place);
    masses[run] = (masses[run] ?? 0) + p[row];
    sums[run] = (sums[run] ?? 0) + p[row] * (lift + slack - margins[row]);
  }
  const densities = densitiesOf(
    risk,
    sums.map((total, run) => total / masses[run]),
    masses,
  );
  const edge = densities ? tailEdge(risk, densities, masses) : Infinity;

  const bins = binsOver(low, high);
  const tail = { rows: 0, attention: 0 };
  let [bin, tailEnd] = [0, -Infinity];
  for (const [place, row] of order.entries()) {
    while (bin < bins.length - 1 && margins[row] >= bins[bin].to) bin++;
    const density = densities?.[runOf(place)] ?? 0;
    bins[bin].rows += p[row];
    bins[bin].attention += p[row] * density;
    if (density >= edge) tailEnd = margins[row];
    if (margins[row] > tailEnd + slack) continue;
    bins[bin].tail += p[row];
    tail.rows += p[row];
    tail.attention += p[row] * density;
  }
  return { bins, tail: densities && tail };
}
