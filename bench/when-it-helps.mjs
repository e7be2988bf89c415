// When do the paper's ideas beat a tuned C-SVM or logistic regression on held-out rows? Prints Markdown tables.
// Usage: node bench/when-it-helps.mjs FOLDER, where FOLDER holds the files named in lib/trials.mjs.
import { program } from "commander";
import { fit, path, tune } from "../dist/index.js";
import { printRow } from "./lib/markdown.mjs";
import { DATA_SETS, drawSplit, readRows, TRIALS } from "./lib/trials.mjs";

program
  .argument("<folder>", "where the data sets are")
  .option("--repeats <count>", "random splits of each data set", Number, 10)
  .option("--only <text>", "keep the trials whose name holds this text", "")
  .parse();
const { repeats, only } = program.opts();

/** Tunes C or ν by the AUC of five folds. A guard keeps the tuned value, and so differs in nothing else. */
async function tuned(train, options) {
  const { vary, points } = await path(train, { ...options, count: 5, folds: 5 });
  // If some fold is trivial at every value, the least regularised one stands.
  const best = points.filter(({ score }) => score >= 0).sort((a, b) => b.score - a.score)[0] ?? points.at(-1);
  return { ...options, [vary]: best.value };
}

/** `settings` remembers what was tuned on these rows. Undefined if a guard leaves only a constant score. */
async function train(rows, options, more, settings) {
  const fixed = { label: "label", tolerance: 1e-4, threads: 1 };
  if (!options) return tune(rows, fixed);
  const key = JSON.stringify(options);
  if (!settings.has(key)) settings.set(key, await tuned(rows, { ...options, ...fixed }));
  return fit(rows, { ...settings.get(key), ...more }).catch((error) => {
    if (error.result?.status !== "trivial") throw error;
  });
}

const mean = (values) => values.reduce((a, b) => a + b) / values.length;
const variance = (values) => mean(values.map((value) => (value - mean(values)) ** 2)) / (values.length - 1);

/** A mean difference with its standard error, in bold if it is twice that. */
function difference(value, error, digits) {
  const text = `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(digits)} ± ${error.toFixed(digits)}`;
  return Math.abs(value) > 2 * error ? `**${text}**` : text;
}

const sets = [];
for (const set of DATA_SETS) sets.push({ ...set, rows: await readRows(program.args[0], set.file) });

for (const trial of TRIALS.filter(({ name }) => name.includes(only))) {
  // results[method][data set][repeat] holds the value of each measure.
  const results = new Map();
  for (const [k, set] of sets.entries())
    for (let seed = 1; seed <= repeats; seed++) {
      const split = trial.split(drawSplit(set, seed));
      const settings = new Map();
      for (const [name, options, guards] of trial.methods(split)) {
        const model = await train(split.train, options, { ...guards, ...trial.options }, settings);
        if (!results.has(name))
          results.set(
            name,
            sets.map(() => []),
          );
        results.get(name)[k].push(trial.measures.map(({ of }) => of(model, split)));
      }
    }

  const [[baseName, base], ...others] = results;
  for (const [m, { name, digits = 1 }] of trial.measures.entries()) {
    console.log(`\n### ${trial.name}: ${name}\n`);
    const row = (method, cells, all) => ({
      "": method,
      ...Object.fromEntries(sets.map((set, k) => [set.name, cells[k]])),
      all,
    });
    const levels = base.map((own) => mean(own.map((values) => values[m])));
    const header = printRow(
      row(
        baseName,
        levels.map((level) => level.toFixed(digits)),
        mean(levels).toFixed(digits),
      ),
    );
    for (const [method, bySet] of others) {
      const gaps = bySet.map((own, k) => own.map((values, r) => values[m] - base[k][r][m]));
      const cells = gaps.map((own) => difference(mean(own), Math.sqrt(variance(own)), digits));
      const all = difference(mean(gaps.map(mean)), Math.sqrt(mean(gaps.map(variance)) / gaps.length), digits);
      printRow(row(method, cells, all), header);
    }
  }
}
