import { describe, expect, test } from "vitest";
import * as r from "../../src/index.js";
import { dot, total } from "../catalogue/definitions.js";
import { close } from "../catalogue/laws.js";
import { small, TIGHT, weighted } from "./samples.js";

const inBall = (risk, norm, radius) => ({ risk, regularizer: [r.ball(norm, radius)] });
const optimum = (spec, data = weighted) => r.solve(data, spec, TIGHT);
const NORMS = [r.l1(), r.linf(), r.lp(3), r.cvarNorm(0.5), r.dualDeltoidal(0.6)];
const DUAL_PAIRS = [
  [r.l2(), r.l2()],
  [r.linf(), r.l1()],
  [r.cvarNorm(0.4), r.dualCvar(0.4)],
  [r.lp(3), r.lp(1.5)],
];

test.each([1, 2, 3, 7, 16, 30, 99, 1000])("no α or τ is closer to l2 than α* and τ* in %i dimensions", (d) => {
  const grid = Array.from({ length: 500 }, (_, k) => k / 500);
  for (const [norm, best] of [
    [r.cvarNorm, r.bestAlpha(d)],
    [r.deltoidal, r.bestTau(d)],
  ]) {
    const rivals = [...grid, best - 1e-5, best + 1e-5].filter((value) => value >= 0);
    const ratio = (value) => r.proximity(norm(value), d).ratio;
    expect(ratio(best)).toBeLessThanOrEqual(Math.min(...rivals.map(ratio)) + 1e-12);
  }
});

describe.each([r.cvar(0.5), r.logSumExp(1), r.hinge(1)])("Theorems 8 and 9 for $type", (risk) => {
  test.each(NORMS)("$type", (norm) => {
    const euclidean = optimum(inBall(risk, r.l2(), 0.5)).objective;
    const spec = inBall(risk, norm, 0.5);
    const { l2Optimum, sharpened = [], cosine, ratio } = r.proximityBounds(weighted, spec, optimum(spec));
    const chain = [l2Optimum[0], ...sharpened.slice(0, 1), euclidean, ...sharpened.slice(1), l2Optimum[1]];
    expect(chain).toHaveLength(risk.type === "cvar" ? 5 : 3);
    for (let k = 1; k < chain.length; k++) expect(chain[k - 1]).toBeLessThanOrEqual(chain[k] + 1e-8);
    expect(cosine).toBeGreaterThanOrEqual(1 / ratio - 1e-8);
    expect(cosine).toBeLessThan(1);
  });
});

test("the bounds close on the optimum under l2, also with signs", () => {
  const spec = { ...inBall(r.cvar(0.4), r.l2(), 2), signs: [1, 1, 1, 1] };
  const result = optimum(spec);
  const { l2Optimum, sharpened, cosine } = r.proximityBounds(weighted, spec, result);
  for (const end of [...l2Optimum, ...sharpened]) close(end, result.objective, 1e-7);
  close(cosine, 1, 1e-7);
});

test("a slack ball has no cosine, and other terms have no bounds", () => {
  const spec = inBall(r.logistic(), r.l1(), 100);
  expect(r.proximityBounds(small, spec, optimum(spec, small)).cosine).toBeUndefined();
  expect(() => r.proximityBounds(weighted, { risk: r.logistic() }, optimum(spec))).toThrow(/one ball/);
});

test.each(NORMS)("the reduced hulls' nearest points are −2 × the optimum apart: $type", (norm) => {
  const spec = inBall(r.cvar(0.5), norm, 1);
  const result = optimum(spec);
  const { positive, negative, weights, distance } = r.nearestPoints(weighted, spec, result);
  close(distance, -2 * result.objective, 1e-7);
  close(dot(positive, result.w) - dot(negative, result.w), distance, 1e-7);
  close(total(weights.filter((_, i) => small.y[i] > 0)), 1, 1e-9);
  for (const [i, share] of weights.entries())
    expect(share).toBeLessThanOrEqual((4 * weighted.weights[i]) / total(weighted.weights) + 1e-9);
});

test("nearest points need translation invariance", () => {
  const spec = inBall(r.hinge(), r.l2());
  expect(() => r.nearestPoints(small, spec, optimum(spec, small))).toThrow(/translation invariant/);
});

