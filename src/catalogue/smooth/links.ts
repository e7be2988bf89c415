// The smooth forms of the links.

import { Vector } from "../../linalg/vector.js";
import { conjugatesAt } from "../scalar/targets.js";
import type { RowLoss } from "../types.js";
import { ScalarLoops } from "./scalar-loops.js";
import type { SmoothLinkMaker } from "./types.js";
import { NO_ERROR } from "./types.js";

/** Each row's own scalar loss. */
export const smoothRowLoss =
  ({ loss, targets }: RowLoss): SmoothLinkMaker =>
  ({ workspace, p, width }) => {
    const [z, losses, weights, slopes, curvatures, derivatives] = Vector.several(workspace, 6, p.length);
    const linear = targets && [targets, conjugatesAt(loss, targets)].map((values) => Vector.of(workspace, values));
    const loops = new ScalarLoops(workspace, loss, p.length);
    const [low, high] = loss.slopes;
    weights.fill(1);
    if (loss.kinks) loops.smoothAround(slopes.fill(Math.max(low, Math.min(high, 0))), (2 * width) / (high - low));
    const [left, middle, right] = [-width, 0, width].map(loss.value);
    return {
      outputs: 1,
      losses,
      width: Math.max(Math.abs(left - middle), Math.abs(right - middle)) || width,
      evaluate(given) {
        loops.differentiate({ weights, z: z.assign(given), change: z, slopes, curvatures }, 0);
        loops.total(weights, z, losses);
        derivatives.assign(slopes);
        if (!linear) return;
        losses.add(-1, derivatives.multiply(linear[0], z)).add(1, linear[1]);
        derivatives.combine(1, slopes, -1, linear[0]);
      },
      forward: (v, out) => void out.multiply(derivatives, v),
      backward(outer, gradient, curvature) {
        gradient.multiply(outer.gradient, derivatives);
        curvature.multiply(derivatives, derivatives).multiply(outer.curvature).addProducts(outer.gradient, curvatures);
      },
      hessianProduct: (q, r, v, out) => void out.multiply(q, curvatures).multiply(v).addProducts(r, derivatives),
      conjugate(q) {
        const [shares, own] = [q.values, slopes.values];
        let total = linear ? -q.dot(linear[1]) : 0;
        for (let i = 0; i < own.length; i++) total += shares[i] * loss.conjugate(own[i]);
        return total;
      },
      error: (q) => (loss.kinks ? loops.error(q, z) : NO_ERROR),
      recentre(q, factor, enough) {
        if (loss.kinks) loops.smoothAround(slopes, loops.stiffness / (loops.error(q, z).gap > enough ? factor : 1));
      },
    };
  };

/** A centre is at least this, so that a class that has lost all its weight can regain it. */
export const LEAST_CENTRE = 1e-8;

/**
 * ln Σ_k exp z_k − z_y. With `overRivals`, it is the largest z_k − z_y over k ≠ y instead, rounded to
 * t·ln Σ_k centre_k·exp(z_k/t) − z_y as in the exponential method of multipliers.
 */
export const smoothSoftmax =
  (classes: Int32Array, outputs: number, overRivals: boolean): SmoothLinkMaker =>
  ({ workspace, width }) => {
    const { simd } = workspace;
    const rows = classes.length;
    const own = workspace.storeIntegers(classes);
    const [z, shares] = Vector.several(workspace, 2, rows * outputs);
    const [losses, sums] = Vector.several(workspace, 2, rows);
    const logCentres = overRivals ? Vector.zeros(workspace, z.length).fill(-Math.log(outputs - 1)) : undefined;
    let temperature = overRivals ? width / 2 : 1;
    const excludeOwn = () => {
      for (let i = 0; i < rows; i++) logCentres?.set(i * outputs + classes[i], -1e100);
    };
    excludeOwn();

    /** Σ_i q_i·f(i, first place of row i) */
    function weighted(q: Vector, f: (i: number, from: number) => number): number {
      return q.values.reduce((total, weight, i) => (weight === 0 ? total : total + weight * f(i, i * outputs)), 0);
    }
    /** π·z, less the softmax's value: the entropy, or the relative one times the temperature. */
    const divergence = (i: number, from: number) =>
      shares.part(from, outputs).dot(z.part(from, outputs)) - temperature * sums.get(i);

    return {
      outputs,
      losses,
      width,
      evaluate(given) {
        z.assign(given);
        if (logCentres) shares.combine(1 / temperature, z, 1, logCentres);
        else shares.assign(z);
        simd.softmaxRows(shares.address, sums.address, outputs, rows);
        const [values, logs, scores] = [losses.values, sums.values, z.values];
        for (let i = 0; i < rows; i++) values[i] = temperature * logs[i] - scores[i * outputs + classes[i]];
      },
      forward: (v, out) => simd.softmaxForward(out.address, shares.address, own, v.address, outputs, rows),
      backward: ({ gradient: q }, gradient, curvature) =>
        simd.softmaxBackward(
          gradient.address,
          curvature.address,
          shares.address,
          own,
          q.address,
          1 / temperature,
          outputs,
          rows,
        ),
      hessianProduct: (q, r, v, out) =>
        simd.softmaxProduct(
          out.address,
          shares.address,
          own,
          q.address,
          r.address,
          v.address,
          1 / temperature,
          outputs,
          rows,
        ),
      // The difference loses the last digits of its terms, which a bound must allow for.
      conjugate: (q) =>
        overRivals ? 0 : weighted(q, (i, from) => divergence(i, from) + 4 * Number.EPSILON * Math.abs(sums.get(i))),
      error(q) {
        if (!overRivals) return NO_ERROR;
        const [scores, weights] = [z.values, shares.values];
        const gap = weighted(q, (i, from) => {
          let [rival, mean] = [-Infinity, 0];
          for (let k = 0; k < outputs; k++) {
            if (k !== classes[i]) rival = Math.max(rival, scores[from + k]);
            mean += weights[from + k] * scores[from + k];
          }
          return rival - mean;
        });
        return { proximal: weighted(q, divergence), gap };
      },
      recentre(_, factor) {
        if (!logCentres) return;
        const [centres, weights] = [logCentres.values, shares.values];
        for (let at = 0; at < centres.length; at++) centres[at] = Math.log(Math.max(weights[at], LEAST_CENTRE));
        excludeOwn();
        temperature /= Math.sqrt(factor);
      },
    };
  };
