import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readTable } from "../../src/formats/files.js";
import {
  ball,
  cvar,
  decisionFunction,
  fit,
  hinge,
  l1,
  l2,
  loadModel,
  precomputed,
  rbf,
  solve,
  squared,
  validate,
} from "../../src/index.js";
import { loadModel as loadLinearModel } from "../../src/predict.js";
import { expectNear, inProject, risksvm, scratchFolder } from "../tables/support.js";
import { curved } from "./support.js";

const data = curved(150, 3);
const table = data.x.map(([a, b, c], i) => ({ a, b, c, label: data.y[i] }));

test("a kernel alone means the C-SVM with C = 1 and gamma = 1/columns on standardised columns", async () => {
  const model = await fit(table, { kernel: "rbf" });
  expect(model.data.training).toMatchObject({ preset: "c-svm", c: 1 });
  expect(model.data.classifiers[0].kernel.gamma).toBeCloseTo(1 / 3, 12);
  const unscaled = await fit(table, { kernel: "rbf", gamma: 0.5, scale: "none" });
  const result = solve(data, { risk: hinge(150), regularizer: [squared(l2())], kernel: rbf(0.5) });
  expectNear(unscaled.score(table), decisionFunction(result, data.x), 1e-12);
});

test.each([{ kernel: "rbf" }, { kernel: "polynomial", degree: 2, coef0: 1 }, { kernel: rbf(1, { landmarks: 20 }) }])(
  "a model of %o loads to the same bits, and is written the same each time",
  async (options) => {
    const model = await fit(table, options);
    const text = JSON.stringify(model);
    expect(loadModel(text).score(table)).toEqual(model.score(table));
    expect(JSON.stringify(await fit(table, options))).toBe(text);
    expect(() => loadLinearModel(text)).toThrow(/has a kernel/);
    const damaged = JSON.parse(text);
    damaged.classifiers[0].supportRows.values.pop();
    expect(() => loadModel(damaged)).toThrow(/damaged/);
  },
);

test("the user is told that the model holds training rows", async () => {
  const notices = [];
  const model = await fit(table, { kernel: "rbf", onNotice: (notice) => notices.push(notice) });
  const { rows } = model.data.classifiers[0].supportRows;
  expect(rows).toBeLessThan(150);
  expect(notices).toEqual([expect.stringContaining(`holds ${rows} training rows`)]);
});

test("under dual with another norm, fit moves the threshold to the fewest training errors", async () => {
  const small = await readTable(inProject("test/fixtures/data/small.csv"));
  const columns = small.columns.map(({ numbers }) => numbers);
  const y = Array.from(columns.pop());
  const x = y.map((_, i) => columns.map((column) => column[i]));
  const errors = (scores, cut = 0) => y.filter((label, i) => scores[i] >= cut !== label > 0).length;
  const spec = (strategy) => ({ risk: cvar(0.4), regularizer: [ball(l1())], kernel: rbf(0.3, { strategy }) });
  const [representer, dual] = ["representer", "dual"].map((name) => decisionFunction(solve({ x, y }, spec(name)), x));
  expect([errors(representer), errors(dual)]).toEqual([6, 18]);
  const refitted = (await fit(small, { spec: spec("dual"), scale: "none" })).score(small);
  expect(errors(refitted)).toBe(Math.min(...dual.map((cut) => errors(dual, cut))));
});

test("boosting with a kernel gives each row's function a weight of at least 0", async () => {
  const [{ spec, coefficients }] = (await fit(table, { kernel: "rbf", preset: "lpboost", nu: 0.6 })).data.classifiers;
  expect(spec.kernel.strategy).toBe("coefficients");
  expect(coefficients.reduce((total, entry) => total + Math.abs(entry), 0)).toBeCloseTo(1, 5);
});

test("a kernel validates better than a line on a curved boundary", async () => {
  const [bent, straight] = await Promise.all([{ kernel: "rbf", c: 10 }, {}].map((options) => validate(table, options)));
  expect(bent.errors).toBeLessThan(0.7 * straight.errors);
});

test.each([
  [{ gamma: 1 }, /gamma is a setting of a kernel/],
  [{ kernel: "rbf", degree: 2 }, /rbf kernel has no degree/],
  [{ kernel: rbf(1), gamma: 2 }, /gamma is given both/],
  [{ kernel: "sigmoid" }, /one of linear, rbf, polynomial/],
  [{ kernel: precomputed() }, /use solve/],
])("fit refuses %o", async (options, message) => {
  await expect(fit(table, options)).rejects.toThrow(message);
});

test("the command trains with a kernel, and predicts what the library does", () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, "rows.csv"), ["a,b,c,label", ...table.map((row) => Object.values(row).join())].join("\n"));
  const flags = "--kernel polynomial --gamma 0.5 --degree 2 --coef0 1 --rank 8 --json".split(" ");
  const trained = risksvm(folder, ["train", "rows.csv", ...flags]);
  expect(JSON.parse(trained.stdout).status).toBe("optimal");
  expect(trained.stderr).toMatch(/holds \d+ training rows/);
  const model = loadModel(readFileSync(join(folder, "model.json"), "utf8"));
  expect(model.data.classifiers[0].spec.kernel).toEqual({
    type: "polynomial",
    gamma: 0.5,
    degree: 2,
    coef0: 1,
    rank: 8,
  });
  const [, ...lines] = risksvm(folder, ["predict", "model.json", "rows.csv"]).stdout.trim().split("\n");
  expect(Float64Array.from(lines, (line) => line.split(",")[1])).toEqual(model.score(table));
});
