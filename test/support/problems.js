// Seeded random problems over the whole catalogue, with the kinds of data that break solvers.
import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { mersenne } from "pure-rand/generator/mersenne";

export function randomFrom(seed) {
  const source = mersenne(seed);
  const uniform = (low = 0, high = 1) => low + (high - low) * uniformFloat64(source);
  return {
    uniform,
    chance: (probability) => uniform() < probability,
    pick: (items) => items[Math.floor(uniform(0, items.length))],
    logUniform: (low, high) => Math.exp(uniform(Math.log(low), Math.log(high))),
    normal: () => Math.sqrt(-2 * Math.log(1 - uniform())) * Math.cos(2 * Math.PI * uniform()),
  };
}

const times = (count, make) => Array.from({ length: count }, (_, k) => make(k));
const normalised = (values) => {
  const total = values.reduce((sum, value) => sum + value);
  return values.map((value) => value / total);
};

export function randomData(random, mostRows) {
  const { uniform, chance, pick, logUniform, normal } = random;
  const rows = Math.round(logUniform(2, mostRows));
  const cols = Math.round(logUniform(1, rows < 100 && chance(0.3) ? 300 : 30));
  const share = pick([0.5, 0.5, 0.35, 0.1, 0.03]);
  const separation = pick([0.3, 1, 2, 4, 12]) / Math.sqrt(cols);
  const y = times(rows, (i) => (i < 2 ? 2 * i - 1 : chance(share) ? 1 : -1));

  const scaling = pick(["unit", "unit", "mixed", "mixed", "common"]);
  const common = logUniform(1e-4, 1e6);
  const shifted = chance(0.3);
  const columns = [];
  for (let j = 0; j < cols; j++) {
    const scale = scaling === "unit" ? 1 : scaling === "common" ? common : logUniform(1e-4, 1e6);
    const offset = shifted && chance(0.5) ? scale * logUniform(1, 1e4) : 0;
    const gain = separation * normal();
    const draw = (i) => normal() + gain * y[i];
    const kinds = {
      normal: draw,
      heavy: (i) => draw(i) / Math.sqrt(uniform(0.001, 1)),
      whole: (i) => Math.round(draw(i)),
      indicator: (i) => +(draw(i) > 1),
      constant: () => 1,
    };
    const kind =
      kinds[
        pick([
          "normal",
          "normal",
          "normal",
          "normal",
          "heavy",
          "whole",
          "indicator",
          chance(0.3) ? "constant" : "normal",
        ])
      ];
    columns.push(j > 0 && chance(0.05) ? pick(columns) : times(rows, (i) => scale * kind(i) + offset));
  }
  const x = times(rows, (i) => columns.map((column) => column[i]));
  if (chance(0.15)) for (let i = 2; i < rows; i++) if (chance(0.3)) x[i] = x[Math.floor(uniform(0, i))];

  const weigh = pick([
    undefined,
    undefined,
    undefined,
    () => Math.floor(uniform(0, 4)),
    () => logUniform(0.1, 10),
    () => logUniform(1e-8, 1),
  ]);
  return { x, y, ...(weigh && { weights: times(rows, (i) => weigh() || +(i < 2)) }) };
}

export function randomNorm({ uniform, pick, logUniform }) {
  const level = () => pick([uniform(), uniform(), uniform(), 0, 0.999]);
  const tau = () => pick([uniform(), uniform(), uniform(), 0, 1]);
  return pick([
    () => ({ type: "l1" }),
    () => ({ type: "l2" }),
    () => ({ type: "linf" }),
    () => ({ type: "lp", p: pick([1 + logUniform(0.05, 10), 1 + logUniform(0.05, 10), 1, 2]) }),
    () => ({ type: "cvar", alpha: level() }),
    () => ({ type: "dualCvar", alpha: level() }),
    () => ({ type: "deltoidal", tau: tau() }),
    () => ({ type: "dualDeltoidal", tau: tau() }),
  ])();
}

