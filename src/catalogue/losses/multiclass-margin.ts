import { scaled } from "../../linalg/arrays.js";
import { defineLoss } from "../entry.js";
import { Affine } from "../form/affine.js";
import { smoothLargestRival } from "../smooth/rivals.js";
import type { Link, LinkSql } from "../types.js";
import { argumentOfClassSql, classIndicators, classLoss, isClassSql } from "./labels.js";

const marginLink = (classes: Int32Array, count: number): Link => ({
  nonnegative: false,
  homogeneous: true,
  polyhedral: true,
  smoothed: smoothLargestRival(classes, count),
  values: (z) =>
    Float64Array.from(classes, (own, i) => {
      let rival = -Infinity;
      for (let k = 0; k < count; k++) if (k !== own) rival = Math.max(rival, z[i * count + k]);
      return rival - z[i * count + own];
    }),
  epigraph(form, z) {
    const rival = form.variable(z[0].block);
    const indicators = classIndicators(classes, z);
    // A row's own class gets the inequality 1 ≥ 0.
    for (const [k, own] of indicators.entries())
      form.require(
        rival
          .minus(z[k])
          .times(scaled(own, -1, 1))
          .plus(own),
      );
    return rival.minus(Affine.combination(z, indicators));
  },
  sql: (z, label): LinkSql => ({
    steps: [
      { highest: `greatest(${z.map((own, k) => `CASE WHEN ${label} = ${k} THEN -1e300 ELSE ${own} END`).join(", ")})` },
      { rival: `CASE ${z.map((own, k) => `WHEN ${label} <> ${k} AND ${own} = highest THEN ${k}`).join(" ")} END` },
    ],
    value: `highest - ${argumentOfClassSql(z, label)}`,
    slopes: z.map((_, k) => `${isClassSql("rival", k)} - ${isClassSql(label, k)}`),
    curvature: "1e0",
    limit: Infinity,
  }),
  onRows: (rows) =>
    marginLink(
      rows.map((i) => classes[i]),
      count,
    ),
});

/** The largest s_k − s_y over k ≠ y, as in Crammer and Singer's SVM, for labels from 0 to K − 1. */
export const multiclassMargin = defineLoss({
  type: "multiclassMargin",
  fields: {},
  build: () => ({}),
  make: (_, { sample }) => classLoss(sample, marginLink),
});
