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

/** ln Σ_k exp z_k − z_y */
export const smoothSoftmax =
  (classes: Int32Array, outputs: number): SmoothLinkMaker =>
  ({ workspace, width }) => {
    const { simd } = workspace;
    const rows = classes.length;
    const [z, shares] = Vector.several(workspace, 2, rows * outputs);
    const [losses, sums] = Vector.several(workspace, 2, rows);
    const [given, shape] = [[shares.address, workspace.storeIntegers(classes)] as const, [outputs, rows] as const];
    return {
      outputs,
      losses,
      width,
      evaluate(scores) {
        simd.softmaxRows(shares.assign(z.assign(scores)).address, sums.address, ...shape);
        const [values, logs, own] = [losses.values, sums.values, z.values];
        for (let i = 0; i < rows; i++) values[i] = logs[i] - own[i * outputs + classes[i]];
      },
      forward: (v, out) => simd.softmaxForward(out.address, ...given, v.address, ...shape),
      backward: ({ gradient: q, curvature: h }, gradient, curvature) =>
        simd.softmaxBackward(gradient.address, curvature.address, ...given, q.address, h.address, ...shape),
      hessianProduct: (q, r, v, out) =>
        simd.softmaxProduct(out.address, ...given, q.address, r.address, v.address, ...shape),
      // π·z less the softmax's value. The difference loses the last digits of its terms, which a bound must allow for.
      conjugate: (q) =>
        q.values.reduce((total, weight, i) => {
          const mean = shares.part(i * outputs, outputs).dot(z.part(i * outputs, outputs));
          return total + weight * (mean - sums.get(i) + 4 * Number.EPSILON * Math.abs(sums.get(i)));
        }, 0),
      error: () => NO_ERROR,
      recentre() {},
    };
  };