function randomTerm(random) {
  const type = random.pick(["ball", "penalty", "squared"]);
  const norm = randomNorm(random);
  if (type === "ball") return { type, norm, radius: random.logUniform(0.03, 30) };
  return { type, norm, weight: type === "penalty" ? random.logUniform(1e-4, 1) : random.logUniform(1e-3, 10) };
}

export function randomCoreRisk({ uniform, pick, logUniform }) {
  const type = pick([
    "hinge",
    "squaredHinge",
    "leastSquares",
    "logistic",
    "sumExp",
    "cvar",
    "logSumExp",
    "meanVariance",
  ]);
  if (type === "cvar")
    return { type, alpha: pick([uniform(0.3, 1), uniform(0.3, 1), uniform(0.8, 1), uniform(), 0.9999]) };
  return { type, t: logUniform(0.1, /inge|Squares/.test(type) ? 1e4 : 10) };
}

function randomSet(random, data) {
  const { uniform, chance, pick, logUniform } = random;
  const kept = (i) => (data.weights?.[i] ?? 1) > 0;
  const rows = data.y.length;
  const scenario = (gaps) =>
    normalised(times(rows, (i) => (kept(i) && (i < 2 || !chance(gaps)) ? uniform(0.1, 1) : 0)));
  const probabilities = () => times(pick([1, 2, 3]), () => scenario(pick([0, 0.5])));
  const scale = () => logUniform(0.03, 1) / rows;
  const set = pick([
    () => ({ type: "simplex" }),
    () => ({ type: "scenarios", probabilities: probabilities() }),
    () => ({ type: "mixture", probabilities: probabilities() }),
    () => ({ type: "distance", norm: randomNorm(random), scale: chance(0.5) ? scale() : times(rows, scale) }),
    ...["kl", "chi2", "totalVariation", "hellinger", "burg"].map((phi) => () => ({
      type: "divergence",
      phi,
      radius: logUniform(0.003, 1),
    })),
  ])();
  if (/scenarios|mixture/.test(set.type) || !chance(0.25)) return set;

  // Bounds around the values under p, so that the set is not empty.
  const total = (label, value) =>
    data.y.reduce((sum, y, i) => sum + (y === label ? (data.weights?.[i] ?? 1) * value(i) : 0), 0);
  const around = (centre) => ({
    min: centre - uniform(0.01, 0.3) * Math.abs(centre),
    max: centre + uniform(0.01, 0.3) * Math.abs(centre),
  });
  const mass = (label) => total(label, () => 1);
  const constraint = chance(0.5)
    ? { type: "classRatio", ...around(mass(1) / mass(-1)) }
    : { type: "featureMean", label: 1, feature: 0, ...around(total(1, (i) => data.x[i][0]) / mass(1)) };
  return { ...set, constraints: [constraint] };
}

export function randomRisk(random, data, depth = 0) {
  const { uniform, pick, logUniform } = random;
  const inner = () => randomRisk(random, data, depth + 1);
  const deviation = () =>
    pick([
      ...["variance", "stdDev", "absDev", "medianDev", "gini"].map((type) => ({ type })),
      { type: "huber", l: -logUniform(0.1, 3), r: logUniform(0.1, 3) },
    ]);
  const simple = [
    () => randomCoreRisk(random),
    () => pick([{ type: "aboveTarget", t: pick([0, uniform(-1, 2), 1]) }, { type: "max" }, { type: "mean" }]),
    () => ({
      type: "mixedCvar",
      alphas: times(3, () => uniform(0.3, 1)),
      weights: normalised(times(3, () => uniform())),
    }),
    () => ({ type: pick(["meanStdDev", "meanAbsDev", "meanMedianDev", "meanGini"]), t: logUniform(0.3, 5) }),
    () => ({ type: "meanSemiDev", t: logUniform(0.3, 5), k: pick([1, 2, uniform(1, 5)]) }),
    () => ({
      type: "sum",
      terms: [
        { weight: 1, risk: randomCoreRisk(random) },
        { weight: uniform(), risk: deviation() },
      ],
    }),
    () => ({ type: "envelope", set: randomSet(random, data) }),
    () => ({ type: "worstCase", of: randomCoreRisk(random), over: randomSet(random, data) }),
  ];
  const nesting = [
    () => ({ type: "oce", of: inner() }),
    () => ({ type: "sum", terms: times(2, () => ({ weight: pick([uniform(), uniform(), 0.5, 0]), risk: inner() })) }),
    () => ({ type: "maxOf", risks: times(2, inner) }),
  ];
  return pick(depth < 2 ? [...simple, ...nesting] : simple)();
}

