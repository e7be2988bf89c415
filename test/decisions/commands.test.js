import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { fixturePath } from "./tables.js";

const folder = mkdtempSync(join(tmpdir(), "risksvm-"));
afterAll(() => rmSync(folder, { recursive: true }));

const [loans, applicants] = ["credit-train", "credit-new"].map((name) => fixturePath(`pitfalls/${name}.csv`));
const cli = fixturePath("../../bin/risksvm.cjs");
const run = (...args) => spawnSync(process.execPath, [cli, ...args], { cwd: folder, encoding: "utf8" });
function output(...args) {
  const { status, stdout, stderr } = run(...args);
  expect(status, stderr).toBe(0);
  return stdout;
}
const json = (...args) => JSON.parse(output(...args, "--json"));
const cells = (...args) =>
  output(...args)
    .trimEnd()
    .split("\n")
    .map((line) => line.split(","));

test("tune, predict, explain and evaluate agree on the credit job", () => {
  const grid = '{"preset":["logistic","nu-svm"],"norm":["l2","cvar:0.5"],"c":0.1}';
  const said = output(
    "tune",
    loans,
    "--label",
    "status",
    "--cost-missed",
    "5",
    "--cost-false-alarm",
    "1",
    "--grid",
    grid,
  );
  expect(said).toMatch(/^\* +\S+, /m);
  expect(said).toMatch(/"default" from a probability of 0.1667/);

  const [header, ...rows] = cells("predict", "model.json", applicants, "--keep", "loan_id");
  expect(header).toEqual(["loan_id", "prediction", "score", "probability"]);
  for (const [, label, score, probability] of rows)
    expect([score >= 0, probability >= 1 / 6]).toEqual([label === "default", label === "default"]);

  const explained = cells("explain", "model.json", applicants, "--keep", "loan_id", "--top", "2").slice(1);
  expect(explained.map((row) => row.slice(0, 4))).toEqual(rows);
  expect(json("explain", "model.json").classifiers[0].heaviestRows).toHaveLength(10);

  const { confusion, cost, groups } = json("evaluate", "model.json", loans, "--by", "region");
  expect(cost).toBeCloseTo((5 * confusion[1][0] + confusion[0][1]) / 400, 12);
  expect(groups.map(({ group }) => group)).toContain("NA");
});

test("guards are spelt as flags", () => {
  const flags = [
    "--signs",
    "income=-,late=+",
    "--noise",
    "age=2",
    "--shift",
    "0.01",
    "--means",
    "default:income=..60000",
  ];
  expect(json("train", loans, ...flags, "--out", "guarded.json").guards).toEqual({
    signs: { income: -1, late: 1 },
    noise: { age: 2 },
    shift: 0.01,
    means: [{ class: "default", column: "income", max: 60000 }],
  });
  expect(run("train", loans, "--signs", "income=up").stderr).toMatch(/such as debt=\+/);
});

test("validate and path print JSON", () => {
  const { errors, auc, fits } = json("validate", loans, "--folds", "loo");
  expect([Number.isInteger(errors), auc > 0.7, fits < 400]).toEqual([true, true, true]);
  const { columns, points } = json("path", loans, "--norm", "l1", "--values", "0.01,1");
  expect(points[0].nonzeros).toBeLessThan(points[1].nonzeros);
  expect(points[1].classifiers[0].w).toHaveLength(columns.length);
});
