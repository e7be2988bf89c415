// The trials of bench/when-it-helps.mjs: how the rows are split and spoilt, which models compete, and what is measured.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { bestAlpha, bestTau, cvarNorm, deltoidal, evaluate, l1 } from "../../dist/index.js";
import { readTable } from "../../dist/node.js";
import { randomNumbers } from "./generated.mjs";

/** `group` and `drift` name columns; a numeric group column is cut into thirds. */
export const DATA_SETS = [
  { name: "credit", file: "credit_data.csv.gz", group: "Job", drift: "Seniority" },
  { name: "german", file: "german_credit.csv.gz", group: "housing", drift: "duration" },
  { name: "adult", file: "adult.csv.gz", group: "relationship", drift: "age" },
  { name: "wdbc", file: "wdbc.csv", group: "mean texture", drift: "mean texture" },
  { name: "sonar", file: "sonar.csv.gz", group: "V20", drift: "V20" },
];

const MOST_TRAINING_ROWS = 600;
const MOST_TEST_ROWS = 3000;

export async function readRows(folder, file) {
  if (!existsSync(join(folder, file))) throw new Error(`${file} is not in ${folder}`);
  const { rowCount, columns } = await readTable(join(folder, file));
  const cell = ({ numbers, codes, words }, row) => (codes?.[row] >= 0 ? words[codes[row]] : numbers[row]);
  return Array.from({ length: rowCount }, (_, row) =>
    Object.fromEntries(columns.map((one) => [one.name, cell(one, row)])),
  );
}

export function drawSplit(set, seed) {
  const random = randomNumbers(seed);
  const keyed = set.rows.map((row) => [random.uniform(), row]);
  const rows = keyed.sort(([a], [b]) => a - b).map(([, row]) => row);
  const size = Math.min(MOST_TRAINING_ROWS, Math.round(0.6 * rows.length));
  const numeric = Object.keys(rows[0]).filter(
    (name) => name !== "label" && rows.some((row) => Number.isFinite(row[name])),
  );
  return { ...set, rows, numeric, random, train: rows.slice(0, size), test: rows.slice(size, size + MOST_TEST_ROWS) };
}

const mean = (values) => values.reduce((a, b) => a + b) / values.length;
const sortedValues = (rows, column) => Float64Array.from(rows.map((row) => row[column]).filter(Number.isFinite)).sort();
const quantile = (rows, column, share) => sortedValues(rows, column).at(share * sortedValues(rows, column).length);

function deviation(rows, column) {
  const values = sortedValues(rows, column);
  const centre = mean(values);
  return Math.sqrt(mean(values.map((value) => (value - centre) ** 2)));
}

const mapRows = (split, change) => ({ ...split, train: split.train.map(change), test: split.test.map(change) });

function withGroups(split) {
  const { group, numeric, train } = split;
  const cuts = numeric.includes(group) && [1 / 3, 2 / 3].map((share) => quantile(train, group, share));
  const groupOf = (row) => (cuts ? `third ${cuts.filter((cut) => row[group] > cut).length + 1}` : String(row[group]));
  const sizes = new Map();
  for (const row of train) sizes.set(groupOf(row), (sizes.get(groupOf(row)) ?? 0) + 1);
  // A group under 5% joins the largest, since its error rate would be mostly luck.
  const [[largest]] = [...sizes].sort((a, b) => b[1] - a[1]);
  return mapRows(split, (row) => ({
    ...row,
    band: sizes.get(groupOf(row)) >= train.length / 20 ? groupOf(row) : largest,
  }));
}

/** Training rows come mostly from below the median of a column, and test rows mostly from above it. */
function withDrift(split) {
  const { rows, drift, random } = split;
  const median = quantile(rows, drift, 0.5);
  const [train, test] = [[], []];
  for (const row of rows) (random.uniform() < (row[drift] <= median ? 0.9 : 0.1) ? train : test).push(row);
  return { ...split, train: train.slice(0, MOST_TRAINING_ROWS), test: test.slice(0, MOST_TEST_ROWS) };
}

/** In the test rows, every other numeric column is off by up to two of its deviations, at random. */
function withNoise(split) {
  const { train, numeric, random } = split;
  const sizes = numeric.filter((_, j) => j % 2 === 0).map((column) => [column, 2 * deviation(train, column)]);
  const blur = (row, [column, size]) => [column, Number(row[column]) + size * (2 * random.uniform() - 1)];
  const noisy = (row) => ({ ...row, ...Object.fromEntries(sizes.map((pair) => blur(row, pair))) });
  return { ...split, sizes, clean: split.test, test: split.test.map(noisy) };
}

function withFlips(split) {
  const [first, second] = new Set(split.rows.map(({ label }) => label));
  const flip = (row) => (split.random.uniform() < 0.15 ? { ...row, label: row.label === first ? second : first } : row);
  return { ...split, train: split.train.map(flip) };
}