/** `core` keeps to the eight risks of the paper's section 3.1. */
export function randomProblem(seed, { core = false, mostRows = 300 } = {}) {
  const random = randomFrom(seed);
  const { chance, pick } = random;
  const data = randomData(random, mostRows);
  const spec = {
    risk: core ? randomCoreRisk(random) : randomRisk(random, data),
    regularizer: times(pick([1, 1, 1, 1, 1, 1, 2, 2, 0]), () => randomTerm(random)),
    ...(chance(0.2) && { intercept: false }),
    ...(chance(0.15) && (chance(0.5) ? { nonnegative: true } : { signs: data.x[0].map(() => pick([1, -1, 0])) })),
  };
  return { data, spec };
}

/** The same rows in compressed form. */
export function compressed(x) {
  const entries = x.map((row) => [...row.entries()].filter(([, value]) => value !== 0));
  const indptr = new Int32Array(x.length + 1);
  for (const [i, row] of entries.entries()) indptr[i + 1] = indptr[i] + row.length;
  const flat = entries.flat();
  return {
    rows: x.length,
    cols: x[0].length,
    indptr,
    indices: Int32Array.from(flat, ([j]) => j),
    values: Float64Array.from(flat, ([, value]) => value),
  };
}

/** Labels for a loss, given scores of about unit size. */
function randomLabels({ normal, pick, logUniform, uniform }, type, scores) {
  if (type === "logLoss" || type === "margin")
    return scores.map((s, i) => (i < 2 ? 2 * i - 1 : Math.sign(s + normal())));
  if (type === "poisson")
    return scores.map((s, i) => +(i === 0) + Math.floor(-Math.log(1 - uniform()) * Math.exp(Math.tanh(s))));
  const classes = Math.min(scores.length, pick([2, 3, 6]));
  if (type.startsWith("multiclass"))
    return scores.map((s, i) => (i < classes ? i : Math.floor((classes * (1 + Math.tanh(s + normal()))) / 2.0001)));
  const [unit, level, noise] = [pick([1, 1, logUniform(1e-3, 1e5)]), pick([0, 0, 100]), pick([0.01, 0.5, 3])];
  return scores.map((s) => unit * (level + s + noise * normal()));
}

