import { expect, test } from "vitest";
import { fit } from "../../src/index.js";

test("a model records the options on columns that are named like the fields of a spec", async () => {
  const table = Array.from({ length: 40 }, (_, i) => ({
    rows: Math.sin(i),
    scale: Math.cos(3 * i),
    probabilities: Math.sin(7 * i),
    y: Math.sin(i) + Math.cos(5 * i) > 0,
  }));
  const options = { signs: { rows: 1, probabilities: -1 }, bounds: { scale: { max: 0.5 } } };
  const model = await fit(table, { label: "y", ...options });
  expect(model.data.training.options).toMatchObject(options);
});
