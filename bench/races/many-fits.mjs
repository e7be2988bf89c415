import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import {
  ball,
  bestAlpha,
  cvar,
  cvarNorm,
  evaluate,
  hinge,
  l1,
  l2,
  logistic,
  parseTable,
  path,
  penalty,
  solve,
  squared,
  tune,
  validate,
} from "../../dist/index.js";
import { correlated, heavyTailed, randomNumbers, text } from "../lib/generated.mjs";
import { duration, gain, shape, verdict } from "../lib/markdown.mjs";
import { real } from "../lib/real.mjs";

const here = (file) => fileURLToPath(new URL(file, import.meta.url));
const mean = (values) => values.reduce((a, b) => a + b) / values.length;

const columnsOf = ({ x: { rows, cols, values }, y }) =>
  Object.fromEntries([
    ...Array.from({ length: cols }, (_, j) => [`x${j}`, new Float64Array(rows).map((_, i) => values[i * cols + j])]),
    ["label", y],
  ]);

const alphasFor = ({ x: { cols } }) => [0, bestAlpha(cols), 1 - 1 / cols];

/** HiGHS's mean time for one of the problems, under each of its settings. */
async function highsPerFit(bench, data, nus) {
  const specs = nus.flatMap((nu) =>
    alphasFor(data).map((alpha) => ({
      risk: cvar(1 - nu),
      regularizer: [ball(cvarNorm(alpha))],
    })),
  );
  const means = {};
  for (const [name, presolve] of [
    ["HiGHS simplex", "choose"],
    ["HiGHS simplex, no presolve", "off"],
  ]) {
    const setting = { tolerance: 1e-7, options: { solver: "simplex", presolve } };
    const runs = [];
    for (const spec of specs) runs.push(await bench.peers.run("highs", data, spec, setting));
    means[name] = mean(runs.map(({ seconds }) => seconds));
  }
  return Object.entries(means);
}

/** The computation of Table 7: leave-one-out at each ν, under l2 and three CVaR norms. */
async function leaveEachOut(data, nus) {
  const table = columnsOf(data);
  let [fits, problems] = [0, 0];
  for (const nu of nus)
    for (const norm of [l2(), ...alphasFor(data).map(cvarNorm)]) {
      const spec = { risk: cvar(1 - nu), regularizer: [ball(norm)] };
      const validation = await validate(table, { spec, scale: "none", folds: "loo", threads: 1 });
      [fits, problems] = [fits + validation.fits, problems + validation.rows];
    }
  return { fits, problems };
}

function wholeCommand() {
  const start = performance.now();
  const output = execFileSync(process.execPath, [here("../../bin/risksvm.cjs"), "reproduce", "7", "--json"]);
  return { seconds: (performance.now() - start) / 1000, result: JSON.parse(output) };
}

const TABLE_7_NUS = [0.01, 0.05, 0.1, 0.3, 0.5, 0.7];

const leaveOneOut = {
  name: "leave-one-out",
  about:
    "The paper's Table 7, and the same on a second table, against one HiGHS solve of the small linear program for " +
    "each problem. HiGHS is timed once for each ν and α, and charged that for every row.",
  async *run(bench) {
    for (const [name, file, nus, command] of [
      ["wdbc", "wdbc.csv", TABLE_7_NUS],
      ["wdbc, `risksvm reproduce 7` from start to exit", "wdbc.csv", TABLE_7_NUS, wholeCommand],
      ["sonar", "sonar.csv.gz", [0.3, 0.5, 0.7]],
    ]) {
      const data = bench.wants(name) && !(command && bench.cpu) && real(file).load(bench);
      if (!data) continue;
      const { seconds, result } = command ? command() : await bench.time(() => leaveEachOut(data, nus), 4);
      const { fits, problems } = result;
      const row = { Input: name, Problems: problems, "Our fits": fits, Ours: duration(seconds) };
      if (bench.ours) yield row;
      else
        for (const [peer, each] of await highsPerFit(bench, data, nus))
          yield { ...row, Peer: `${duration(each * problems)}, ${peer}`, ...verdict((each * problems) / seconds, 20) };
    }
  },
};

function libsvmTable({ x: { indptr, indices, values }, y }) {
  const pairsOf = (i) =>
    Array.from(indices.subarray(indptr[i], indptr[i + 1]), (j, k) => `${j + 1}:${values[indptr[i] + k]}`);
  return parseTable(Array.from(y, (label, i) => `${label} ${pairsOf(i).join(" ")}\n`).join(""), { format: "libsvm" });
}

/** A preset's options, and the spec that it stands for at a value of its parameter. */
const PATHS = {
  "ν-SVM": [{ preset: "nu-svm" }, (nu) => ({ risk: cvar(1 - nu), regularizer: [squared(l2())] })],
  "ν-SVM, l1": [{ preset: "nu-svm", norm: l1() }, (nu) => ({ risk: cvar(1 - nu), regularizer: [ball(l1())] })],
  "C-SVM": [{ preset: "c-svm" }, (c, rows) => ({ risk: hinge(c * rows), regularizer: [squared(l2())] })],
  logistic: [{ preset: "logistic" }, (c, rows) => ({ risk: logistic(), regularizer: [squared(l2(), 1 / (c * rows))] })],
  "logistic, l1": [
    { preset: "logistic", norm: l1() },
    (c, rows) => ({ risk: logistic(), regularizer: [penalty(l1(), 1 / (c * rows))] }),
  ],
};

