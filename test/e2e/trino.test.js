// Runs on a real coordinator and two workers, which scripts/trino.mjs installs from conda-forge.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { FEATURES, parquetTable } from "../../bench/lib/parquet-table.mjs";
import { pidOf, start, stop } from "../../scripts/trino.mjs";
import { withTable } from "../../src/engines/remote-table.js";
import { exportModel, fit } from "../../src/index.js";
import { fitInEngine, predictInEngine, readTable } from "../../src/node.js";
import { exportSuite } from "../engines/export-suite.js";
import { engineSuite } from "../engines/suite.js";
import { query, write } from "../engines/tables.js";
import { taskSuite } from "../engines/task-suite.js";

const PASSWORD = "correct horse: 'battery'";
const TYPES = { FLOAT: "REAL", "BIGINT[]": "ARRAY(BIGINT)" };
const LARGE = "hive.test.large";
const folder = mkdtempSync(join(tmpdir(), "risksvm-"));
let cluster;

const sql = (text) =>
  withTable({ table: "system.runtime.nodes", engine: cluster.address }, {}, (table) => table.scan(text));
const sourceOf = (table) => ({ table, engine: cluster.address });

async function register(name, location) {
  const { column_name: names, column_type: types } = await query(`DESCRIBE FROM '${location}/*.parquet'`);
  const columns = names.map((column, j) => `"${column.replaceAll('"', '""')}" ${TYPES[types[j]] ?? types[j]}`);
  await sql(`CREATE TABLE ${name} (${columns}) WITH (format = 'PARQUET', external_location = 'file://${location}')`);
  return sourceOf(name);
}

let tables = 0;
async function store(select) {
  const name = `t${tables++}`;
  mkdirSync(join(folder, name));
  const file = await write(select, join(folder, name, "rows.parquet"));
  return { file, source: await register(`hive.test.${name}`, join(folder, name)) };
}

beforeAll(async () => {
  cluster = await start(folder, { password: PASSWORD });
  await sql("CREATE SCHEMA hive.test");
});
afterAll(() => {
  stop(folder);
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
});

const shared = engineSuite(store);
const { tableOf } = shared;
describe("tasks and curves", () => taskSuite(shared));

const inMemory = {
  run: (setup, text) =>
    withTable({ table: "system.runtime.nodes", engine: `${cluster.address}/memory/default` }, {}, async (table) => {
      for (const statement of setup.split("; ")) await table.scan(statement);
      const names = Array.from(
        text.slice(text.lastIndexOf("\nSELECT")).matchAll(/ AS "?([\w.]+)"?,?$/gm),
        ([, name]) => name,
      );
      return table.scan(text, (row) => Object.fromEntries(names.map((name, j) => [name, row[j]])));
    }),
};
// Each query takes seconds, so these are a few seeds that between them have most spellings.
describe("the exported query", () => exportSuite("trino", () => inMemory, [1, 4, 6, 8, 12, 15]));

function expectScores(model, table, rows) {
  const [labels, scores] = [model.predict(table), model.score(table)];
  expect(rows.length).toBe(table.rowCount);
  expect(rows.map(([, label]) => label)).toEqual(labels);
  expect(Math.max(...rows.map(([, , score], i) => Math.abs(score - scores[i])))).toBeLessThan(1e-10);
}

test("predict writes a new table, and never over one", async () => {
  const { file, source } = await store(`FROM '${(await tableOf("messy")).file}' ORDER BY id`);
  const table = await readTable(file);
  const model = await fit(table, { label: "outcome", weights: "weight" });
  const options = { out: "hive.test.scored", keep: ["id"] };
  expect(await predictInEngine(model, source, options)).toBe(table.rowCount);
  await expect(predictInEngine(model, source, options)).rejects.toThrow(/never overwritten/);
  expectScores(model, table, await sql("SELECT * FROM hive.test.scored ORDER BY id"));
});

test("the SQL export runs, on text cells and on hundreds of levels and columns", async () => {
  const dates =
    "['2024-01-31', '2023-05-01T10:30:00+02:00', '2022-03-04 05:06:07', '25/12/2023', '3 Feb 2021', 'NA'][1 + i % 6]";
  const wide = Array.from({ length: 150 }, (_, j) => `sin(i * ${j + 1}) AS n${j}`);
  const { file, source } =
    await store(`SELECT i AS id, ${dates} AS seen, ['1.5', ' 2', 'NA', '', '7'][1 + i % 5] AS amount,
    'Zone ' || (i % 301) AS zone, ${wide}, (sin(i * i) > 0)::INT AS label FROM range(1000) AS t(i)`);
  const table = await readTable(file);
  const model = await fit(table, { c: 0.01 });
  const text = await exportModel(model, "sql", { dialect: "trino", table: source.table, keep: ["id"] });
  expectScores(model, table, await sql(`${text} ORDER BY id`));
  const there = await fitInEngine(source, { c: 0.01 });
  expect(there.data.classifiers[0].objective / model.data.classifiers[0].objective).toBeCloseTo(1, 5);
});

