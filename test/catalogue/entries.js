// Every entry of the catalogue, with parameters from the middle and the ends of their ranges.
import * as r from "../../src/index.js";

export const data = {
  x: [[0.5], [-1], [2], [1.5], [0], [-0.5]],
  y: [1, -1, 1, -1, 1, -1],
  weights: [2, 4, 6, 3, 1, 4],
};
export const p = data.weights.map((weight) => weight / 20);

const members = [
  [0.5, 0.5, 0, 0, 0, 0],
  [0.1, 0.1, 0.2, 0.2, 0.3, 0.1],
  [0, 0.2, 0.3, 0, 0.1, 0.4],
];
const matrix = p.map((_, i) => p.map((_, j) => (i === j ? 0.03 : 0.002 * (1 + (i > j)))));
const sumOf = (...pairs) => r.sum(pairs.map(([weight, risk]) => ({ weight, risk })));

/** Each risk with its traits under `p`: Monotone, Translation invariant, Homogeneous, Polyhedral. */
export const RISKS = [
  ["M  P", r.hinge(2.5)],
  ["M   ", r.squaredHinge(0.7)],
  ["    ", r.leastSquares(3)],
  ["M   ", r.logistic(0.6)],
  ["M   ", r.sumExp(0.8)],
  ["M  P", r.aboveTarget(-0.5)],
  ["M HP", r.aboveTarget(0)],
  ["MTHP", r.mean()],
  ["MTHP", r.max()],
  ...[0, 0.35, 0.7, 0.99].map((alpha) => ["MTHP", r.cvar(alpha)]),
  ["MTHP", r.mixedCvar([0, 0.5, 0.8], [0.2, 0.8, 0])],
  ["MT  ", r.logSumExp(1.5)],
  [" T  ", r.meanVariance(2)],
  ["    ", r.variance()],
  ["  H ", r.stdDev()],
  ["  HP", r.absDev()],
  ["  HP", r.medianDev()],
  ["    ", r.huber(-0.5, 1.5)],
  ["  HP", r.gini()],
  // Just inside and just outside the limit of monotonicity, for the least probability 0.05.
  ["MTHP", r.meanStdDev(0)],
  ["MTH ", r.meanStdDev(0.229)],
  [" TH ", r.meanStdDev(0.23)],
  ["MTHP", r.meanAbsDev(0.526)],
  [" THP", r.meanAbsDev(0.527)],
  ["MTHP", r.meanMedianDev(1)],
  [" THP", r.meanMedianDev(1.001)],
  ["MTHP", r.meanGini(1.052)],
  [" THP", r.meanGini(1.053)],
  ["MTHP", r.meanSemiDev(1.052, 1)],
  ["MTH ", r.meanSemiDev(1.025, 2)],
  [" TH ", r.meanSemiDev(1.018, 3)],
  ["MT P", r.oce(r.hinge(4))],
  ["MT P", r.oce(r.hinge(1))],
  ["MT  ", r.oce(r.squaredHinge(2))],
  [" T  ", r.oce(r.leastSquares(2))],
  ["MT  ", r.oce(r.logistic(0.4))],
  ["MT  ", r.oce(r.sumExp(1))],
  ["MT  ", r.oce(sumOf([0.5, r.hinge(1)], [1, r.sumExp(0.5)]))],
  [" T  ", sumOf([0.4, r.cvar(0.5)], [0.6, r.mean()], [2, r.variance()])],
  ["M HP", sumOf([2, r.cvar(0.5)], [0, r.variance()])],
  ["MTHP", r.maxOf([r.cvar(0.3), r.meanAbsDev(0.5)])],
  ["M   ", r.maxOf([r.hinge(1), r.squaredHinge(1), r.cvar(0.5)])],
  ["MTHP", r.envelope(r.simplex())],
  ["MTHP", r.envelope(r.simplex([r.classRatio({ max: 0.5 })]))],
  ["MTHP", r.envelope(r.simplex([r.featureMean(1, 0, { min: 1 })]))],
  ["MTHP", r.envelope(r.scenarios(members))],
  ["MTHP", r.envelope(r.distance(r.l1(), 0.3))],
  ["MTHP", r.envelope(r.distance(r.linf(), [0.2, 0.05, 0.1, 0.1, 0.3, 0.02]))],
  ["MTH ", r.envelope(r.distance(r.l2(), matrix))],
  ...["kl", "chi2", "hellinger", "burg"].map((phi) => ["MTH ", r.envelope(r.divergence(phi, 0.2))]),
  ["MTHP", r.worstCase(r.cvar(0.4), r.divergence("totalVariation", 0.3))],
  ["MTH ", r.worstCase(r.cvar(0.4), r.divergence("kl", 0.05))],
  ["MTHP", r.worstCase(r.cvar(0.5), r.scenarios(members))],
  ["MTHP", r.worstCase(r.cvar(0.5), r.mixture(members))],
  ["M   ", r.worstCase(r.logistic(1), r.divergence("chi2", 0.3))],
  ["MT  ", r.worstCase(r.logSumExp(0.5), r.distance(r.linf(), 0.08))],
  [" T  ", r.worstCase(r.meanVariance(1), r.mixture(members))],
  ["MT P", r.worstCase(r.oce(r.hinge(2)), r.distance(r.l1(), 0.2))],
].map(([traits, risk]) => ({
  traits,
  risk,
  name: JSON.stringify(risk)
    .replace(/"type":|"/g, "")
    .slice(0, 90),
}));

const inGroups = (outer, size, isWeighted) => ({
  name: `grouped ${outer.type} in ${size}s${isWeighted ? ", weighted" : ""}`,
  normOn(d) {
    const count = Math.ceil(d / size);
    const weights = isWeighted ? Array.from({ length: count }, (_, g) => 0.4 + ((g * 0.7) % 2)) : undefined;
    return r.grouped(
      outer,
      Array.from({ length: d }, (_, j) => j % count),
      weights,
    );
  },
});

/** Each gives its spec for a dimension. */
export const NORMS_BY_DIMENSION = [
  ...[r.l1(), r.l2(), r.linf(), r.lp(1.4), r.cvarNorm(0.4), r.sortedL1([2, 1, 1, 0.3])].flatMap((outer) => [
    inGroups(outer, 3, false),
    inGroups(outer, 2, true),
  ]),
  inGroups(r.deltoidal(0.3), 1, true),
];

export const NORMS = [
  ...[[1], [3, 2, 2, 0.5], [9, 8, 7, 6, 5, 4, 3, 2, 1]].map(r.sortedL1),
  ...[r.l1(), r.l2(), r.linf()],
  ...[1, 1.4, 3].map(r.lp),
  ...[0, 0.3, 0.5, 0.95].flatMap((alpha) => [r.cvarNorm(alpha), r.dualCvar(alpha)]),
  ...[0, 0.3, 0.7, 0.95, 1].flatMap((tau) => [r.deltoidal(tau), r.dualDeltoidal(tau)]),
].map((norm) => ({ norm, name: Object.values(norm).join(" ") }));
