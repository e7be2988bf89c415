// What must hold for the exported query in every dialect: it gives the library's answer, or it fails.
import { expect, test } from "vitest";
import { exportModel, fit, parseTable } from "../../src/index.js";
import { calibratedFit } from "../exports/models.js";
import { csvOf, randomTable, statementsFor } from "./random-tables.js";

export const tableOf = (columns) => parseTable(csvOf(columns), { name: "rows.csv" });

/** `rows` are objects with the fields that `predict` prints. */
export function expectDecisions(model, table, rows) {
  const { classes, score, probability, amount, quantiles = [] } = model.decide(table, { allowDrift: true });
  const named = quantiles.map((values, k) => [`quantile_${model.data.label.quantiles[k]}`, values]);
  expect(rows).toHaveLength(score.length);
  if (!amount)
    expect(rows.map(({ prediction }) => String(prediction))).toEqual(
      Array.from(classes, (k) => String(model.classes[k])),
    );
  for (const [name, ours] of [...Object.entries({ score, probability, prediction: amount }), ...named]) {
    const errors = Array.from(ours ?? [], (value, i) => Math.abs(rows[i][name] - value) / (1 + Math.abs(value)));
    expect(Math.max(0, ...errors), name).toBeLessThan(1e-9);
  }
}

const column = (rows, cell) => Array.from({ length: rows }, (_, i) => cell(i));

