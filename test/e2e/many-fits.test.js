import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { tune } from "../../dist/index.js";
import { randomNumbers } from "../decisions/random.js";
import { fixturePath, mean } from "../decisions/tables.js";

test("on pure noise the best candidate looks good, and the reported score does not", async () => {
  // Each candidate may use one column alone, so there is much luck to choose from.
  const names = Array.from({ length: 8 }, (_, j) => `x${j}`);
  const spec = (column) => ({
    risk: { type: "logistic", t: 1 },
    regularizer: [{ type: "squared", norm: { type: "l2" }, weight: 1 }],
    noise: { norm: { type: "linf" }, size: names.map((_, j) => (j === column ? 0 : 10)) },
  });
  const grid = { spec: names.map((_, column) => spec(column)) };
  const [best, reported] = [[], []];
  for (let seed = 0; seed < 32; seed++) {
    const { normal } = randomNumbers(seed);
    const rows = Array.from({ length: 60 }, (_, i) => ({
      ...Object.fromEntries(names.map((name) => [name, normal()])),
      y: i % 2,
    }));
    const { tuning } = (await tune(rows, { grid, threads: 1 })).data;
    best.push(tuning.candidates[tuning.chosen].score);
    reported.push(tuning.score);
  }
  expect(mean(best)).toBeGreaterThan(0.56);
  expect(Math.abs(mean(reported) - 0.5)).toBeLessThan(0.04);
});

test("Table 7 has the recomputed errors wherever b is unique", () => {
  const { table7 } = JSON.parse(readFileSync(fixturePath("tables.json"), "utf8"));
  const { rows, fits, problems } = JSON.parse(
    execFileSync(process.execPath, ["bin/risksvm.cjs", "reproduce", "7", "--json"]),
  );
  expect([problems, fits < problems / 3]).toEqual([13_656, true]);
  // At ν = 0.5, the 568 rows put exactly 142 of each class in the tail, so b ranges over an interval.
  for (const [k, { recomputed }] of [...table7.entries()].filter(([, { nu }]) => nu !== 0.5))
    for (const [j, { errors, inSample }] of Object.values(recomputed).entries()) {
      const ours = [rows[k].l2, ...rows[k].cvar][j];
      expect(ours.errors).toBe(errors);
      expect(ours.inSample).toBeCloseTo(inSample, 2);
    }
});