/** Any loss, with a monotone risk, and at times an offset and constraints. */
export function randomTask(seed, { mostRows = 100 } = {}) {
  const random = randomFrom(seed);
  const { chance, pick, uniform, logUniform, normal } = random;
  const { y: sides, ...data } = randomData(random, mostRows);
  const loss = pick([
    ...["margin", "logLoss", "absoluteError", "squaredError", "poisson", "multiclassLogLoss", "multiclassMargin"].map(
      (type) => ({ type }),
    ),
    { type: "pinball", tau: uniform(0.02, 0.98) },
    { type: "huberError", delta: logUniform(0.1, 3) },
  ]);
  const hasClasses = loss.type.startsWith("multiclass");
  if (hasClasses) data.x = data.x.map((row) => row.slice(0, 12));
  data.y = randomLabels(
    random,
    loss.type,
    sides.map((side) => side + 0.5 * normal()),
  );
  data.weights &&= data.weights.map((weight, i) => weight || +(i < 6));
  if (!hasClasses && chance(0.2)) data.offset = sides.map(() => 0.3 * normal());
  const tail = () => ({ type: "cvar", alpha: uniform(0.3, 0.95) });
  const over = {
    type: "divergence",
    phi: pick(["kl", "chi2", "totalVariation", "hellinger", "burg"]),
    radius: logUniform(0.01, 0.5),
  };
  const risk = pick([
    ...(/argin/.test(loss.type) ? [{ type: "hinge", t: 1 }] : times(4, () => ({ type: "mean" }))),
    tail(),
    { type: "max" },
    { type: "aboveTarget", t: uniform(-0.3, 1) },
    { type: "meanSemiDev", t: uniform(0.2, 1), k: pick([1, 2]) },
    { type: "worstCase", of: /argin/.test(loss.type) ? tail() : { type: "mean" }, over },
  ]);
  const constraint = () =>
    chance(0.5)
      ? {
          type: "linear",
          coefficients: data.x[0].map(normal),
          ...pick([{ min: uniform() }, { max: -uniform() }, { min: 0, max: 0 }]),
        }
      : {
          type: "riskBound",
          risk: tail(),
          rows: sides.map((_, i) => +(i === 0 || chance(0.4))),
          max: logUniform(0.1, 10),
        };
  const spec = {
    loss,
    risk,
    regularizer: times(pick([1, 1, 1, 2]), () => randomTerm(random)),
    ...(chance(0.2) && { intercept: false }),
    ...(!hasClasses && chance(0.2) && { constraints: times(pick([1, 2]), constraint) }),
  };
  return { data, spec };
}

function randomGroupNorm(random, cols) {
  const { chance, uniform, logUniform } = random;
  const weights = (count) => times(count, () => logUniform(0.2, 5));
  if (chance(0.35)) return { type: "sortedL1", weights: weights(Math.ceil(uniform(0, 12))).sort((a, b) => b - a) };
  const count = Math.ceil(uniform(0, Math.min(cols, 20)));
  const groups = times(cols, (j) => (j === 0 ? count - 1 : Math.floor(uniform(0, count))));
  const outer = chance(0.4) ? { type: "l1" } : randomNorm(random);
  return { type: "grouped", outer, groups, ...(chance(0.5) && { weights: weights(count) }) };
}

/** A norm on groups or on sorted magnitudes, a risk of pairs, or several kernels. */
export function randomExtension(seed, { mostRows = 100 } = {}) {
  const random = randomFrom(seed + 1e6);
  const { chance, pick, logUniform, uniform } = random;
  const kind = ["groups", "pairs", "kernels"][seed % 3];
  const { data, spec } =
    kind !== "pairs" && chance(0.5) ? randomTask(seed, { mostRows }) : randomProblem(seed, { core: true, mostRows });
  const cols = data.x[0].length;
  if (kind === "pairs") return { data, spec: { ...spec, loss: { type: "pairwiseMargin" } } };
  if (kind === "groups") {
    const [first = randomTerm(random), ...others] = spec.regularizer;
    return { data, spec: { ...spec, regularizer: [{ ...first, norm: randomGroupNorm(random, cols) }, ...others] } };
  }
  const kernel = () => ({
    ...pick([{ type: "rbf" }, { type: "rbf", gamma: logUniform(0.01, 1) / cols }, { type: "linear" }]),
    ...(chance(0.6) && { columns: times(pick([1, 2, 3]), () => Math.floor(uniform(0, cols))) }),
  });
  // A kernel takes its columns on one scale.
  const spans = data.x[0].map((first, j) => Math.max(...data.x.map((row) => Math.abs(row[j] - first))) || 1);
  const x = data.x.map((row) => row.map((value, j) => (2 * (value - data.x[0][j])) / spans[j]));
  const { loss, risk, intercept } = spec;
  const regularizer = [randomTerm(random)];
  return {
    data: { ...data, x },
    spec: { loss, risk, intercept, regularizer, kernels: times(pick([1, 2, 4, 6]), kernel) },
  };
}
