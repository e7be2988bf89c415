import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";
import { readTable } from "../../src/formats/files.js";
import { kindOf } from "../../src/table/kinds.js";
import { numbersOf } from "../../src/table/number-column.js";
import { textAt } from "../../src/table/table.js";

export const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const pitfallPath = (name) => inProject(`test/fixtures/pitfalls/${name}`);
export const pitfall = (name, options) => readTable(pitfallPath(name), options);

function valuesOf(table, column) {
  const hasAmounts = column.mark === "," || column.words.some((word) => !/^0\d+$/.test(word) && /\d/.test(word));
  return hasAmounts && kindOf(table, column.name) === "number" ? numbersOf(table, column.name) : column.numbers;
}

/** The columns by name, with numbers as numbers, words as text and empty cells as null. */
export const cellsOf = (table) =>
  Object.fromEntries(
    table.columns.map((column) => [
      column.name,
      Array.from(valuesOf(table, column), (value, row) => (Number.isNaN(value) ? textAt(column, row) || null : value)),
    ]),
  );

export function objectsOf(table) {
  const columns = Object.entries(cellsOf(table));
  return Array.from({ length: table.rowCount }, (_, i) =>
    Object.fromEntries(columns.map(([name, cells]) => [name, cells[i]])),
  );
}

/** Each value within `tolerance` of the expected one, relative to the largest of those. */
export function expectNear(actual, expected, tolerance) {
  const [got, wanted] = [actual, expected].map((values) =>
    typeof values === "number" ? [values] : Array.from(values),
  );
  expect(got).toHaveLength(wanted.length);
  const room = tolerance * Math.max(...wanted.map(Math.abs));
  for (const [k, value] of wanted.entries())
    expect(Math.abs(got[k] - value), `${got[k]} against ${value}`).toBeLessThanOrEqual(room);
}

/** A folder that goes when the test ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "risksvm-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export const CLI = inProject("bin/risksvm.cjs");
export const risksvm = (cwd, args, input) =>
  spawnSync(process.execPath, [CLI, ...args], { cwd, input, encoding: "utf8", maxBuffer: 2 ** 28 });
