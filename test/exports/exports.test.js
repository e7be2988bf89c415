import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { InferenceSession, Tensor } from "onnxruntime-web";
import { afterAll, describe, expect, test } from "vitest";
import { exportModel, fit, parseTable } from "../../src/index.js";
import { readTable } from "../../src/node.js";
import { calibratedFit, numericRows, uniform } from "./models.js";

const folder = mkdtempSync(join(tmpdir(), "risksvm-"));
const duckdb = await (await DuckDBInstance.create()).connect();
afterAll(() => rmSync(folder, { recursive: true }));

function expectSame(model, rows, { prediction, score, probability }) {
  const ours = model.decide(rows);
  expect(Array.from(prediction, String)).toEqual(model.predict(rows).map(String));
  for (const [i, value] of ours.score.entries()) expect(score[i]).toBeCloseTo(value, 10);
  for (const [i, value] of ours.probability?.entries() ?? []) expect(probability[i]).toBeCloseTo(value, 10);
}

async function inDuckdb(model, source, options) {
  await duckdb.run(`CREATE OR REPLACE TABLE data AS FROM ${source}`);
  return (await duckdb.runAndReadAll(await exportModel(model, "sql", options))).getColumnsObjectJS();
}

async function inNode(model, rows) {
  writeFileSync(join(folder, "model.mjs"), await exportModel(model, "js"));
  const script = `import * as m from "./model.mjs"; import { readFileSync } from "node:fs";
    const rows = JSON.parse(readFileSync(0, "utf8"));
    console.log(JSON.stringify({ prediction: m.predict(rows), score: [...m.score(rows)], probability: [...(m.probability?.(rows) ?? [])] }));`;
  const options = { cwd: folder, input: JSON.stringify(rows) };
  return JSON.parse(execFileSync(process.execPath, ["--input-type=module", "-e", script], options));
}

async function inOnnx(model, rows) {
  const session = await InferenceSession.create(await exportModel(model, "onnx"));
  const values = Float64Array.from(rows.flatMap(({ a, b, c }) => [a, b, c].map((value) => value ?? Number.NaN)));
  const outputs = await session.run({ features: new Tensor("float64", values, [rows.length, 3]) });
  return Object.fromEntries(Object.entries(outputs).map(([name, { data }]) => [name, data]));
}

function asCsv(rows) {
  const line = (cells) => cells.map((cell) => `"${String(cell ?? "").replaceAll('"', '""')}"`).join(",");
  const path = join(folder, "rows.csv");
  writeFileSync(path, [Object.keys(rows[0]), ...rows.map(Object.values)].map(line).join("\n"));
  return path;
}

function messyRows(count, seed) {
  const random = uniform(seed);
  const pick = (...values) => values[Math.floor(random() * values.length)];
  return Array.from({ length: count }, () =>
    Object.fromEntries([
      ['in"come; --', pick(100 * random(), 100 * random(), 100 * random(), "NA", null)],
      [
        "__proto__",
        pick("O'Neil", " o'neil", "</script>", "a\\'); DROP TABLE data; --", "ΟΔΟΣ", "NA", null, `new${seed}`),
      ],
      ["grade", pick(1, 2, "2.0", "3+", "3+")],
      ["owner", pick("yes", "no")],
      [
        "seen",
        pick("2024-01-31", "2023-05-01T10:30:00+02:00", "2022-03-04 05:06:07", "25/12/2023", "3 Feb 2021", null),
      ],
      ["x0", random()],
      ["label", pick("it's", "b")],
    ]),
  );
}

describe("messy columns", async () => {
  const model = await calibratedFit(messyRows(200, 1), { missingIndicators: true });
  const rows = messyRows(100, 2);
  test("sql", async () => expectSame(model, rows, await inDuckdb(model, `read_csv('${asCsv(rows)}')`)));
  test("js", async () => expectSame(model, rows, await inNode(model, rows)));
  test("js is safe inside a page", async () => expect(await exportModel(model, "js")).not.toContain("</script"));
  test.each([{}, { pairs: 3, preset: "logistic" }, { kernel: "rbf" }])("onnx: %j", async (options) => {
    const own = await calibratedFit(messyRows(200, 1), { missingIndicators: true, dateParts: true, ...options });
    const session = await InferenceSession.create(await exportModel(own, "onnx"));
    const days = {
      "25/12/2023": "2023-12-25",
      "3 Feb 2021": "2021-02-03",
      "2022-03-04 05:06:07": "2022-03-04T05:06:07Z",
    };
    const numbers = rows.flatMap((row) => [
      Number(row['in"come; --'] ?? Number.NaN),
      Date.parse(days[row.seen] ?? row.seen) / 864e5,
      row.x0,
    ]);
    const words = rows.flatMap((row) => Object.values(row).slice(1, 4)).map((cell) => String(cell ?? ""));
    const outputs = await session.run({
      features: new Tensor("float64", Float64Array.from(numbers), [rows.length, 3]),
      categories: new Tensor("string", words, [rows.length, 3]),
    });
    expectSame(own, rows, Object.fromEntries(Object.entries(outputs).map(([name, { data }]) => [name, data])));
  });
  test.each(["liblinear", "libsvm"])("%s names what it cannot carry", (format) =>
    expect(exportModel(model, format)).rejects.toThrow(/cannot carry the categories of "__proto__", "grade", "owner"/),
  );
  test("a stray word fails the query", () =>
    expect(inDuckdb(model, `read_csv('${asCsv([...rows, { ...rows[0], x0: "oops" }])}')`)).rejects.toThrow(/oops/));
});

