// The known models of each task, against scikit-learn's. scikit-learn.py writes the fixture.
import { readFileSync } from "node:fs";
import { test } from "vitest";
import { fit } from "../../src/index.js";
import { readTable } from "../../src/node.js";
import { expectNear, inProject, objectsOf } from "../tables/support.js";

const { cases } = JSON.parse(readFileSync(inProject("test/fixtures/scikit-learn.json"), "utf8"));

test.each(cases)("$name", async ({ data, options, ...expected }) => {
  const rows = objectsOf(await readTable(inProject(`test/fixtures/data/task_${data}.csv`))).map((row, i) =>
    options.exposure ? { years: 1 + (i % 4), ...row } : row,
  );
  const model = await fit(rows, { ...options, scale: "none", tolerance: 1e-10, threads: 1 });
  const first = rows.slice(0, 8);
  const flat = (lists) => lists.flatMap((list) => [...list]);
  if (expected.predict) expectNear(model.predict(first), expected.predict, 1e-4);
  else if (expected.probabilities) expectNear(flat(model.probabilities(first)), flat(expected.probabilities), 1e-4);
  else if (expected.scores) expectNear(flat(model.scores(first)), flat(expected.scores), 1e-4);
  else
    expectNear(
      model.score(first).map((score) => score + model.data.decision.shifts[0]),
      expected.unshifted,
      1e-4,
    );
});
