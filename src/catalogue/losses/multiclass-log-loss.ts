import { defineLoss } from "../entry.js";
import { Affine } from "../form/affine.js";
import { smoothSoftmax } from "../smooth/links.js";
import type { Link } from "../types.js";
import { argumentOfClassSql, classIndicators, classLoss, isClassSql } from "./labels.js";

const softmaxLink = (classes: Int32Array, count: number): Link => ({
  nonnegative: true,
  homogeneous: false,
  polyhedral: false,
  smoothed: smoothSoftmax(classes, count),
  values(z) {
    const losses = new Float64Array(classes.length);
    for (let i = 0, from = 0; i < losses.length; i++, from += count) {
      let [top, total] = [-Infinity, 0];
      for (let k = from; k < from + count; k++) if (z[k] > top) top = z[k];
      for (let k = from; k < from + count; k++) total += Math.exp(z[k] - top);
      losses[i] = top - z[from + classes[i]] + Math.log(total);
    }
    return losses;
  },
  epigraph(form, z) {
    // Σ_k exp(z_k − z_y − bound) ≤ 1. Only differences of scores occur, so a small loss cancels nothing.
    const own = Affine.combination(z, classIndicators(classes, z));
    const bound = form.variable(z[0].block);
    const shares = z.map((score) => {
      const share = form.variable(score.block);
      form.cone(0, share, 1, score.minus(own).minus(bound));
      return share;
    });
    form.require(1, Affine.combination(shares, new Float64Array(count).fill(1)));
    return bound;
  },
  sql(z, label) {
    const odds = z.map((_, k) => `odds${k}`);
    return {
      steps: [
        { highest: `greatest(${z.join(", ")})` },
        Object.fromEntries(odds.map((name, k) => [name, `exp(${z[k]} - highest)`])),
        { all_odds: odds.join(" + ") },
      ],
      value: `highest - ${argumentOfClassSql(z, label)} + ln(all_odds)`,
      slopes: odds.map((own, k) => `${own} / all_odds - ${isClassSql(label, k)}`),
      curvature: `1 - (${odds.map((own) => `${own} * ${own}`).join(" + ")}) / (all_odds * all_odds)`,
      limit: Infinity,
    };
  },
  onRows: (rows) =>
    softmaxLink(
      rows.map((i) => classes[i]),
      count,
    ),
});

/** ln Σ_k exp(s_k − s_y), the loss of the multinomial model, for labels from 0 to K − 1. */
export const multiclassLogLoss = defineLoss({
  type: "multiclassLogLoss",
  fields: {},
  build: () => ({}),
  make: (_, { sample }) => classLoss(sample, softmaxLink),
});
