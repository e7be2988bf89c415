import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { fit, loadModel, monitor, monitorBatches } from "../../src/index.js";
import { monitorInEngine } from "../../src/node.js";
import { risksvm, scratchFolder } from "../tables/support.js";
import { changed, draws, times } from "./support.js";

const { normal, random, pick, label } = draws(7);
const draw = (count, firstDay = 19000) =>
  times(count, () => {
    const [age, home] = [normal(), pick(["own", "own", "rent", "other"])];
    return {
      age: 40 + 10 * age,
      income: random() < 0.1 ? null : Math.round(Math.exp(10 + normal())),
      debts: +(random() < 0.2),
      home,
      town: `t${Math.floor(Math.exp(4 * random()))}`,
      opened: new Date(864e5 * Math.floor(firstDay + 300 * random())).toJSON().slice(0, 10),
      y: label(2 * age + (home === "own") - 1),
    };
  });
const training = draw(2000);
const model = await fit(training, { costs: { missed: 4, falseAlarm: 1 } });
const asVersion1 = ({ task, reference, preparation, ...rest }) => ({
  ...rest,
  version: 1,
  preparation: { features: preparation.features.map(({ shares, format, binary, ...feature }) => feature) },
});
const old = loadModel(asVersion1(model.toJSON()));
const causesOf = ({ columns }) =>
  Object.fromEntries(columns.filter((one) => one.drifted).map((one) => [one.column, one.causes]));

test.each([1, 5, 20, 100, 1000])("batches of %i rows like the training ones never drift", (count) => {
  for (let k = 0; k < Math.min(100, 5000 / count); k++) {
    const rows = draw(count, 19300);
    expect([model, old].map((one) => monitor(one, rows).drifted)).toEqual([false, false]);
  }
});

describe("a change is found, and named", () => {
  const rows = draw(600);
  test.each([
    ["age", (cell) => cell + 7, "psi", true],
    ["age", (cell) => 40 + (cell - 40) / 3, "psi", false],
    ["age", (cell, i) => (i % 8 ? cell : 200), "outOfRange", false],
    ["income", (cell, i) => (i % 4 ? cell : null), "missing", true],
    ["income", () => null, "missing", true],
    ["debts", (cell, i) => (i % 3 ? cell : 1), "psi", true],
    ["home", (cell, i) => (i % 2 ? cell : "rent"), "psi", true],
    ["home", (cell, i) => (i % 10 ? cell : "boat"), "unseen", true],
    ["home", (cell, i) => (i % 5 ? cell : ""), "missing", true],
  ])("%s, case %#", (column, change, cause, inVersion1) => {
    const moved = changed(rows, column, change);
    for (const one of inVersion1 ? [model, old] : [model])
      expect(causesOf(monitor(one, moved))).toEqual({ [column]: expect.arrayContaining([cause]) });
  });

  test("in the score, with the textbook's index", () => {
    const { score, columns } = monitor(
      model,
      changed(draw(5000), "age", (cell) => cell + 7),
    );
    expect(score.drifted).toBe(true);
    const [{ bins, psi }] = columns;
    expect(bins).toHaveLength(10);
    expect(psi).toBeCloseTo(
      bins.reduce((total, { training: p, now: q }) => total + (q - p) * Math.log(q / p), 0),
      2,
    );
    // Two normal distributions 0.7 deviations apart have the index 0.49, of which ten bins see nearly all.
    expect(Math.abs(psi - 0.47)).toBeLessThan(0.1);
    expect(monitor(model, training).score.psi).toBeLessThan(1e-6);
    expect(monitor(old, rows).score).toMatchObject({ psi: null, drifted: false });
  });
});

test("text in other words, and vectors that have moved, drift", async () => {
  const word = (prefix) =>
    prefix +
    Math.floor(Math.exp(7 * random()))
      .toString(26)
      .replace(/\d/g, (digit) => "qrstuvwxyz"[digit]);
  const rowsOf = (prefix, centre) =>
    times(500, (i) => ({
      note: times(12, () => word(prefix)).join(" "),
      vector: times(8, (j) => normal() + centre * Math.sin(4 * j)),
      y: i % 2,
    }));
  const own = await fit(rowsOf("a", 0));
  expect(monitor(own, rowsOf("a", 0)).drifted).toBe(false);
  expect(causesOf(monitor(own, rowsOf("b", 2)))).toEqual({ note: ["psi"], vector: ["psi"] });
});

test("a stream, DuckDB and the command agree, and drift exits with 2", async () => {
  const rows = changed(
    changed(draw(300), "age", (cell) => cell + 20),
    "home",
    (cell, i) => ["boat", "", cell][i % 3],
  );
  const expected = monitor(model, rows);
  expect(await monitorBatches(model, [rows.slice(0, 7), [], rows.slice(7)])).toEqual(expected);

  const folder = scratchFolder();
  const csv = (list) => [Object.keys(list[0]), ...list.map(Object.values)].join("\n");
  writeFileSync(join(folder, "rows.csv"), csv(rows));
  writeFileSync(join(folder, "model.json"), JSON.stringify(model));
  const table = join(folder, "rows.csv");
  expect(await monitorInEngine(model, { table })).toEqual(expected);
  expect((await monitorInEngine(old, { table })).columns[0].psi).toBeCloseTo(monitor(old, rows).columns[0].psi, 9);

  const { status, stdout } = risksvm(folder, ["monitor", "model.json", "rows.csv", "--json"]);
  expect([status, JSON.parse(stdout)]).toEqual([2, expected]);
  const steady = risksvm(folder, ["monitor", "model.json", "-"], csv(draw(50)));
  expect(steady).toMatchObject({ status: 0, stdout: expect.stringContaining("50 rows: no drift") });
});
