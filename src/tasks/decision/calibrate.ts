// Platt scaling, for any number of classes: a logistic model of the truth with one slope and a bias for each class.

import { InputError } from "../../errors.js";
import { dot, largestMagnitude, plusScaled, range, scaled, sum } from "../../linalg/arrays.js";
import { classCountOf, hasTwoClasses, type Outcomes } from "../metrics/measure.js";
import { massOf, rowsWithWeight } from "../moments.js";
import { classOf, IDENTITY, probabilitiesOf } from "./probability.js";
import { clamped, fencesOf } from "./spread.js";

/** The logit of class k is slope·score_k + biases[k]. With two classes, class 0 has the score 0. */
export interface Logits {
  readonly slope: number;
  readonly biases: Float64Array;
}

/** In standard deviations of the scores. Useless scores get this slope, so that probabilities keep their order. */
const LEAST_SLOPE = 1e-3;
const MAX_STEPS = 100;
/** In logits. */
const LONGEST_STEP = 10;

/** A Newton step is solved until its squared residual has shrunk this much. */
const RESIDUAL = 1e-8;

/**
 * Fits on scores of rows that the classifier has not seen. The mean probability of each class is then its share. With
 * `areLogits` the scores give probabilities as they are, and those stay unless the fit is clearly better.
 */
export function calibrate(outcomes: Outcomes, areLogits = false): Logits {
  const [count, { truth, weights }] = [classCountOf(outcomes), outcomes];
  const rows = rowsWithWeight(weights, truth.length).length;
  const trimmed = withoutOutliers(outcomes);
  const fits = [platt(outcomes), ...(trimmed ? [platt(trimmed)] : [])];
  if (fits.length === 1 && !areLogits) return fits[0];
  // Akaike's criterion: a fit to these same rows flatters itself by about one nat for each of its parameters.
  const losses = fits.map((logits) => boundedLogLoss(outcomes, logits, rows) + count / rows);
  const own = { slope: 1, biases: new Float64Array(count) };
  const least = Math.min(...losses);
  return areLogits && boundedLogLoss(outcomes, own, rows) <= least ? own : fits[losses.indexOf(least)];
}

/** The log loss, where no row counts as less likely than one in all of them, so that no single row decides. */
function boundedLogLoss({ scores, truth, weights }: Outcomes, { slope, biases }: Logits, rows: number): number {
  const logits = scores.map((own, k) => scaled(own, slope, biases[scores.length > 1 ? k : 1]));
  const p = new Float64Array(biases.length);
  let loss = 0;
  for (let i = 0; i < truth.length; i++)
    loss -= (weights?.[i] ?? 1) * Math.log(probabilitiesOf(logits, i, IDENTITY, p)[truth[i]] + 1 / (rows * p.length));
  return loss / massOf(weights, truth.length);
}

/** Outlying scores are clipped, and their rows are dropped if they point the wrong way. Undefined if there are none. */
function withoutOutliers(outcomes: Outcomes): Outcomes | undefined {
  const { scores, truth } = outcomes;
  const clipped = scores.map((own) => clamped(own, fencesOf(own, outcomes.weights)));
  const outliers = range(0, truth.length).filter((i) => clipped.some((own, k) => own[i] !== scores[k][i]));
  const weights = outcomes.weights?.slice() ?? new Float64Array(truth.length).fill(1);
  for (const i of outliers) {
    const predicted = scores.length > 1 ? classOf(scores, i) : +(scores[0][i] > clipped[0][i]);
    if (predicted !== truth[i]) weights[i] = 0;
  }
  return outliers.length > 0 && hasTwoClasses({ ...outcomes, weights })
    ? { scores: clipped, truth, weights }
    : undefined;
}

function platt(outcomes: Outcomes): Logits {
  const model = new LogisticModel(outcomes);
  const start = Float64Array.of(...model.shares.map((share) => Math.log(share / model.shares[0])), 0);
  const smoothed = model.minimise(start, true);
  const slope = model.count;
  smoothed[slope] = Math.max(smoothed[slope], LEAST_SLOPE);
  const point = model.minimise(smoothed, false);
  return {
    slope: point[slope] / model.spread,
    biases: point.slice(0, slope).map((bias, k) => bias - (point[slope] * model.centres[k]) / model.spread),
  };
}

/** A point holds the biases, of which the first stays 0, and then the slope on standardised scores. */
class LogisticModel {
  readonly count: number;
  readonly shares: number[];
  readonly centres: number[];
  readonly spread: number;
  private readonly p: Float64Array;
  private readonly rowsOfClass: number[];
  /** A class without a held-out row gets the share of one, spread over all rows. */
  private readonly unseen: number[];
  /** Row by row, as are the probabilities at the point that was last expanded. */
  private readonly standardised: Float64Array;
  private readonly probabilities: Float64Array;

  constructor(private readonly outcomes: Outcomes) {
    const { truth, weights } = outcomes;
    this.count = classCountOf(outcomes);
    const scores =
      outcomes.scores.length === 1 ? [new Float64Array(truth.length), outcomes.scores[0]] : outcomes.scores;
    const mass = massOf(weights, truth.length);
    const p = weights ? weights.map((weight) => weight / mass) : new Float64Array(truth.length).fill(1 / mass);
    this.p = p;
    this.shares = scores.map(() => 0);
    this.rowsOfClass = scores.map(() => 0);
    for (let i = 0; i < p.length; i++) {
      this.shares[truth[i]] += p[i];
      this.rowsOfClass[truth[i]] += +(p[i] > 0);
    }
    if (!hasTwoClasses(outcomes))
      throw new InputError("probabilities need held-out rows of two classes, and there is one; use fewer folds", {
        code: "data",
      });
    const rows = sum(this.rowsOfClass);
    this.unseen = this.shares.map((share) => (share > 0 ? 0 : 1 / (rows + this.count)));
    this.shares = this.shares.map((share, k) => share || this.unseen[k]);
    this.centres = scores.map((own) => dot(p, own));
    const centred = scores.map((own, k) => own.map((score) => score - this.centres[k]));
    const variances = centred.map((own) => own.reduce((total, score, i) => total + p[i] * score * score, 0));
    this.spread = Math.sqrt(Math.max(...variances)) || 1;
    this.standardised = new Float64Array(p.length * this.count);
    this.probabilities = new Float64Array(p.length * this.count);
    for (const [k, own] of centred.entries())
      for (let i = 0; i < own.length; i++) this.standardised[i * this.count + k] = own[i] / this.spread;
  }

