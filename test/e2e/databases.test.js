// The SQL export in PostgreSQL and SQLite themselves.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { fit } from "../../src/index.js";
import { sqlite, startPostgres } from "../engines/databases.js";
import { exportSuite, tableOf } from "../engines/export-suite.js";

const SEEDS = Array.from({ length: 40 }, (_, seed) => seed);
let postgres;
beforeAll(() => {
  postgres = startPostgres();
});
afterAll(() => postgres.stop());

/** Thirty rows of `count` numbers, whose names are as long as PostgreSQL allows. */
function wide(count) {
  const cells = (j) => Array.from({ length: 30 }, (_, i) => String(Math.sin(i * i + j * i).toFixed(4)));
  const features = Array.from({ length: count }, (_, j) => [`é${j}`.padEnd(62, "_"), cells(j)]);
  return { ...Object.fromEntries(features), y: cells(0).map((_, i) => "ab"[i % 2]) };
}

describe.each([
  ["postgres", () => postgres, 900],
  ["sqlite", () => sqlite, 1990],
])("%s", (dialect, database, width) => {
  const { expectSame, run } = exportSuite(dialect, database, SEEDS);

  test(`${width} columns`, async () => {
    const columns = wide(width);
    await expectSame(await fit(await tableOf(columns)), columns);
  });

  test("a column that the table lacks fails the query", async () => {
    const columns = wide(2);
    await expect(run(await fit(await tableOf(columns)), wide(1))).rejects.toThrow(/column/);
  });
});
