import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { withTable } from "../../src/engines/remote-table.js";
import { evaluate, fit, meanAbsDev } from "../../src/index.js";
import { evaluateInEngine, fitInEngine, predictInEngine, readTable, tuneInEngine } from "../../src/node.js";
import { engineSuite } from "./suite.js";
import { query, TABLES, write } from "./tables.js";

const folder = mkdtempSync(join(tmpdir(), "risksvm-"));
afterAll(() => rmSync(folder, { recursive: true }));
let files = 0;
async function store(select) {
  const file = await write(select, join(folder, `${files++}.parquet`));
  return { file, source: { table: file } };
}
const { tableOf, expectSameOptimum } = engineSuite(store);
const command = (...args) =>
  execFileSync(process.execPath, ["bin/risksvm.cjs", ...args], { encoding: "utf8", stdio: "pipe" });

test.each([
  [{ spec: { risk: meanAbsDev(0.3) } }, /the risk "meanAbsDev" cannot run in an engine.*hinge, squaredHinge/],
  [{ kernel: "rbf" }, /a kernel cannot run in an engine/],
  [{ task: "anomaly" }, /a kernel cannot run in an engine; give kernel: "linear"/],
  [{ shift: 0.1 }, /shift cannot run in an engine/],
  [{ text: ["notes"] }, /text cannot run in an engine/],
  [{ preset: "ridge", noise: { a: 0.1 } }, /noise under this loss cannot run in an engine/],
])("refuses %j before it looks for the table", (options, message) =>
  expect(fitInEngine({ table: "absent.parquet" }, options)).rejects.toThrow(message),
);

test.each([
  ["price", { preset: "quantile", quantile: 0.9, c: 10 }],
  ["claims", { preset: "poisson", exposure: "years", c: 1 }],
])("the amount %s has the optimum that it has in memory", (label, options) =>
  expectSameOptimum("amounts", { label, features: ["a", "b", "kind"], ...options }),
);

test.each([
  ["-1", { preset: "poisson" }, /-1 is negative/],
  ["0", { logLabel: true }, /0 has no logarithm/],
  ["NULL", { preset: "ridge" }, /the label is (NULL or )?empty/],
])("refuses the amount %s, wherever it lies", async (odd, options, message) => {
  const { source } = await store(
    `SELECT sin(i) AS a, if(i = 77777, ${odd}, 2 + cos(i)) AS y FROM range(99999) AS t(i)`,
  );
  await expect(fitInEngine(source, options)).rejects.toThrow(message);
});

test("Parquet columns whose names differ only in letter case stay apart", async () => {
  const { file, source } = await store("SELECT sin(i) AS size, cos(i) AS XIZE, i % 7 > 2 AS y FROM range(99) AS t(i)");
  // DuckDB cannot write such names itself.
  writeFileSync(file, readFileSync(file, "latin1").replaceAll("XIZE", "SIZE"), "latin1");
  const table = await readTable(file);
  const model = await fit(table);
  expect((await evaluateInEngine(model, source)).auc).toBeCloseTo(evaluate(model, table).auc, 12);
});

test("names a missing file", () =>
  expect(fitInEngine({ table: "absent/*.csv" })).rejects.toThrow(/no file matches absent/));

test.each([
  ["one value", "* REPLACE (CASE WHEN b = (SELECT max(b) FROM old) THEN b + 1e-6 ELSE b END AS b) FROM old"],
  ["the labels", "* REPLACE (1 - label AS label) FROM old"],
  ["a row less", "* FROM old LIMIT 19999"],
])("fails if the rows change between scans: %s", async (_, change) => {
  const { file, source } = await store(TABLES.tied);
  const changed = await store(`WITH old AS (FROM '${file}') SELECT ${change}`);
  let swapped = false;
  const onProgress = ({ scans }) => {
    if (scans !== 5 || swapped) return;
    swapped = true;
    copyFileSync(changed.file, file);
  };
  await expect(fitInEngine(source, { onProgress })).rejects.toThrow(/changed between two scans/);
});

test("an abort cancels the running query", async () => {
  const { source } = await tableOf("tied");
  const endless = (table) => table.scan("SELECT sum(sin(i)) FROM range(1000000000000) AS t(i)");
  await expect(withTable(source, { signal: AbortSignal.timeout(300) }, endless)).rejects.toThrow(/aborted/);
});

