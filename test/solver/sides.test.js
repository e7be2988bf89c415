// All sides solve one Newton system, so the interior point method must take the same steps on each.
import { expect, test } from "vitest";
import { compileSpec } from "../../src/catalogue/objective.ts";
import { Embedding } from "../../src/conic/embedding.ts";
import { Operator } from "../../src/conic/operator.ts";
import { drain } from "../../src/linalg/steps.ts";
import { Workspace } from "../../src/linalg/workspace.ts";
import { formulate } from "../../src/problem/formulate.ts";
import { poseSample } from "../../src/problem/pose.ts";
import { readSample } from "../../src/problem/sample.ts";
import { randomFrom, randomNorm, randomRisk } from "../support/problems.js";

const [ROWS, COLS] = [9, 14];

function stepsOn(side, data, spec) {
  const sample = readSample(data);

  const workspace = Workspace.acquire();
  const { problem } = poseSample(workspace, data.x, sample, compileSpec(spec, sample, COLS));
  const embedding = new Embedding(new Operator(formulate(problem, COLS).program, problem), { side, lossUnit: 1 });
  for (let step = 0; step < 2; step++) {
    drain(embedding.linearise());
    drain(embedding.advance(false, false));
  }
  const w = embedding.weightsOfPoint();
  workspace.release();
  return { w: [...w], usesImage: embedding.operator.usesImage };
}

test("the row side and extended precision take the column side's steps, for any risk and norm", () => {
  let compared = 0;
  for (let seed = 0; seed < 100; seed++) {
    const random = randomFrom(seed);
    const y = Array.from({ length: ROWS }, (_, i) => (i % 2 ? 1 : -1));
    const data = { x: y.map(() => Array.from({ length: COLS }, random.normal)), y };
    const regularizer = [{ type: "ball", norm: randomNorm(random), radius: 1 }];
    const spec = { risk: randomRisk(random, data, 2), regularizer };
    const [byColumns, ...others] = ["columns", "rows", "extended"].map((side) => stepsOn(side, data, spec));
    // Without a constraint for each loss, b can make the system singular, and each side has its own ridge.
    if (!byColumns.usesImage) continue;
    for (const { w } of others) expect(w, `seed ${seed}`).toEqual(byColumns.w.map((value) => expect.closeTo(value, 7)));
    compared++;
  }
  expect(compared).toBeGreaterThan(70);
});
