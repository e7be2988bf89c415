import { expect, test } from "vitest";
import { cvar, l2, solve, squared } from "../../src/index.js";
import { defaultNu } from "../../src/tasks/default-nu.js";
import { randomFrom } from "../support/problems.js";

const specAt = (nu) => ({ risk: cvar(1 - nu), regularizer: [squared(l2())] });

function search(data, timeLimit) {
  const steps = defaultNu(data, specAt(0.5), timeLimit);
  for (let count = 0; ; count++) {
    const { done, value } = steps.next();
    if (done) return { nu: value, count };
  }
}

test.each([
  [2000, 20],
  [60, 1000],
])("a time limit ends the search on %i × %i, at a ν that still gives a model", (rows, cols) => {
  const { normal } = randomFrom(1);
  const x = Array.from({ length: rows }, () => Array.from({ length: cols }, normal));
  const data = { x, y: x.map(([a, b]) => (a - b + normal() > 0.5 ? 1 : -1)) };
  const [whole, cut] = [search(data), search(data, 0)];
  expect(cut.count).toBeLessThan(whole.count / 2);
  expect(cut.nu).toBeGreaterThan(whole.nu);
  expect(solve(data, specAt(cut.nu)).status).toBe("optimal");
});