test("a time limit gives the best model so far", async () => {
  const model = await fitInEngine((await tableOf("three")).source, { timeLimit: 1e-3, preset: "logistic" });
  expect(model.status).toBe("stopped");
  for (const { w } of model.data.classifiers) expect(w.some(Boolean)).toBe(true);
});

test("predict writes Parquet, and never over a file", async () => {
  const { source, table } = await tableOf("messy");
  const model = await fit(table, { label: "outcome", weights: "weight" });
  const out = join(folder, "it's scored.parquet");
  expect(await predictInEngine(model, source, { out, keep: ["id"] })).toBe(table.rowCount);
  const { prediction, score } = await query(`FROM '${out.replace("'", "''")}'`);
  expect(prediction).toEqual(model.predict(table));
  expect(Math.max(...model.score(table).map((value, i) => Math.abs(value - score[i])))).toBeLessThan(1e-10);
  const before = readFileSync(out);
  await expect(predictInEngine(model, source, { out })).rejects.toThrow(/exists, and is never overwritten/);
  expect(readFileSync(out).equals(before)).toBe(true);
});

test("a query that fails part of the way leaves no file, and fails the command", async () => {
  const model = await fit((await tableOf("overlapping")).table);
  const { file, source } = await store(
    "SELECT CASE WHEN i = 150000 THEN 'oops' ELSE '1' END AS a, 1 AS b FROM range(150001) AS t(i)",
  );
  const out = join(folder, "failed.parquet");
  await expect(predictInEngine(model, source, { out })).rejects.toThrow(/oops/);
  expect(existsSync(out) || readdirSync(folder).some((name) => name.endsWith(".part"))).toBe(false);
  writeFileSync(join(folder, "m.json"), JSON.stringify(model));
  const args = ["bin/risksvm.cjs", "predict", join(folder, "m.json"), file, "--engine", "duckdb"];
  expect(spawnSync(process.execPath, args, { stdio: "ignore" }).status).toBe(1);
});

test("the AUC of many rows, from a histogram, is the exact one to 1e-6", async () => {
  const { file, source } = await store(TABLES.three.replace("12000", "110000"));
  const model = await fit((await tableOf("three")).table);
  const [there, here] = [await evaluateInEngine(model, source), evaluate(model, await readTable(file))];
  expect(there.confusion).toEqual(here.confusion);
  expect(Math.abs(there.auc - here.auc)).toBeLessThan(1e-6);
});

test("tune chooses on a sample, says so, and fits all rows", async () => {
  const { file, source } = await store(TABLES.tied.replace("20000", "30000"));
  const notices = [];
  const grid = { preset: "squared-svm", c: [1e-4, 1] };
  const model = await tuneInEngine(source, { grid, folds: 2, threads: 1, onNotice: (text) => notices.push(text) });
  expect(notices.join()).toMatch(/compared on a sample/);
  expect(model.data.training.engine.sampleRows).toBeLessThan(25_000);
  const whole = await fit(await readTable(file), { c: model.data.training.c });
  expect(model.data.classifiers[0].objective / whole.data.classifiers[0].objective).toBeCloseTo(1, 5);
  expect(model.data.calibration.slope).toBeGreaterThan(0);
});

test("the command reads a pattern of CSV files with decimal commas as it reads the clean file", () => {
  const [header, ...lines] = readFileSync("data/loans.csv", "utf8").trim().split(/\r?\n/);
  for (const [k, part] of [lines.slice(0, 150), lines.slice(150)].entries())
    writeFileSync(
      join(folder, `loans${k}.csv`),
      [header, ...part, ",,,,,,,,,"]
        .join("\r\n")
        .replace(/"[^"]*"|,/g, (text) => (text === "," ? ";" : text))
        .replace(/(\d)\.(\d)/g, "$1,$2"),
    );
  const [out, pattern] = [join(folder, "loans.json"), join(folder, "loans*.csv")];
  const train = (path) => JSON.parse(command("train", path, "--label", "status", "--json", "--out", out));
  expect(train("data/loans.csv").objective / train(pattern).objective).toBeCloseTo(1, 5);
  const predict = (path) => command("predict", out, path, "--keep", "loan_id").replace(/(\.\d{8})\d+/g, "$1");
  expect(predict(pattern)).toBe(predict("data/loans.csv"));
});
