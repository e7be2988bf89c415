// What would make `npm test` too slow.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";
import { onTablesOf } from "../engines/suite.js";
import { write } from "../engines/tables.js";
import { taskSuite } from "../engines/task-suite.js";

const folder = mkdtempSync(join(tmpdir(), "risksvm-"));
afterAll(() => rmSync(folder, { recursive: true }));
let files = 0;

taskSuite(
  onTablesOf(async (select) => {
    const file = await write(select, join(folder, `${files++}.parquet`));
    return { file, source: { table: file } };
  }),
);
