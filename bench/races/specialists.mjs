import { cvar, hinge, l1, l2, logistic, penalty, squared, squaredHinge } from "../../dist/index.js";
import { correlated, heavyTailed, oneHot, text, weaklyCorrelated } from "../lib/generated.mjs";
import { peer, solveRace } from "../lib/race.mjs";
import { real } from "../lib/real.mjs";

const LADDER = [3, 1, 0.3, 0.1, 0.03, 0.01, 3e-3, 1e-3, 3e-4, 1e-4, 3e-5, 1e-5, 3e-6, 1e-6, 1e-7, 1e-8];
const from = (loosest) => LADDER.filter((tolerance) => tolerance <= loosest);
const liblinear = (loosest) => [peer("LIBLINEAR", "liblinear", from(loosest))];
const on = (...inputs) => inputs.map((input) => ({ input }));

// LIBLINEAR penalises its intercept, so it is raced without one.
const hingeSvm = ({ x }) => ({ risk: hinge(x.rows), regularizer: [squared(l2())], intercept: false });
const spam = real("spamassassin_tfidf.libsvm.gz");

export default [
  solveRace({
    name: "tall-hinge",
    about: "The C-SVM with C = 1 on tall dense data, against LIBLINEAR.",
    spec: hingeSvm,
    peers: liblinear(3),
    bars: [
      [1e-3, 20],
      [1e-6, 20],
    ],
    heats: on(correlated(200_000, 40), heavyTailed(200_000, 40)),
  }),
  solveRace({
    name: "tall-logistic",
    about: "Logistic regression with C = 1, against the better of scikit-learn's solvers.",
    spec: ({ x }) => ({ risk: logistic(), regularizer: [squared(l2(), 1 / x.rows)] }),
    peers: ["newton-cholesky", "lbfgs"].map((solver) => peer(solver, "logistic", from(0.01), { solver })),
    bars: [[1e-6, 2]],
    heats: on(correlated(200_000, 40), heavyTailed(200_000, 40), weaklyCorrelated(200_000, 40)),
  }),
  solveRace({
    name: "text-hinge",
    about: "The C-SVM with C = 1 on text, against LIBLINEAR.",
    spec: hingeSvm,
    peers: liblinear(3),
    bars: [
      [1e-3, 1],
      [1e-6, 2],
    ],
    heats: on(text(30_000, 60_000), spam),
  }),
  solveRace({
    name: "one-hot-hinge",
    about: "The C-SVM with C = 1 on sparse 0/1 columns, against LIBLINEAR.",
    spec: hingeSvm,
    peers: liblinear(1),
    bars: [[1e-6, 2]],
    heats: on(real("adult_onehot.libsvm.gz"), oneHot(50_000, 120)),
  }),
  solveRace({
    name: "sparse-l1",
    about: "The squared hinge with an `l1` penalty and C = 1 on text, against LIBLINEAR.",
    spec: ({ x }) => ({ risk: squaredHinge(2 * x.rows), regularizer: [penalty(l1())], intercept: false }),
    peers: liblinear(0.01),
    bars: [[1e-6, 2]],
    heats: on(text(30_000, 60_000), spam),
  }),
  solveRace({
    name: "text-nu-svm",
    about: "The ν-SVM with ν = 0.3 on text, against LIBSVM.",
    spec: () => ({ risk: cvar(0.7), regularizer: [squared(l2())] }),
    peers: [peer("LIBSVM", "libsvm", [1e-3, 1e-4, 1e-5, 1e-6, 1e-7])],
    bars: [[1e-6, 50]],
    heats: on(text(4_000, 30_000), real(spam.file, { rows: 4_000 })),
  }),
];
