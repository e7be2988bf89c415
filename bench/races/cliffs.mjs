import * as r from "../../dist/index.js";
import { blobs, correlated, curved, embeddings, text } from "../lib/generated.mjs";
import { outcome, shape, times } from "../lib/markdown.mjs";
import { real } from "../lib/real.mjs";

const plusMean = (risk) =>
  r.sum([
    { weight: 1, risk: r.mean() },
    { weight: 1, risk },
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
  "cvar over lp distance": robust(r.distance(r.lp(3), 0.1 / m ** (2 / 3))),
  "cvar over cvar distance": robust(r.distance(r.cvarNorm(0.9), 0.03)),
  "cvar over kl, classRatio": robust(r.divergence("kl", 0.02, [r.classRatio({ min: 0.45, max: 1 })])),
});

const BAR = 20;
const spam = real("spamassassin_tfidf.libsvm.gz");
const inBall = (risk, norm = r.l2()) => ({ risk, regularizer: [r.ball(norm)] });

/** Each has further fields for the spec. */
const INPUTS = [
  { name: "spam", input: spam },
  { name: "text", input: text(6_000, 30_000) },
  { name: "tall", input: correlated(100_000, 30) },
  { name: "RBF", input: curved(3_000, 16), fields: { kernel: r.rbf() } },
];

const manyClasses = (cost) => (data) => {
  const regularizer = [r.squared(r.l2(), 1 / (cost * data.x.rows))];
  return [
    { loss: r.multiclassLogLoss(), risk: r.mean(), regularizer },
    { loss: r.multiclassMargin(), risk: r.hinge(1), regularizer },
  ];
};
const underNorm = (normOf) => (data) => [inBall(r.cvar(0.5)), inBall(r.cvar(0.5), normOf(data.x.cols))];
const atAlphaStar = (cols) => r.cvarNorm(1 - 1 / Math.sqrt(cols));
const giniUnder = (norm) => () => [inBall(r.cvar(0.5), norm), inBall(r.meanGini(2), norm)];

/** A model, its nearest core model, an input, and their specs with the core model's first. */
const PAIRS = [
  ...[spam, text(6_000, 30_000)].flatMap((input) => [
    ["cvar in an l1 ball", "in an l2 ball", input, underNorm(() => r.l1())],
    ["cvar in a cvar ball", "in an l2 ball", input, underNorm(atAlphaStar)],
  ]),
  ...[real("all_leukemia.csv.gz"), correlated(128, 12_000)].flatMap((input) => [
    ["meanGini in an l2 ball", "cvar", input, giniUnder(r.l2())],
    ["meanGini in an l1 ball", "cvar", input, giniUnder(r.l1())],
  ]),
  ["Crammer and Singer, C = 1", "multinomial", blobs(20_000, 16, 26), manyClasses(1)],
  ["Crammer and Singer, C = 30", "multinomial", embeddings(4_000, 384, 20), manyClasses(30)],
];

/** The core model also waits for the code to be compiled. */
const timed = (bench, data, spec, isCore) => bench.timeSolve(data, spec, {}, isCore ? 1 : 0.15);

function against(run, core) {
  const ratio = run.seconds / core.seconds;
  return `${outcome(run)}, ${ratio > BAR ? `**${times(ratio)}**` : times(ratio)}`;
}

export default {
  name: "cliffs",
  about: `Every risk in the unit \`l2\` ball against \`cvar\`, and then other models against their nearest core model. None should take over ${BAR} times as long.`,
  async *run(bench) {
    const inputs = INPUTS.map((own) => ({ ...own, data: own.input.load(bench) })).filter(({ data }) => data);
    for (const own of inputs) own.risks = risksFor(own.data.x.rows);
    for (const name of Object.keys(inputs[0].risks).filter((name) => name === "cvar" || bench.wants(name))) {
      const row = { Risk: name };
      for (const own of inputs) {
        // With an intercept, the mean is unbounded unless the classes have equal mass.
        const spec = { ...inBall(own.risks[name]), intercept: name !== "mean", ...own.fields };
        const run = await timed(bench, own.data, spec, !own.core);
        own.core ??= run;
        row[`${own.name}, ${shape(own.data.x)}`] = against(run, own.core);
      }
      yield row;
    }
    for (const [name, coreName, input, specsFor] of PAIRS) {
      const data = bench.wants(name) && input.load(bench);
      if (!data) continue;
      const [coreSpec, spec] = specsFor(data);
      const core = await timed(bench, data, coreSpec, true);
      yield {
        Model: name,
        Input: `${input.name}, ${shape(data.x)}`,
        "Core model": `${coreName}: ${outcome(core)}`,
        Time: against(await timed(bench, data, spec), core),
      };
    }
  },
};
