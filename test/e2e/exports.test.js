// Needs liblinear-predict and svm-predict (Debian: liblinear-tools, libsvm-tools).
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { exportModel, fit, parseTable } from "../../src/index.js";
import { writeModel } from "../../src/node.js";
import { calibratedFit, numericRows } from "../exports/models.js";

const PROGRAMS = { liblinear: "liblinear-predict", libsvm: "svm-predict" };
const folder = mkdtempSync(join(tmpdir(), "risksvm-"));
const [modelFile, exported, data, out] = ["model.json", "exported", "data", "out"].map((name) => join(folder, name));
afterAll(() => rmSync(folder, { recursive: true }));

const asText = (rows) => rows.map(({ a, b, c, label }) => `${label} 1:${a} 2:${b} 3:${c}\n`).join("");

async function run(format, model, text, ...flags) {
  await writeModel(modelFile, model);
  execFileSync(process.execPath, ["bin/risksvm.cjs", "export", modelFile, "--format", format, "--out", exported]);
  writeFileSync(data, text);
  execFileSync(PROGRAMS[format], [...flags, data, exported, out]);
  return readFileSync(out, "utf8").trim().split("\n");
}

describe.each(Object.keys(PROGRAMS))("%s", (format) => {
  test.each([[[0, 1]], [[-1, 1]], [[7, 2, 5, 11]]])("gives our labels for the classes %j", async (classes) => {
    const rows = numericRows(classes);
    const model = await fit(rows);
    expect(new Set(model.predict(rows)).size).toBeGreaterThan(1);
    expect((await run(format, model, asText(rows))).map(Number)).toEqual(model.predict(rows));
  });

  test("gives our amounts", async () => {
    const rows = numericRows([0, 1]).map((row) => ({ ...row, label: row.a / 100 + row.label + row.c }));
    const model = await fit(rows, {
      preset: "svr",
      ...(format === "libsvm" && { kernel: "rbf", scale: "none", gamma: 1e-5 }),
    });
    const amounts = await run(format, model, asText(rows));
    for (const [i, amount] of model.predict(rows).entries()) expect(Number(amounts[i])).toBeCloseTo(amount, 4);
  });

  test("agrees on a score of exactly 0, and on unseen indices", async () => {
    const model = await fit(await parseTable("1 1:2 4:1\n-1 2:1\n1 1:1\n-1 2:3 4:1\n", { name: "a.svm" }), {
      intercept: false,
    });
    const text = "1 3:1\n1 2:1 9:5\n1 1:1\n";
    expect((await run(format, model, text)).map(Number)).toEqual(
      model.predict(await parseTable(text, { name: "b.svm" })),
    );
  });
});

test.each([
  [[0, 1], { type: "rbf", gamma: 2 }],
  [[1, 2, 3], { type: "rbf", gamma: 2 }],
  [[0, 1], { type: "polynomial", gamma: 0.5, degree: 2, coef0: 1 }],
])("svm-predict gives a kernel model's labels: %j %j", async (classes, kernel) => {
  const rows = numericRows(classes).map((row) => ({ ...row, a: row.a / 1000 - 5 }));
  const model = await fit(rows, { kernel, scale: "none" });
  expect((await run("libsvm", model, asText(rows))).map(Number)).toEqual(model.predict(rows));
  await expect(exportModel(await fit(rows, { kernel }), "libsvm")).rejects.toThrow(/cannot carry the scaling/);
});

test("svm-predict gives our probabilities", async () => {
  const rows = numericRows([0, 1]);
  const model = await calibratedFit(rows);
  const lines = (await run("libsvm", model, asText(rows), "-b", "1")).slice(1);
  for (const [i, value] of model.probability(rows).entries())
    expect(Number(lines[i].split(" ")[1])).toBeCloseTo(value, 5);
});
