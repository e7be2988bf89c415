// What would make `npm test` too slow.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe } from "vitest";
import { exportSuite } from "../engines/export-suite.js";
import { onTablesOf } from "../engines/suite.js";
import { duckdb, write } from "../engines/tables.js";
import { taskSuite } from "../engines/task-suite.js";

const folder = mkdtempSync(join(tmpdir(), "risksvm-"));
afterAll(() => rmSync(folder, { recursive: true }));
let files = 0;

const SEEDS = Array.from({ length: 40 }, (_, seed) => seed);
describe("the exported query", () => exportSuite("duckdb", () => duckdb, SEEDS));

taskSuite(
  onTablesOf(async (select) => {
    const file = await write(select, join(folder, `${files++}.parquet`));
    return { file, source: { table: file } };
  }),
);