  /**
   * Newton's method. While the slope is free, a class of N rows is believed only with probability (N + 1)/(N + 2),
   * which keeps the slope finite when the scores separate the classes.
   */
  minimise(start: Float64Array, withSlope: boolean): Float64Array {
    const smoothings = this.rowsOfClass.map((rows) => (withSlope ? 1 / (rows + 2) : 0));
    let point = start;
    let here = this.expand(point, smoothings);
    for (let step = 0; step < MAX_STEPS; step++) {
      const direction = this.newtonStep(here.gradient, here.diagonal, withSlope);
      const decrement = dot(direction, here.gradient);
      const moved = (length: number) => plusScaled(point, -length, direction);
      if (!(decrement > 1e-12 * here.loss)) return decrement > 0 ? moved(1) : point;
      // Where the probabilities are near 0 or 1, a full step would overshoot into a flat region.
      const longest = Math.min(1, Math.max(LONGEST_STEP, largestMagnitude(point)) / largestMagnitude(direction));
      for (let length = longest; ; length /= 2) {
        if (length < 1e-12 * longest) return point;
        const there = this.expand(moved(length), smoothings);
        if (!(there.loss < here.loss)) continue;
        [point, here] = [moved(length), there];
        break;
      }
    }
    return point;
  }

  /** The cross-entropy, its gradient, and the diagonal of its Hessian. */
  private expand(point: Float64Array, smoothings: readonly number[]) {
    const { count, p, standardised, probabilities, unseen } = this;
    const seen = 1 - sum(unseen);
    const { truth } = this.outcomes;
    const [gradient, diagonal] = [new Float64Array(count + 1), new Float64Array(count + 1)];
    const [logits, odds] = [new Float64Array(count), new Float64Array(count)];
    let loss = 0;
    for (let i = 0, at = 0; i < p.length; i++, at += count) {
      let top = -Infinity;
      for (let k = 0; k < count; k++) {
        logits[k] = point[count] * standardised[at + k] + point[k];
        if (logits[k] > top) top = logits[k];
      }
      let [total, meanScore] = [0, 0];
      for (let k = 0; k < count; k++) {
        odds[k] = logits[k] === top ? 1 : Math.exp(logits[k] - top);
        total += odds[k];
        meanScore += odds[k] * standardised[at + k];
      }
      meanScore /= total;
      loss += p[i] * Math.log(total);
      const smoothing = smoothings[truth[i]];
      for (let k = 0; k < count; k++) {
        const target = p[i] * (unseen[k] + seen * (k === truth[i] ? 1 - smoothing : smoothing / (count - 1)));
        probabilities[at + k] = odds[k] / total;
        const mass = p[i] * probabilities[at + k];
        const deviation = standardised[at + k] - meanScore;
        loss += target * (top - logits[k]);
        gradient[k] += mass - target;
        gradient[count] -= target * deviation;
        diagonal[k] += mass * (1 - probabilities[at + k]);
        diagonal[count] += mass * deviation * deviation;
      }
    }
    return { loss, gradient, diagonal };
  }

  /** The Hessian times a vector. Forming the Hessian would cost the square of the classes for each row. */
  private curvatureAlong(vector: Float64Array): Float64Array {
    const { count, p, standardised, probabilities } = this;
    const product = new Float64Array(count + 1);
    const slope = vector[count];
    for (let i = 0, at = 0; i < p.length; i++, at += count) {
      let [mean, ofSlope] = [0, 0];
      for (let k = 0; k < count; k++) mean += probabilities[at + k] * (vector[k] + slope * standardised[at + k]);
      for (let k = 0; k < count; k++) {
        const change = p[i] * probabilities[at + k] * (vector[k] + slope * standardised[at + k] - mean);
        product[k] += change;
        ofSlope += change * standardised[at + k];
      }
      product[count] += ofSlope;
    }
    return product;
  }

  /** Conjugate gradients, preconditioned by the diagonal. Fixed entries, and flat directions, stay at 0. */
  private newtonStep(gradient: Float64Array, diagonal: Float64Array, withSlope: boolean): Float64Array {
    const isFree = (k: number) => k > 0 && (withSlope || k < this.count) && diagonal[k] > 1e-18;
    const preconditioned = (vector: Float64Array) => vector.map((entry, k) => (isFree(k) ? entry / diagonal[k] : 0));
    let step: Float64Array = new Float64Array(gradient.length);
    let residual = gradient;
    let direction: Float64Array = preconditioned(residual);
    let size = dot(residual, direction);
    for (let round = 0, goal = RESIDUAL * size; round < this.count && size > goal; round++) {
      const product = this.curvatureAlong(direction);
      const length = size / dot(direction, product);
      if (!(length > 0 && length < Infinity)) return round > 0 ? step : direction;
      step = plusScaled(step, length, direction);
      residual = plusScaled(residual, -length, product);
      const [next, previous] = [preconditioned(residual), size];
      size = dot(residual, next);
      direction = plusScaled(next, size / previous, direction);
    }
    return step;
  }
}