test.each([1e-6, 1e-9])("the support vectors are the rows on or inside the margin, at tolerance %d", (tolerance) => {
  const spec = { risk: r.hinge(30), regularizer: [r.squared(r.l2())] };
  const scores = r.decisionFunction(optimum(spec), small.x);
  const inside = [...scores.keys()].filter((i) => weighted.weights[i] > 0 && small.y[i] * scores[i] < 1 + 1e-5);
  expect(r.supportVectors(weighted, r.solve(weighted, spec, { tolerance }))).toEqual(inside);
});

test("Remark 1: a ball and a squared term give one classifier", () => {
  const { w, objective } = optimum(inBall(r.cvar(0.5), r.l2(), 1));
  const scaled = optimum({ risk: r.cvar(0.5), regularizer: [r.squared(r.l2(), 1 / 10)] });
  for (const [j, value] of scaled.w.entries()) close(value, -10 * objective * w[j], 1e-4);
});

describe.each(DUAL_PAIRS)("Theorem 7, with rows that move in $type", (norm, dual) => {
  const noise = { norm, size: 0.08 };
  const penalised = (risk, term) => optimum({ risk, regularizer: [term, r.penalty(dual, noise.size)] }).objective;

  test.each([r.cvar(0.5), r.logSumExp(1), r.worstCase(r.cvar(0.3), r.divergence("chi2", 0.05))])(
    "noise is a penalty for $type",
    (risk) => {
      const term = r.ball(r.deltoidal(0.5));
      close(optimum({ risk, regularizer: [term], noise }).objective, penalised(risk, term), 1e-7);
    },
  );

  test("for the hinge it is no penalty, but raises every loss", () => {
    const { w, b, objective } = optimum({ risk: r.hinge(), regularizer: [r.squared(r.l2(), 0.1)], noise });
    const rise = noise.size * r.normValue(dual, w);
    const losses = r.decisionFunction({ w, b }, small.x).map((score, i) => rise - small.y[i] * score);
    close(objective, r.riskValue(r.hinge(), losses, weighted) + 0.05 * dot(w, w), 1e-9);
    expect(objective).toBeLessThan(penalised(r.hinge(), r.squared(r.l2(), 0.1)) - 1e-3);
  });

  test("in a ball of the dual norm it only adds a constant, and the result says so", () => {
    const spec = inBall(r.cvar(0.4), dual, 1);
    const noisy = optimum({ ...spec, noise });
    close(noisy.objective, optimum(spec).objective + noise.size, 1e-7);
    expect(noisy.notices.join()).toMatch(/noise/);
  });
});

test("Theorem 6: moving one misclassified row as far as allowed adds the penalty", () => {
  const [size, m] = [2, small.y.length];
  const { w, b, objective } = optimum({ risk: r.hinge(m), regularizer: [r.penalty(r.l2(), size)] }, small);
  const lossesOf = (x) => r.decisionFunction({ w, b }, x).map((score, i) => -small.y[i] * score);
  const moved = (i) => small.x[i].map((value, j) => value - (small.y[i] * size * w[j]) / Math.hypot(...w));
  const attacks = small.x.map((_, i) => r.riskValue(r.hinge(m), lossesOf(small.x.with(i, moved(i)))));
  close(Math.max(...attacks), objective, 1e-9);
});

test("a subgradient passes through combinations with gini and custom risks, and skips rows of weight 0", () => {
  const exponential = r.customRisk({
    value: (L, p) => dot(L.map(Math.exp), p),
    subgradient: (L, p) => L.map((z, i) => p[i] * Math.exp(z)),
  });
  const halves = [r.mean(), r.gini()].map((risk) => ({ weight: 1, risk }));
  const [losses, rows] = [[3, 1, 9, 0, -2], { weights: [1, 2, 0, 3, 4] }];
  for (const [composite, plain] of [
    [r.sum(halves), r.meanGini(1)],
    [r.oce(exponential), r.logSumExp(1)],
  ]) {
    const expected = r.riskSubgradient(plain, losses, rows);
    expect(expected[2]).toBe(0);
    for (const [i, value] of r.riskSubgradient(composite, losses, rows).entries()) close(value, expected[i], 1e-4);
  }
});
