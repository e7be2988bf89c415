import { execFileSync } from "node:child_process";
import { tmpdir } from "node:os";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import tables from "../fixtures/tables.json" with { type: "json" };

const cli = fileURLToPath(new URL("../../bin/risksvm.cjs", import.meta.url));
const reproduce = (...args) =>
  execFileSync(process.execPath, [cli, "reproduce", ...args], { cwd: tmpdir(), encoding: "utf8" });
const farthest = (a, b) => Math.max(...a.flat().map((value, k) => Math.abs(value - b.flat()[k])));

test("Table 4 agrees with CVXPY's and with the paper's", () => {
  const { rows } = JSON.parse(reproduce("4", "--json"));
  const column = (list, key) => list.map((row) => row[key]);
  expect(farthest(column(rows, "computed"), column(tables.table4.rows, "recomputed"))).toBeLessThan(1e-6);
  expect(reproduce("4")).toContain("0.5858 (0.5858)");
  expect(reproduce("4")).not.toContain(")*");
});

test.each([
  ["5", "abcd"],
  ["6", "ab"],
])("Table %s agrees with CVXPY's", (table, panels) => {
  const values = JSON.parse(reproduce(table, "--json"));
  for (const panel of panels) {
    const { printed, recomputed } = tables.tables5And6[table + panel];
    expect(values[table + panel].printed).toEqual(printed);
    expect(farthest(values[table + panel].computed, recomputed), panel).toBeLessThan(1e-4);
  }
});
