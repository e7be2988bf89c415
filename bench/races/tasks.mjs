import * as r from "../../dist/index.js";
import { amounts, blobs, counts, embeddings, wavy } from "../lib/generated.mjs";
import { kernelModel, peer, solveRace } from "../lib/race.mjs";

const LADDER = [1e-2, 3e-3, 1e-3, 3e-4, 1e-4, 3e-5, 1e-5, 3e-6, 1e-6, 1e-7, 1e-8];
const each = (adapter, key, values, ladder = LADDER) =>
  values.map((value) => peer(value, adapter, ladder, { [key]: value }));
const ridge = (cost, { x }) => [r.squared(r.l2(), 1 / (cost * x.rows))];
const multinomial = (cost) => (data) => ({
  loss: r.multiclassLogLoss(),
  risk: r.mean(),
  regularizer: ridge(cost, data),
});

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
  solveRace({
    name: "rbf-svr",
    about: "Support vector regression with an RBF kernel, C = 1 and ε = 0.1, against LIBSVM and scikit-learn-intelex.",
    spec: (data) => ({
      loss: r.absoluteError(),
      risk: r.aboveTarget(-0.1),
      regularizer: ridge(1, data),
      kernel: r.rbf(1 / data.x.cols),
    }),
    model: kernelModel,
    peers: [peer("LIBSVM", "libsvm", [0.1, 0.03, ...LADDER])],
    bars: [[1e-4, 3]],
    heats: [
      { input: wavy(8_000, 12) },
      {
        input: wavy(8_000, 12),
        peers: [peer("scikit-learn-intelex", "libsvm", [0.1, 0.03, ...LADDER], { intel: true })],
        bars: [[1e-4, 1.5]],
      },
    ],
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