const paths = {
  name: "path",
  about:
    "`path` over its own choice of 50 values of ν or C, without folds, against a cold `solve` at each value. Both " +
    "sides must prove the same objectives.",
  async *run(bench) {
    for (const [input, ...models] of [
      [real("wdbc_std.csv"), "ν-SVM", "ν-SVM, l1", "C-SVM", "logistic", "logistic, l1"],
      [heavyTailed(20_000, 40), "ν-SVM", "ν-SVM, l1", "C-SVM", "logistic", "logistic, l1"],
      [text(4_000, 30_000), "ν-SVM", "C-SVM", "logistic", "logistic, l1"],
    ]) {
      const wanted = models.filter((model) => bench.wants(`${input.name}, ${model}`));
      const data = wanted.length > 0 && input.load(bench);
      if (!data) continue;
      const table = data.x.indptr ? await libsvmTable(data) : columnsOf(data);
      for (const model of wanted) {
        const [preset, specAt] = PATHS[model];
        const options = { ...preset, scale: "none", folds: 0, threads: 1 };
        const values = (await path(table, { ...options, count: 50 })).points.map(({ value }) => value);
        const warm = await bench.time(() => path(table, { ...options, values }));
        const cold = await bench.time(() => values.map((value) => solve(data, specAt(value, data.x.rows))));
        const agree = warm.result.points.every(({ status, objective }, k) => {
          const other = cold.result[k];
          return status === other.status && !(Math.abs(objective / other.objective - 1) > 2e-6);
        });
        yield {
          Input: `${input.name}, ${model}`,
          Size: shape(data.x),
          Path: duration(warm.seconds),
          "Cold solves": duration(cold.seconds),
          ...(agree ? gain(cold.seconds / warm.seconds, 5) : { Gain: "**they disagree**", Bar: "" }),
        };
      }
    }
  },
};

/** A file's lines, dealt into 70% to train on and 30% to test on. `keep` is the chance that a positive row stays. */
function splitFile(file, positive, keep = 1) {
  const [header, ...lines] = gunzipSync(readFileSync(file)).toString().trimEnd().split("\n");
  const { uniform } = randomNumbers(1);
  const parts = [[header], [header]];
  for (const line of lines)
    if (!line.endsWith(`,${positive}`) || uniform() < keep) parts[+(uniform() > 0.7)].push(line);
  return parts.map((part) => `${part.join("\n")}\n`);
}

function gridSearch(bench, texts, ...rest) {
  const folder = mkdtempSync(join(tmpdir(), "risksvm-bench-"));
  try {
    const files = texts.map((_, k) => join(folder, `${k}.csv`));
    for (const [k, file] of files.entries()) writeFileSync(file, texts[k]);
    const call = [here("../peers/grid_search.py"), ...files, ...rest.map(String)];
    return JSON.parse(execFileSync(bench.peers.python, call, { env: bench.peers.env }));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const tuning = {
  name: "tune",
  about:
    "`tune` with its defaults, against a scikit-learn pipeline with a grid search of as many candidates and " +
    "calibration, on two cores. AUC and the mean probability are on 30% of the rows, held out.",
  cores: 2,
  async *run(bench) {
    const threads = bench.cpu ? 1 : 2;
    for (const [name, file, positive, keep] of [
      ["german_credit", "german_credit.csv.gz", "bad"],
      ["credit_data", "credit_data.csv.gz", "bad"],
      ["credit_data, 5% bad", "credit_data.csv.gz", "bad", 0.134],
      ["adult", "adult.csv.gz", ">50K"],
    ]) {
      if (!bench.wants(name) || !bench.find(file)) continue;
      const texts = splitFile(bench.find(file), positive, keep);
      const [train, test] = await Promise.all(texts.map((part) => parseTable(part)));
      const { seconds, result } = await bench.time(() => tune(train, { threads }), 4);
      const { auc, meanProbability, rate } = evaluate(result, test);
      const { length } = result.data.tuning.candidates;
      const peer = bench.ours ? undefined : gridSearch(bench, texts, positive, length, threads);
      const peerSeconds = bench.cpu ? peer?.cpu : peer?.wall;
      yield {
        Input: name,
        Candidates: length,
        AUC: auc.toFixed(4),
        "Mean probability / rate": `${meanProbability.toFixed(3)} / ${rate.toFixed(3)}`,
        Ours: duration(seconds),
        ...(peer && {
          "Peer's AUC": peer.auc.toFixed(4),
          Peer: duration(peerSeconds),
          ...verdict(peerSeconds / seconds, 2),
        }),
      };
    }
  },
};

const twoCores = {
  name: "two-cores",
  about: "Ten-fold `validate` of a large problem on two threads, against the same on one. It needs the wall clock.",
  cores: 2,
  async *run(bench) {
    const adult = bench.find("adult.csv.gz");
    for (const [name, load, options] of [
      ["correlated 200,000 × 40, c-svm", () => columnsOf(correlated(200_000, 40).load()), { preset: "c-svm" }],
      ["adult, nu-svm", () => adult && parseTable(gunzipSync(readFileSync(adult))), { nu: 0.42 }],
    ]) {
      const table = !bench.cpu && bench.wants(name) && (await load());
      if (!table) continue;
      const timed = (threads) => bench.time(() => validate(table, { ...options, folds: 10, threads }), 5);
      const [one, two] = [await timed(1), await timed(2)];
      yield {
        Input: name,
        "One thread": duration(one.seconds),
        Two: duration(two.seconds),
        "Same result": JSON.stringify(one.result) === JSON.stringify(two.result) ? "yes" : "**no**",
        ...gain(one.seconds / two.seconds, 1.6),
      };
    }
  },
};

export default [leaveOneOut, paths, tuning, twoCores];