describe("respelt and unseen cells", () => {
  const random = uniform(3);
  const trained = Array.from({ length: 90 }, (_, i) => ({
    member: i % 2 ? "True" : "False",
    ticked: +(i % 5 < 2),
    branch: `0${1 + (i % 3)}`,
    note: `${["good", "bad"][i % 2]} ${["tea", "box", "jam"][i % 3]}`,
    label: +(random() < 0.2 + 0.3 * (i % 2) + 0.1 * (i % 3) + 0.2 * (i % 5 < 2)),
  }));
  const rows = trained.slice(0, 30).map((row, i) => ({
    ...row,
    member: i % 2,
    ticked: row.ticked ? "yes" : "no",
    branch: i % 7 ? Number(row.branch) : 9,
  }));
  test("sql", async () => {
    const model = await fit(trained, { ignore: ["note"] });
    expect(model.score(rows)[1]).toBe(model.score(trained)[1]);
    expectSame(model, rows, await inDuckdb(model, `read_csv('${asCsv(rows)}')`));
  });
  test("js, with text", async () => {
    const model = await fit(trained, { text: ["note"] });
    expectSame(model, rows, await inNode(model, rows));
  });
});

test("sql scores the applicants, and keeps their ids", async () => {
  const model = await fit(await readTable("data/loans.csv"), { label: "status" });
  const result = await inDuckdb(model, "read_csv('data/applicants.csv')", { keep: ["loan_id"] });
  expect(Object.keys(result)).toEqual(["loan_id", "prediction", "score"]);
  expectSame(model, await readTable("data/applicants.csv"), result);
});

describe.each([
  ["two classes", [0, 1], {}],
  ["three classes", ["low", "mid", "high"], {}],
  ["an rbf kernel", ["no", "yes"], { kernel: { type: "rbf" } }],
  ["several kernels", ["no", "yes"], { kernels: ["linear", { type: "rbf", columns: ["c", "b"] }] }],
  ["a polynomial kernel", [3, 4, 5], { kernel: { type: "polynomial", gamma: 0.3, degree: 3, coef0: 1 } }],
])("%s", (_, classes, options) => {
  const trained = () => calibratedFit(numericRows(classes), options);
  const rows = [...numericRows(classes, 40), { a: null, b: 0, c: null, label: classes[0] }];
  test("onnx and js", async () => {
    const model = await trained();
    expectSame(model, rows, await inOnnx(model, rows));
    expectSame(model, rows, await inNode(model, rows));
  });
  test("sql", async () => {
    const model = await trained();
    if (options.kernel ?? options.kernels)
      await expect(exportModel(model, "sql")).rejects.toThrow(/cannot carry this model's kernel/);
    else expectSame(model, rows, await inDuckdb(model, `read_csv('${asCsv(rows)}')`));
  });
});

test("js scores a LIBSVM model's rows by index", async () => {
  const table = await parseTable("1 1:2 4:1\n-1 2:1\n1 1:1 3:-1\n-1 2:3 4:1\n", { name: "rows.svm" });
  const model = await fit(table);
  expectSame(model, table, await inNode(model, [{ 1: 2, 4: 1 }, { 2: 1 }, { 1: 1, 3: -1 }, { 2: 3, 4: 1 }]));
});

test("liblinear drops a part only on request", async () => {
  const model = await calibratedFit([...numericRows(["no", "yes"]), { a: null, b: 0, c: 0, label: "no" }]);
  const attempt = (...without) => exportModel(model, "liblinear", { without });
  await expect(attempt()).rejects.toThrow(/replace missing ones in "a"/);
  await expect(attempt("missing")).rejects.toThrow(/labels "no", "yes"/);
  await expect(attempt("missing", "labels")).rejects.toThrow(/probabilities/);
  expect(await attempt("missing", "labels", "probabilities")).toContain("label 1 -1\nnr_feature 3\n");
});

test("a text that a sparse model does not use keeps it from no SQL export", async () => {
  const words = ["red", "old", "big", "door", "roof", "yard", "new"];
  const rows = Array.from({ length: 80 }, (_, i) => ({
    note: [i % 7, i % 5, i % 3].map((k) => words[k]).join(" "),
    x: Math.sin(i),
    y: +(Math.sin(i) > 0),
  }));
  const model = await fit(rows, { text: ["note"], preset: "logistic", norm: { type: "l1" }, c: 0.1 });
  await duckdb.run("CREATE OR REPLACE TABLE notes AS SELECT 0.5 AS x");
  const [{ score }] = (await duckdb.runAndReadAll(await exportModel(model, "sql", { table: "notes" }))).getRowObjects();
  expect(score).toBeCloseTo(model.score([{ note: "red", x: 0.5 }])[0], 12);
});
