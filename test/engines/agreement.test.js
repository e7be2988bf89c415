// Memory, DuckDB and the exported query give one answer, or all refuse.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { streamPredictions } from "../../src/engines/predict.js";
import { exportModel, fit } from "../../src/index.js";
import { fitInEngine, readBatches, readTable } from "../../src/node.js";
import { calibratedFit } from "../exports/models.js";
import { scratchFolder } from "../tables/support.js";
import { expectDecisions, tableOf } from "./export-suite.js";
import { csvOf, randomTable, statementsFor } from "./random-tables.js";
import { duckdb, write } from "./tables.js";

/** One for each spelling of a date, which are the most. */
const SEEDS = Array.from({ length: 19 }, (_, seed) => seed);

async function saved(columns, name) {
  const file = join(scratchFolder(), name);
  if (name.endsWith(".csv")) writeFileSync(file, csvOf(columns, name.startsWith("semi") ? ";" : ","));
  else {
    await duckdb.run(statementsFor(columns), "SELECT 1");
    await write("SELECT * EXCLUDE (i) FROM data", file);
  }
  return file;
}

async function predicted(model, source, options = {}) {
  const all = [];
  await streamPredictions(model, source, options, async (_, rows) => all.push(...rows));
  return all.map(([prediction, score, probability]) => ({ prediction, score, probability }));
}

/** What was decided about each column. */
const outline = ({ data }) => [
  data.label,
  data.training.ignored,
  data.preparation.features.map(({ column, kind, format, levels, limits }) => ({
    column,
    kind,
    format,
    levels,
    limits,
  })),
];

async function expectSameModel(file, options) {
  const table = await readTable(file);
  const [there, here] = [await fitInEngine({ table: file }, options), await fit(table, options)];
  expect(outline(there)).toEqual(outline(here));
  expect(there.data.classifiers[0].objective / here.data.classifiers[0].objective).toBeCloseTo(1, 5);
  expectDecisions(here, table, await predicted(here, { table: file }));
  return { model: here, table };
}

test.each(SEEDS)("random table %i has one answer in memory, in DuckDB and through the export", async (seed) => {
  const { columns, spoilt } = randomTable(seed);
  const name = ["comma.csv", "semicolon.csv", "rows.parquet"][seed % 3];
  const { model, table } = await expectSameModel(await saved(columns, name), { preset: "ls-svm" });
  expectDecisions(model, table, await duckdb.run(statementsFor(columns), await exportModel(model, "sql")));
  const wrong = await saved(spoilt[seed % 2], name);
  await expect(predicted(model, { table: wrong })).rejects.toThrow(/column "(amount|seen at)"/);
});

const exported = async (model, from) =>
  duckdb
    .run(`DROP TABLE IF EXISTS data; CREATE VIEW data AS FROM ${from}`, await exportModel(model, "sql"))
    .finally(() => duckdb.run("DROP VIEW data", "SELECT 1"));

test("NaN in Parquet is missing, whatever the file's statistics say", async () => {
  const select =
    "SELECT CASE WHEN i % 7 = 0 THEN 'nan'::DOUBLE ELSE sin(i) END AS x, (sin(i) + cos(i * i) > 0)::INT AS y";
  const file = await write(`${select} FROM range(300) AS t(i)`, join(scratchFolder(), "nan.parquet"));
  for (const path of [file, "test/engines/fixtures/nan.parquet"]) {
    const { model, table } = await expectSameModel(path);
    expectDecisions(model, table, await exported(model, `'${path}'`));
  }
});

test("an infinite value in Parquet is refused", async () => {
  const rows = (odd) =>
    `SELECT CASE WHEN i = 9000 THEN ${odd} ELSE sin(i) END AS x, i % 2 AS y FROM range(9001) AS t(i)`;
  const model = await fit(await readTable(await write(rows(0), join(scratchFolder(), "fine.parquet"))));
  const file = await write(rows("'inf'::DOUBLE"), join(scratchFolder(), "inf.parquet"));
  await expect(predicted(model, { table: file })).rejects.toThrow(/column "x": "inf" is not a finite number/);
  await expect(exported(model, `'${file}'`)).rejects.toThrow(/column "x": "inf" is not a finite number/);
});

test("Parquet's null type, plain bytes, long ids and single precision are read as in memory", () =>
  expectSameModel("test/engines/fixtures/types.parquet", { categorical: ["single", "long"] }));

test.each([
  ["a decimal comma", (i) => (i < 5900 ? `${1 + (i % 9)}.${100 + (i % 777)}` : `${i},5`), (i) => `${i}.5`],
  [
    "the order of a date",
    (i) => `${1 + (i % 12)}/${i < 5900 ? 1 + (i % 11) : 25}/2020`,
    (i) => `${13 + (i % 9)}/1/20${10 + (i % 13)}`,
  ],
])("a late cell settles %s", async (_, late, trained) => {
  const rows = (count, cell) => ({
    x: Array.from({ length: count }, (_, i) => cell(i)),
    y: Array.from({ length: count }, (_, i) => "ab"[+(i % 9 > 3)]),
  });
  const model = await fit(await tableOf(rows(50, trained)));
  const file = await saved(rows(6000, late), "semicolon.csv");
  expectDecisions(model, await readTable(file), await predicted(model, { table: file }, { allowDrift: true }));
});