const withJunk = (split) =>
  mapRows({ ...split, test: split.test.slice(0, 1000) }, (row) => ({
    ...row,
    ...Object.fromEntries(Array.from({ length: 60 }, (_, j) => [`junk${j}`, split.random.normal()])),
  }));

const AUC = {
  name: "AUC in points (more is better)",
  of: (model, { test }) => (model ? 100 * evaluate(model, test).auc : 50),
  digits: 2,
};
const CLEAN_AUC = { ...AUC, name: "AUC without the noise", of: (model, { clean }) => AUC.of(model, { test: clean }) };
const ERRORS = { name: "errors in percent", of: (model, { test }) => 100 - 100 * evaluate(model, test).accuracy };
const WORST_ERRORS = {
  name: "errors of the worst group in percent",
  of: (model, { test }) =>
    100 - 100 * Math.min(...evaluate(model, test, { by: "band" }).groups.map((one) => one.accuracy)),
};
const COEFFICIENTS = { name: "coefficients other than 0", of: (model) => model.coefficients()[0].terms.length };

/** The mean of the worst tenth of the log losses. */
const TAIL = {
  name: "mean log loss of the worst tenth",
  digits: 3,
  of(model, { test }) {
    const ofTruth = model.probability(test).map((p, i) => (test[i].label === model.classes[1] ? p : 1 - p));
    return mean(
      ofTruth
        .sort()
        .slice(0, test.length / 10)
        .map((p) => -Math.log(Math.max(p, 1e-15))),
    );
  },
};

/** The same for the distance to the boundary on its wrong side, which is the loss that the ν-SVM attends to. */
const MARGIN_TAIL = {
  name: "mean of the worst tenth of the margin losses, in deviations of the scores",
  digits: 3,
  of(model, { test }) {
    const scores = model.score(test);
    const spread = deviation(
      Array.from(scores, (score) => ({ score })),
      "score",
    );
    const margins = scores.map((score, i) => (test[i].label === model.classes[1] ? score : -score) / spread);
    return -mean(margins.sort().slice(0, test.length / 10));
  },
};

const logistic = { preset: "logistic" };
const tail = { preset: "nu-svm", classWeights: "balanced" };
const BASELINES = [
  ["logistic", logistic],
  ["c-svm", { preset: "c-svm" }],
];
const SHIFTS = [0.02, 0.1].map((shift) => [`logistic, shift ${shift}`, logistic, { shift }]);
const CALIBRATED = { costs: { missed: 1, falseAlarm: 1 }, folds: 3 };

function norms({ train }) {
  const width = Object.keys(train[0]).length - 1;
  return [
    ["logistic, l1", { ...logistic, norm: l1() }],
    ["balanced nu-svm", tail],
    ["balanced nu-svm, l1", { ...tail, norm: l1() }],
    ["balanced nu-svm, cvar norm", { ...tail, norm: cvarNorm(bestAlpha(width)) }],
    ["balanced nu-svm, deltoidal", { ...tail, norm: deltoidal(bestTau(width)) }],
  ];
}

/** A method is [name, the options that are tuned, guards], or the name alone for the default search. The first is the one that the others are measured from. */
export const TRIALS = [
  {
    name: "Data as it is",
    split: (split) => split,
    methods: (split) => [...BASELINES, ["squared-svm", {}], ...norms(split), ["tune"]],
    measures: [AUC],
  },
  {
    name: "Tail losses",
    split: (split) => split,
    methods: () => [...BASELINES, ["balanced nu-svm", tail], ...SHIFTS],
    options: CALIBRATED,
    measures: [MARGIN_TAIL, TAIL],
  },
  {
    name: "Groups",
    split: withGroups,
    methods: () => [
      ...BASELINES,
      ...[1, 0.5].map((share) => [
        `logistic, worst group at a share of ${share}`,
        logistic,
        { worstGroup: "band", worstGroupShare: share },
      ]),
    ],
    options: CALIBRATED,
    measures: [WORST_ERRORS, ERRORS],
  },
  {
    name: "A shifted population",
    split: withDrift,
    methods: () => [...BASELINES, ["balanced nu-svm", tail], ...SHIFTS],
    measures: [AUC],
  },
  {
    name: "Noisy test features",
    split: withNoise,
    methods: ({ sizes }) => [
      ...BASELINES,
      ...[0.02, 0.1].map((share) => [
        `logistic, noise at ${share} of its size`,
        logistic,
        { noise: Object.fromEntries(sizes.map(([column, size]) => [column, share * size])) },
      ]),
    ],
    measures: [AUC, CLEAN_AUC],
  },
  {
    name: "15% of the training labels flipped",
    split: withFlips,
    methods: () => [...BASELINES, ["balanced nu-svm", tail], ...SHIFTS],
    measures: [AUC],
  },
  {
    name: "60 useless columns",
    split: withJunk,
    methods: (split) => [...BASELINES, ...norms(split), ["tune"]],
    measures: [AUC, COEFFICIENTS],
  },
];
