// Model files and predictions that release 0.1.0 wrote.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { loadModel } from "../../src/index.js";
import { readTable } from "../../src/node.js";
import { cellsOf, expectNear, inProject } from "../tables/support.js";

const fixture = (name) => inProject(`test/fixtures/models/version-1/${name}`);

test.each(["linear", "kernel", "classes", "tuned", "libsvm"])("%s opens whole, and scores as it did", async (name) => {
  const { version, ...saved } = JSON.parse(readFileSync(fixture(`${name}.json`), "utf8"));
  expect(version).toBe(1);
  const opened = loadModel({ version, ...saved });
  expect(opened.data).toMatchObject(saved);

  const model = loadModel(JSON.stringify(opened));
  const rows = await readTable(fixture(name === "libsvm" ? "rows.svm" : "rows.csv"));
  const { prediction, score, probability } = cellsOf(await readTable(fixture(`${name}.csv`)));
  expect(model.predict(rows)).toEqual(prediction);
  expectNear(model.score(rows), score, name === "kernel" ? 1e-13 : 0);
  if (probability) expectNear(model.probability(rows), probability, 1e-14);
});
