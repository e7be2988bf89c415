import * as r from "../../dist/index.js";
import { correlated } from "../lib/generated.mjs";
import { outcome, times } from "../lib/markdown.mjs";

const plusMean = (risk) =>
  r.sum([
    { weight: 1, risk: r.mean() },
    { weight: 0.5, risk },
  ]);
const robust = (set) => r.worstCase(r.cvar(0.4), set);
/** Three distributions, each of which doubles the weight of a third of the rows. */
const thirds = (m) =>
  [0, 1, 2].map((k) => {
    const weights = Array.from({ length: m }, (_, i) => (i % 3 === k ? 2 : 1));
    const total = weights.reduce((a, b) => a + b);
    return weights.map((weight) => weight / total);
  });

const risksFor = (m) => ({
  cvar: r.cvar(0.5),
  ...Object.fromEntries(
    [
      ...[r.hinge, r.squaredHinge, r.leastSquares, r.logistic, r.sumExp, r.logSumExp, r.meanVariance, r.aboveTarget],
      ...[r.meanStdDev, r.meanAbsDev, r.meanMedianDev, r.meanGini, r.meanSemiDev, r.mean, r.max],
    ].map((risk) => [risk(1).type, risk(1)]),
  ),
  mixedCvar: r.mixedCvar([0.2, 0.5, 0.7], [0.4, 0.4, 0.2]),
  ...Object.fromEntries(
    [r.variance(), r.stdDev(), r.absDev(), r.medianDev(), r.huber(-1, 1), r.gini()].map((deviation) => [
      `mean + ${deviation.type}`,
      plusMean(deviation),
    ]),
  ),
  "oce of squaredHinge": r.oce(r.squaredHinge(1)),
  maxOf: r.maxOf([r.cvar(0.5), r.meanAbsDev(0.8)]),
  "envelope of chi2": r.envelope(r.divergence("chi2", 0.5)),
  ...Object.fromEntries(
    ["kl", "chi2", "totalVariation", "hellinger", "burg"].map((phi) => [
      `cvar over ${phi}`,
      robust(r.divergence(phi, phi === "hellinger" ? 0.005 : 0.01)),
    ]),
  ),
  "cvar over scenarios": robust(r.scenarios(thirds(m))),
  "cvar over mixture": robust(r.mixture(thirds(m))),
  "cvar over l2 distance": robust(r.distance(r.l2(), 0.1 / Math.sqrt(m))),
  "cvar over linf distance": robust(r.distance(r.linf(), 0.2 / m)),
  "cvar over kl, classRatio": robust(r.divergence("kl", 0.02, [r.classRatio({ min: 0.8, max: 1 })])),
});

export default {
  name: "every-risk",
  about: "Every risk in the unit `l2` ball on correlated columns. None should take over 20 times as long as `cvar`.",
  async *run(bench) {
    const inputs = [5_000, 50_000].map((m) => ({ data: correlated(m, 30).load(), risks: risksFor(m) }));
    let base;
    for (const name of Object.keys(inputs[0].risks).filter((name) => name === "cvar" || bench.wants(name))) {
      const runs = [];
      // With an intercept, the mean is unbounded unless the classes have equal mass.
      for (const { data, risks } of inputs) {
        const spec = { risk: risks[name], regularizer: [r.ball(r.l2())], intercept: name !== "mean" };
        // The first row also waits for the code to be compiled, and the others are measured against it.
        runs.push(await bench.timeSolve(data, spec, {}, name === "cvar" ? 3 : 0.3));
      }
      base ??= runs;
      yield {
        Risk: name,
        "5,000 × 30": outcome(runs[0]),
        "50,000 × 30": outcome(runs[1]),
        "Against `cvar`": runs.map(({ seconds }, k) => times(seconds / base[k].seconds)).join(", "),
        Growth: times(runs[1].seconds / runs[0].seconds),
      };
    }
  },
};