test("outliers, codes and ids beyond the sample are found as in memory", async () => {
  const file = await write(
    `SELECT i // 2 AS serial, 1000 + 3 * i AS counter, i // 2000 AS age,
      CASE WHEN i = 31234 THEN 99999999 ELSE 5e4 + 1e4 * sin(i * i) END AS income,
      CASE WHEN i IN (5, 777) THEN 9999998 WHEN i IN (9, 39000) THEN 9999999 ELSE round(500 * cos(i * i)) END AS debt,
      exp(2 * tan(1.3 * sin(7 * i))) AS skewed,
      CASE WHEN i = 20000 THEN DATE '9999-12-31' ELSE DATE '2020-01-01' + (i * i % 97)::INT END AS day,
      (sin(i * i) + sin(3 * i) > 0)::INT AS y FROM range(40000) AS t(i)`,
    join(scratchFolder(), "outliers.parquet"),
  );
  const { model } = await expectSameModel(file, { preset: "ls-svm" });
  const [, ignored, features] = outline(model);
  expect(ignored.map(({ column }) => column)).toEqual(["serial", "counter"]);
  expect(features.filter(({ limits, format }) => limits ?? format.missing).map(({ column }) => column)).toEqual([
    "income",
    "debt",
    "day",
  ]);
});

test("a broken batch is refused, but not a sorted one that begins oddly", async () => {
  const rows = (x) => `SELECT ${x} AS x, i % 3 AS z, (sin(i) + cos(i * i) > 0)::INT AS y FROM range(20000) AS t(i)`;
  const stored = async (x) => ({ table: await write(rows(x), join(scratchFolder(), "rows.parquet")) });
  const model = await fitInEngine(await stored("2 + sin(i)"), { preset: "ls-svm" });
  const broken = await stored("1e3 * (2 + sin(i))");
  await expect(predicted(model, broken)).rejects.toMatchObject({ code: "drift", column: "x" });
  expect(await predicted(model, broken, { allowDrift: true })).toHaveLength(20_000);
  expect(await predicted(model, await stored("CASE WHEN i > 5000 THEN 2 + sin(i) END"))).toHaveLength(20_000);
});

test("a row of blanks is scored, and a line of spaces or a footer is not", async () => {
  const model = await fit({ a: [1, 2, 3, 4], b: [1, 0, 2, 5], y: [0, 0, 1, 1] });
  const file = join(scratchFolder(), "rows.csv");
  writeFileSync(file, "a,b\n1,2\n , \n   \n3,4\n5,1\nTotal,7\n,\nSource: our books\n");
  const { value: table } = await readBatches(file).next();
  expect(table.rowCount).toBe(4);
  expectDecisions(model, table, await predicted(model, { table: file }));
});

test.each([2, 3])("DuckDB gives the probability of each of %i classes", async (count) => {
  const { columns } = randomTable(count);
  const [table, file] = [await tableOf(columns), await saved(columns, "comma.csv")];
  const model = await calibratedFit(table);
  const rows = [];
  await streamPredictions(model, { table: file }, { probabilities: true }, async (_, page) => rows.push(...page));
  for (const [k, own] of model.probabilities(table).entries())
    for (const [i, row] of rows.entries()) expect(row[3 + k]).toBeCloseTo(own[i], 12);
  expect(rows[0]).toHaveLength(3 + count);
});

describe("an export is refused", () => {
  const numbers = (j) => [1, 2, 3, 4].map((i) => Math.sin(i * i + j * i));
  const modelOf = (names) =>
    fit({ ...Object.fromEntries(names.map((name, j) => [name, numbers(j)])), y: [0, 1, 0, 1] });
  const many = (count) => Array.from({ length: count }, (_, j) => `x${j}`);

  test.each([
    ["duckdb", ["Age", "age"], /cannot tell the column "Age" from "age"/],
    ["trino", ["Age", "age"], /cannot tell/],
    ["sqlite", ["Age", "age"], /cannot tell/],
    ["postgres", ["é".repeat(32)], /off at 63 bytes/],
    ["postgres", many(1665), /takes 1,664 columns/],
    ["sqlite", many(2001), /takes 2,000 columns/],
  ])("in %s, for its names or columns: %#", async (dialect, names, message) =>
    expect(exportModel(await modelOf(names), "sql", { dialect })).rejects.toThrow(message),
  );

  test("in Trino, for the length that 30,000 levels give it", async () => {
    const zone = Array.from({ length: 30_000 }, (_, i) => `district ${i}`);
    const model = await fit({ zone, y: zone.map((_, i) => i % 2) }, { categorical: ["zone"] });
    await expect(exportModel(model, "sql", { dialect: "trino" })).rejects.toMatchObject({
      code: "limit",
      message: expect.stringMatching(/takes a query of 1,000,000 characters/),
    });
  });

  test("in SQLite, for dates that it cannot read", async () => {
    const model = await fit({ seen: ["31/01/2024", "1/2/2024", "5/6/2023", "7/7/2021"], y: [0, 0, 1, 1] });
    await expect(exportModel(model, "sql", { dialect: "sqlite" })).rejects.toThrow(/cannot read the dates of "seen"/);
  });
});

test("a label that looks like a missing value is a class once the column is named as categorical", async () => {
  const y = Array.from({ length: 60 }, (_, i) => ["low", "high", "N/A"][i % 3]);
  const table = await saved({ x: y.map((_, i) => String((i % 3) + Math.sin(i))), y }, "labels.csv");
  await expect(fitInEngine({ table })).rejects.toThrow('give categorical: "y"');
  expect((await fitInEngine({ table }, { categorical: ["y"] })).classes).toEqual(["N/A", "high", "low"]);
});

test("a file that is absent has the same error code in memory and in DuckDB", async () => {
  const table = join(scratchFolder(), "absent.csv");
  for (const read of [() => readTable(table), () => fitInEngine({ table })])
    await expect(read()).rejects.toMatchObject({ code: "file" });
});
