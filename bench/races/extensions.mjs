import * as r from "../../dist/index.js";
import { correlated, curved } from "../lib/generated.mjs";
import { kernelModel, peer, solveRace } from "../lib/race.mjs";

const peers = ["Clarabel", "ECOS"].map((name) =>
  peer(name, "conic", [1e-4, 1e-6, 1e-8], { solver: name.toUpperCase() }),
);
const ridge = [r.squared(r.l2(), 0.01)];
const kernels = [
  ...[0.03, 0.3].map((gamma) => r.rbf(gamma)),
  ...[0, 3, 6].map((from) => ({ ...r.rbf(0.3), columns: [from, from + 1, from + 2] })),
];

/** Caps the worst fifth of the negative rows' margins, and the sum of the weights. */
const caps = ({ x, y }) => [
  r.riskBound(r.cvar(0.8), 0, { rows: Array.from(y, (label) => +(label < 0)) }),
  r.linearConstraint(Array(x.cols).fill(1), { min: -0.1, max: 0.1 }),
];

const race = (name, about, input, specs, more) =>
  solveRace({
    name,
    about: `${about}, against the better of Clarabel and ECOS.`,
    peers,
    bars: [[1e-6, 10]],
    heats: Object.entries(specs).map(([label, spec]) => ({ input, label, spec })),
    ...more,
  });

export default [
  race(
    "kernels",
    "Five RBF kernels, whose factors the peers get for nothing",
    curved(1_000, 10),
    {
      l1: ({ y }) => ({ risk: r.hinge(y.length), regularizer: [r.squared(r.l1())], kernels }),
      deltoidal: () => ({ risk: r.cvar(0.5), regularizer: [r.ball(r.deltoidal(0.7))], kernels }),
    },
    { bars: [[1e-4, 10]], model: kernelModel },
  ),
  race("constraints", "A bound on a CVaR and a linear constraint", correlated(5_000, 30), {
    hinge: (data) => ({ risk: r.hinge(), regularizer: ridge, constraints: caps(data) }),
    logSumExp: (data) => ({ risk: r.logSumExp(), regularizer: [r.ball(r.l1(), 3)], constraints: caps(data) }),
  }),
  race("pairs", "About 300 × 300 pairs", correlated(600, 30), {
    hinge: () => ({ loss: r.pairwiseMargin(), risk: r.hinge(), regularizer: ridge }),
    cvar: () => ({ loss: r.pairwiseMargin(), risk: r.cvar(0.5), regularizer: [r.ball(r.l1())] }),
  }),
];
