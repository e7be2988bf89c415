import { expect, test } from "vitest";
import * as r from "../../src/catalogue/index.js";
import { Workspace } from "../../src/linalg/workspace.js";
import { solve } from "../../src/solver/solve.js";
import { randomFrom } from "../support/problems.js";

function dataOf(rows, cols, labelOf) {
  const { normal } = randomFrom(1);
  const values = Float64Array.from({ length: rows * cols }, normal);
  const y = Array.from({ length: rows }, (_, i) => labelOf(values[i * cols] + values[i * cols + 1] ** 2 + normal()));
  return { x: { rows, cols, values }, y };
}
const twoClasses = (score) => (score > 1 ? 1 : -1);
const sixClasses = (score) => Math.max(0, Math.min(5, Math.round(score + 2)));
const ridge = [r.squared(r.l2(), 1e-3)];

test.each([
  ["a kernel", dataOf(3001, 61, twoClasses), { risk: r.hinge(1), regularizer: ridge, kernel: r.rbf(0.02) }],
  [
    "a kernel on all rows",
    dataOf(3001, 5, twoClasses),
    { risk: r.logistic(1), regularizer: ridge, kernel: r.rbf(0.2) },
  ],
  ["many classes", dataOf(8001, 131, sixClasses), { loss: r.multiclassLogLoss(), risk: r.mean(), regularizer: ridge }],
  ["Hessians", dataOf(4001, 255, twoClasses), { risk: r.hinge(1), regularizer: ridge }],
])("threads change no bit of a solve with %s", (_, data, spec) => {
  const [alone, shared] = [1, 3].map((threads) => ({ ...solve(data, spec, { threads }), trace: [] }));
  expect(alone.status).toBe("optimal");
  expect(shared).toEqual(alone);
});

test("other threads do take parts, also of memory that has grown since they began", () => {
  const workspace = Workspace.acquire(2);
  const [items, length] = [8, 200_000];
  const loops = workspace.simd;
  for (let round = 0, taken = 0; taken < 4; round++) {
    expect(round).toBeLessThan(20_000);
    const free = workspace.mark();
    const ones = workspace.store(new Float64Array(length).fill(1));
    workspace.allocate(taken * 2 ** 25);
    const out = workspace.vector(items * length);
    let here = 0;
    workspace.split(items, 1e9, (item) => {
      here += +(workspace.simd === loops);
      workspace.simd.copy(out + 8 * item * length, ones, length);
    });
    expect(loops.dot(out, out, items * length)).toBe(items * length);
    taken += +(here < items);
    free();
  }
  workspace.release();
});
