// Which norm is best over several kernels or over curves, and does training on pairs raise the AUC? Prints a Markdown table.
// Usage: node bench/norms-over-parts.mjs FOLDER, where FOLDER holds the files named in lib/trials.mjs.
import { program } from "commander";
import * as r from "../dist/index.js";
import { printRow } from "./lib/markdown.mjs";
import { DATA_SETS, drawSplit, readRows } from "./lib/trials.mjs";

program
  .argument("<folder>", "where the data sets are")
  .option("--repeats <count>", "random splits of each data set", Number, 5)
  .option("--only <text>", "keep the trials whose name holds this text", "")
  .parse();

const [TRAINING_ROWS, TEST_ROWS] = [250, 1000];

/** For d parts. Each is a model's name, its options, and its values of C. */
const underNorms = (d, options, costs) =>
  Object.entries({
    "`l2`": r.l2(),
    "`l1`": r.l1(),
    "`lp(1.5)`": r.lp(1.5),
    "`cvar` at α\\*": r.cvarNorm(r.bestAlpha(d)),
    "`deltoidal` at τ\\*": r.deltoidal(r.bestTau(d)),
  }).map(([name, norm]) => [name, options(norm), costs]);

const TRIALS = {
  "An RBF kernel for each column": (d) =>
    underNorms(
      d,
      (norm) => ({ preset: "squared-svm", kernels: [{ type: "rbf", columns: "each" }], norm }),
      [0.003, 0.01, 0.03, 0.1],
    ),
  Curves: (d) =>
    underNorms(
      d,
      (norm) => ({ preset: "logistic", curves: true, norm: norm.type === "l2" ? norm : r.grouped(norm) }),
      [0.1, 0.3, 1, 3],
    ),
  "Straight lines": () =>
    ["logistic", "squared-svm", "auc"].map((preset) => [`\`${preset}\``, { preset }, [0.003, 0.03, 0.3, 3]]),
};

/** The test AUC in points, at the C that does best on the validation rows. */
async function judge({ train, validation, test }, options, costs) {
  let best = { auc: 0 };
  for (const c of costs) {
    const model = await r.fit(train, { label: "label", tolerance: 1e-3, threads: 1, ...options, c }).catch((error) => {
      if (error.result?.status !== "trivial") throw error;
    });
    const auc = model ? r.evaluate(model, validation).auc : 0;
    if (auc > best.auc) best = { auc, model };
  }
  return best.model ? 100 * r.evaluate(best.model, test).auc : 50;
}

function splitOf(set, seed) {
  const { rows } = drawSplit(set, seed);
  const size = Math.min(TRAINING_ROWS, Math.floor(rows.length / 2));
  const end = Math.floor(1.4 * size);
  return { train: rows.slice(0, size), validation: rows.slice(size, end), test: rows.slice(end, end + TEST_ROWS) };
}

const mean = (values) => values.reduce((a, b) => a + b) / values.length;
const variance = (values) => mean(values.map((value) => (value - mean(values)) ** 2)) / (values.length - 1);

const sets = [];
for (const set of DATA_SETS) sets.push({ ...set, rows: await readRows(program.args[0], set.file) });
let header;
for (const [trial, models] of Object.entries(TRIALS)) {
  if (!trial.includes(program.opts().only)) continue;
  // For each model and data set, the AUC of each split.
  const results = new Map();
  for (const [k, set] of sets.entries())
    for (let seed = 1; seed <= program.opts().repeats; seed++)
      for (const [name, options, costs] of models(Object.keys(set.rows[0]).length - 1)) {
        if (!results.has(name))
          results.set(
            name,
            sets.map(() => []),
          );
        results.get(name)[k].push(await judge(splitOf(set, seed), options, costs));
      }
  const [[baseName, base], ...others] = results;
  for (const [name, own] of others) {
    const gaps = own.map((values, k) => values.map((value, repeat) => value - base[k][repeat]));
    const count = (side) => gaps.filter((one) => side * mean(one) > 2 * Math.sqrt(variance(one))).length;
    const error = Math.sqrt(mean(gaps.map(variance)) / gaps.length);
    const row = {
      Trial: trial,
      Baseline: `${baseName}: ${mean(base.map(mean)).toFixed(2)}`,
      Model: name,
      Difference: `${mean(gaps.map(mean)).toFixed(2)} ± ${error.toFixed(2)}`,
      "Better / worse": `${count(1)} / ${count(-1)}`,
    };
    header = printRow(row, header);
  }
}