test("numbers that are stored as text may be amounts, with decimal commas", async () => {
  const rows = (amount, rate) =>
    store(`SELECT ${amount}[1 + i % 5] AS amount, ${rate}[1 + i % 3] AS rate, (i % 5 + 3 * sin(i) > 2)::INT AS label
      FROM range(300) AS t(i)`);
  const spelt = await rows("['1.234,5 €', '(300)', '0,07', 'NA', '2.000']", "['1,5', 'a, b', 'c']");
  const plain = await rows("[1234.5, -300, 0.07, NULL, 2000]", "['1.5', 'a, b', 'c']");
  const there = await fitInEngine({ ...spelt.source, decimal: "," });
  const here = await fit(await readTable(plain.file));
  expect(there.data.preparation.features[1].levels).toEqual(["1,5", "a, b", "c"]);
  expect(there.data.classifiers[0].objective / here.data.classifiers[0].objective).toBeCloseTo(1, 5);
});

test("names a missing table", () =>
  expect(fitInEngine(sourceOf("hive.test.absent"))).rejects.toThrow(/absent' does not exist/));

test("logs in over HTTPS with a password from the environment, which appears nowhere", async () => {
  const out = join(folder, "model.json");
  const args = [
    "bin/risksvm.cjs",
    "train",
    (await tableOf("repeated")).source.table,
    "--engine",
    cluster.secureAddress,
    "--out",
    out,
  ];
  const train = (env) =>
    promisify(execFile)(process.execPath, args, { env: { ...process.env, ...env } }).catch((error) => error);
  const trusting = { NODE_EXTRA_CA_CERTS: join(folder, "certificate.pem") };
  expect((await train({ TRINO_PASSWORD: PASSWORD })).stderr).toMatch(/certificate .* is not trusted/);
  expect((await train({ ...trusting, TRINO_PASSWORD: "wrong" })).stderr).toMatch(/refused the login/);
  const { stdout, stderr } = await train({ ...trusting, TRINO_PASSWORD: PASSWORD });
  expect(stdout).toContain("optimal");
  expect(stdout + stderr + readFileSync(out, "utf8")).not.toContain("horse");
});

test("5,000,000 rows train with both workers scanning", { timeout: 1_800_000 }, async () => {
  const location = join(folder, "large");
  const reference = await fitInEngine({ table: await parquetTable(location, 5e6) }, { preset: "c-svm" });
  const { classifiers, training } = (await fitInEngine(await register(LARGE, location), { preset: "c-svm" })).data;
  expect(Math.abs(classifiers[0].objective / reference.data.classifiers[0].objective - 1)).toBeLessThan(1e-6);
  expect(training.engine.scans).toBeLessThanOrEqual(12);
  const readers =
    await sql(`SELECT DISTINCT node_id FROM system.runtime.tasks JOIN system.runtime.queries USING (query_id)
    WHERE query LIKE '%' || '${FEATURES.at(-1)}%AS kept%' AND physical_input_bytes > 1e7 ORDER BY 1`);
  expect(readers.flat()).toEqual(["worker1", "worker2"]);
});

/** In several files, so that both workers take part in a scan. */
async function middling() {
  const location = join(folder, "middling");
  const pattern = await parquetTable(location, 200_000);
  return { pattern, source: await register(`hive.test.t${tables++}`, location) };
}

const statesOf = async (marker) =>
  (
    await sql(
      `SELECT state, error_code FROM system.runtime.queries WHERE query LIKE '%${marker[0]}' || '${marker.slice(1)}%' ORDER BY created DESC LIMIT 1`,
    )
  )[0];

test("Ctrl-C cancels the running query", async () => {
  const { table } = (await middling()).source;
  await sql(
    `CREATE VIEW hive.test.endless AS SELECT a.x0, b.label FROM ${table} AS a JOIN (SELECT x1, label FROM ${table} LIMIT 200000) AS b ON a.x0 < b.x1`,
  );
  const child = spawn(
    process.execPath,
    ["bin/risksvm.cjs", "train", "hive.test.endless", "--engine", cluster.address],
    {
      stdio: "ignore",
    },
  );
  const counting = 'count(*) FROM "hive"."test"."endless"';
  onTestFinished(() => child.kill());
  const reaches = (state) =>
    vi.waitFor(async () => expect(await statesOf(counting)).toEqual(state), { timeout: 240_000, interval: 500 });
  await reaches(["RUNNING", null]);
  child.kill("SIGINT");
  expect((await once(child, "exit"))[1]).toBe("SIGINT");
  await reaches(["FAILED", "USER_CANCELED"]);
});

test("after a worker is killed, the scan is repeated and the model is right", async () => {
  const { pattern, source } = await middling();
  const reference = await fitInEngine({ table: pattern }, { preset: "c-svm" });
  const worker = pidOf(folder, "worker2");
  const notices = [];
  let killed = false;
  const onProgress = ({ scans }) => {
    if (scans !== 5 || killed) return;
    killed = true;
    process.kill(worker, "SIGKILL");
  };
  const model = await fitInEngine(source, {
    preset: "c-svm",
    onProgress,
    onNotice: (text) => notices.push(text),
  });
  expect(notices.join()).toMatch(/a scan failed and is repeated/);
  expect(Math.abs(model.data.classifiers[0].objective / reference.data.classifiers[0].objective - 1)).toBeLessThan(
    1e-6,
  );
});