/** `database().run(setup, query)` gives the query's rows as objects. `seeds` are those of the random tables. */
export function exportSuite(dialect, database, seeds) {
  async function run(model, columns, types) {
    const query = await exportModel(model, "sql", { dialect, keep: ["i"] });
    return (await database().run(statementsFor(columns, types), query)).sort((a, b) => a.i - b.i);
  }
  const expectSame = async (model, columns, types) =>
    expectDecisions(model, await tableOf(columns), await run(model, columns, types));

  test.each(seeds)("random table %i scores as in memory, and a wrong cell fails both", async (seed) => {
    const { columns, spoilt } = randomTable(seed, { plain: dialect === "sqlite" });
    const model = await calibratedFit(await tableOf(columns));
    expect(model.data.preparation.features.map(({ column }) => column)).toEqual(
      expect.arrayContaining(["amount", "seen at", "_c"]),
    );
    await expectSame(model, columns);
    for (const wrong of spoilt) {
      const table = await tableOf(wrong);
      expect(() => model.decide(table)).toThrow(/column "(amount|seen at)"/);
      await expect(run(model, wrong)).rejects.toThrow(/column "(amount|seen at)"|out of range/);
    }
  });

  test("typed columns give what their texts gave", async () => {
    const columns = {
      x: column(40, (i) => (i === 3 ? "" : String(1e3 * Math.sin(i)))),
      n: column(40, (i) => String((7 * i) % 13)),
      day: column(40, (i) => `2024-0${1 + (i % 9)}-1${i % 7}`),
      stamp: column(40, (i) => `2024-01-0${1 + (i % 9)} 1${i % 7}:30:00.5`),
      clock: column(40, (i) => ["08:00", "12:30", "17:45"][i % 3]),
      rate: column(40, (i) => ["0.50", "1.25", "100"][(i % 7) % 3]),
      y: column(40, (i) => "ab"[+(Math.sin(i * i) > 0)]),
    };
    const model = await fit(await tableOf(columns), { categorical: ["rate"] });
    const double = "DOUBLE PRECISION";
    await expectSame(model, columns, {
      x: double,
      n: "BIGINT",
      // SQLite keeps these as text.
      ...(dialect !== "sqlite" && { day: "DATE", stamp: "TIMESTAMP", clock: "TIME" }),
      rate: double,
    });
  });

  test("levels and flags may be spelt otherwise than in training", async () => {
    const cycle = (...cells) => column(36, (i) => cells[(i * i + (i >> 2)) % cells.length]);
    const rows = (owner, flag, code, rate) => ({
      owner,
      flag: flag.toReversed(),
      code,
      rate,
      y: cycle("a", "b", "b", "a", "a"),
    });
    const trained = rows(
      cycle("True", "False"),
      cycle("1", "0"),
      cycle("01", "02", "10"),
      cycle("0.07", "1.5", "none", "none"),
    );
    const model = await fit(await tableOf(trained), { categorical: ["code", "rate"] });
    const respelt = rows(
      cycle("1", "n"),
      cycle("yes", "FALSE"),
      cycle("1", "2.0", "+10"),
      cycle("7%", "1,5", "NONE", "none"),
    );
    expectDecisions(model, await tableOf(trained), await run(model, respelt));
    await expectSame(model, respelt);
  });

  test("a typed column in which two levels have become one fails", async () => {
    const columns = { version: column(30, (i) => ["1.1", "1.10", "2"][i % 3]), y: column(30, (i) => "abb"[i % 3]) };
    const model = await fit(await tableOf(columns), { categorical: ["version"] });
    await expect(run(model, columns, { version: "DOUBLE PRECISION" })).rejects.toThrow(/could be two levels/);
  });

  test.each([2, 3])(
    "with %i classes, huge scores give probabilities, and an infinite one no label",
    async (classes) => {
      const columns = {
        x: column(30, (i) => String((i % classes) / 1e3 + Math.sin(i) / 1e4)),
        y: column(30, (i) => "abc"[i % classes]),
      };
      const model = await calibratedFit(await tableOf(columns));
      await expectSame(model, { x: ["1e6", "-1e6", "0"] });
      await expect(run(model, { x: ["1e308"] })).rejects.toThrow(/too large|overflow/);
    },
  );

  test.each([
    ["quantiles", { label: "size", preset: "quantile", quantile: [0.1, 0.9] }],
    ["counts for an exposure", { label: "count", preset: "poisson", exposure: "years" }],
    ["joint classes", { label: "grade", preset: "logistic", multiclass: "joint" }],
    ["curves, pairs and the parts of dates", { label: "size", task: "regression", pairs: 2 }],
  ])("%s", async (_, options) => {
    const x = (i) => 3 * Math.sin(i * i);
    const size = (i) => Math.exp(Math.sin(2 * x(i)) + (x(i) * Math.cos(i)) / 3 + (i % 7 < 2) + Math.sin(7 * i) / 9);
    const columns = {
      x: column(400, (i) => (i % 11 ? x(i).toFixed(4) : "")),
      z: column(400, (i) => (i % 5 ? Math.cos(i).toFixed(3) : "0")),
      day: column(400, (i) => new Date(Date.UTC(2023, 0, i, i % 24)).toISOString()),
      kind: column(400, (i) => "uvw"[i % 3]),
      years: column(400, (i) => String(1 + (i % 4) / 2)),
      size: column(400, (i) => size(i).toFixed(3)),
      count: column(400, (i) => String(Math.floor(size(i)))),
      grade: column(400, (i) => "abc"[Math.min(2, Math.floor(size(i)))]),
    };
    const model = await fit(await tableOf(columns), { ...options, features: ["x", "z", "day", "kind"] });
    if (options.pairs)
      expect(model.data.preparation.features.map(({ kind }) => kind)).toEqual(
        expect.arrayContaining(["curve", "pair", "calendar"]),
      );
    await expectSame(model, columns);
    if (options.exposure)
      await expect(run(model, { ...columns, years: columns.years.with(5, "-1") })).rejects.toThrow(/is no exposure/);
  });

  test("a pair with a category that has more levels than its grid", async () => {
    const zone = (i) => (i % 2 ? i % 4 : 4 + ((i * i) % 59));
    const columns = {
      x: column(900, (i) => Math.sin(i * i).toFixed(3)),
      zone: column(900, (i) => `z${zone(i)}`),
      y: column(900, (i) => (Math.sin(i * i) * (zone(i) - 2) ** +(zone(i) < 4) + Math.cos(i) / 9).toFixed(3)),
    };
    const model = await fit(await tableOf(columns), { task: "regression", pairs: 1 });
    const axes = model.data.preparation.features.flatMap((feature) => feature.axes ?? []);
    expect(axes.some(({ input, codes }) => input.levels?.length > codes.length)).toBe(true);
    await expectSame(model, columns);
  });

  test("130 classes and 260 levels", async () => {
    const columns = { zone: column(520, (i) => `z${i % 260}`), y: column(520, (i) => `c${(i % 260) % 130}`) };
    const model = await calibratedFit(await tableOf(columns), { categorical: ["zone"] });
    await expectSame(model, { zone: columns.zone.slice(0, 260) });
  });

  return { run, expectSame };
}
