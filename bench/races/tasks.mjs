import * as r from "../../dist/index.js";
import { amounts, blobs, counts, embeddings, wavy } from "../lib/generated.mjs";
import { duration, shape, verdict } from "../lib/markdown.mjs";
import { bestPeer, kernelModel, peer, solveRace } from "../lib/race.mjs";

const LADDER = [1e-2, 3e-3, 1e-3, 3e-4, 1e-4, 3e-5, 1e-5, 3e-6, 1e-6, 1e-7, 1e-8];
const each = (adapter, key, values, ladder = LADDER) =>
  values.map((value) => peer(value, adapter, ladder, { [key]: value }));
const ridge = (cost, { x }) => [r.squared(r.l2(), 1 / (cost * x.rows))];
const multinomial = (cost) => (data) => ({
  loss: r.multiclassLogLoss(),
  risk: r.mean(),
  regularizer: ridge(cost, data),
});

const lassoAt = (weight) => ({ loss: r.squaredError(), risk: r.mean(), regularizer: [r.penalty(r.l1(), weight)] });

/** 50 penalties, from the least that leaves w at 0 down to a hundredth of it. */
function penaltiesFor({ x: { rows, cols, values }, y }) {
  const centre = y.reduce((a, b) => a + b) / rows;
  const slopes = new Float64Array(cols);
  for (let k = 0; k < values.length; k++) slopes[k % cols] += (values[k] * (y[Math.floor(k / cols)] - centre)) / rows;
  const largest = Math.max(...slopes.map(Math.abs));
  return Array.from({ length: 50 }, (_, k) => largest * 0.01 ** (k / 49));
}

const lassoPath = {
  name: "lasso-path",
  about: "The lasso at 50 penalties, against glmnet. The accuracy is that of the objectives' sum.",
  async *run(bench) {
    const [input, accuracy] = [amounts(5_000, 400), 1e-6];
    const data = input.load(bench);
    const spec = { ...lassoAt(1), path: penaltiesFor(data) };
    const follow = (tolerance) => r.solvePath(data, spec.path.map(lassoAt), { tolerance });
    const judge = (results) =>
      bench.peers.referee(
        data,
        spec,
        results.map(({ w, b }) => ({ w: Array.from(w), b })),
      );
    const reference = follow(accuracy / 100);
    const ours = await bench.time(() => follow(accuracy));
    const row = {
      Input: input.name,
      Size: shape(data.x),
      Accuracy: accuracy.toExponential(),
      Ours: duration(ours.seconds),
    };
    if (bench.ours) return yield row;
    const optimum = await judge(reference);
    const peers = each("glmnet", "updates", ["covariance", "naive"], [1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10]);
    const best = await bestPeer(bench, peers, data, spec, optimum, accuracy);
    yield {
      ...row,
      Peer: `${duration(best.seconds)}, ${best.name}${best.reached ? "" : " (never accurate; its longest run)"}`,
      ...((await judge(ours.result)) - optimum <= accuracy * optimum
        ? verdict(best.seconds / ours.seconds, 1.5)
        : { "Peer / ours": "**we were not accurate**", Bar: "" }),
    };
  },
};

export default [
  solveRace({
    name: "quantile",
    about: "The 0.9 quantile without a penalty, against the better of quantreg's methods.",
    spec: () => ({ loss: r.pinball(0.9), risk: r.mean() }),
    peers: each("quantreg", "method", ["pfn", "fn"], [0.09, 1e-2, 1e-4, 1e-6]),
    bars: [[1e-6, 5]],
    heats: [{ input: amounts(200_000, 20) }],
  }),
  solveRace({
    name: "poisson",
    about: "Poisson regression with C = 1, against the better of scikit-learn's solvers.",
    spec: (data) => ({ loss: r.poisson(), risk: r.mean(), regularizer: ridge(1, data) }),
    peers: each("poisson", "solver", ["lbfgs", "newton-cholesky"]),
    bars: [[1e-6, 2]],
    heats: [{ input: counts(200_000, 20) }],
  }),
  lassoPath,
  solveRace({
    name: "rbf-svr",
    about: "Support vector regression with an RBF kernel, C = 1 and ε = 0.1, against LIBSVM.",
    spec: (data) => ({
      loss: r.absoluteError(),
      risk: r.aboveTarget(-0.1),
      regularizer: ridge(1, data),
      kernel: r.rbf(1 / data.x.cols),
    }),
    model: kernelModel,
    peers: [peer("LIBSVM", "libsvm", [0.1, 0.03, ...LADDER])],
    bars: [[1e-4, 3]],
    heats: [{ input: wavy(8_000, 12) }],
  }),
  solveRace({
    name: "rbf-one-class",
    about: "The one-class SVM with an RBF kernel and ν = 0.1, against LIBSVM.",
    spec: ({ x }) => ({
      risk: r.cvar(0.9),
      regularizer: [r.squared(r.l2())],
      kernel: r.rbf(1 / x.cols),
      intercept: false,
    }),
    model: kernelModel,
    peers: [peer("LIBSVM", "libsvm", [1, 0.3, 0.1, 0.03, ...LADDER])],
    bars: [[1e-4, 3]],
    heats: [{ input: blobs(20_000, 16, 1) }],
  }),
  solveRace({
    name: "many-classes",
    about: "The multinomial model, against the better of scikit-learn's solvers.",
    peers: each("logistic", "solver", ["lbfgs", "newton-cg"]),
    heats: [
      { input: blobs(20_000, 16, 26), label: "C = 1", spec: multinomial(1), bars: [[1e-6, 3]] },
      { input: embeddings(8_000, 384, 40), label: "C = 30", spec: multinomial(30), bars: [[1e-6, 1.5]] },
    ],
  }),
];
