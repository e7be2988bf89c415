import { expect, test } from "vitest";
import * as r from "../../src/index.js";
import { certificateOf } from "../../src/model/description.js";
import { grades, threads } from "./support.js";

const [past, later] = [grades(150), grades(1500, 2)];
const joint = { multiclass: "joint", threads };

test.each([
  { preset: "logistic" },
  { preset: "logistic", norm: r.l1(), classWeights: "balanced" },
  { preset: "logistic", tail: 0.5 },
  { preset: "c-svm" },
  { preset: "squared-svm", shift: 0.02 },
  { preset: "nu-svm" },
  { kernel: "rbf" },
  { spec: { loss: r.multiclassLogLoss(), risk: r.cvar(0.3), regularizer: [r.ball(r.linf(), 5)] } },
])("the joint model of %j finds a class that lies between the others", async (options) => {
  const model = r.loadModel(JSON.stringify(await r.fit(past, { ...joint, ...options })));
  expect(r.evaluate(model, later).confusion[1][1]).toBeGreaterThan(380);
});

test("logistic is joint by default, with one certificate and probabilities of its own", async () => {
  const model = await r.fit(past, { preset: "logistic", scale: "none" });
  const size = model.data.classifiers.flatMap(({ w }) => w).reduce((total, w) => total + w * w, 0);
  expect(certificateOf(model.data).objective).toBeCloseTo(r.evaluate(model, past).logLoss + size / 2 / past.length, 9);
});

test("leave-one-out is the loop over the rows, and a path has every class", async () => {
  const [rows, options] = [past.slice(0, 24), { ...joint, preset: "logistic", scale: "none", tolerance: 1e-10 }];
  let logLoss = 0;
  for (const [i, row] of rows.entries())
    logLoss += r.evaluate(await r.fit(rows.toSpliced(i, 1), options), [row]).logLoss;
  expect((await r.validate(rows, { ...options, folds: "loo" })).logLoss).toBeCloseTo(logLoss / rows.length, 4);
  const { classes, points } = await r.path(rows, { ...options, values: [1], folds: 0 });
  expect(classes).toEqual(["low", "middle", "top"]);
  expect(points[0].classifiers[2].w[0]).toBeCloseTo((await r.fit(rows, options)).data.classifiers[2].w[0], 4);
});

test("a risk that is not monotone is refused", () =>
  expect(r.fit(past, { ...joint, preset: "ls-svm" })).rejects.toThrow(/monotone/));

test.each([{ multiclass: "ovr" }, { noise: { a: 0.1 } }])(
  "with %j, logistic takes each class against the rest",
  async (options) => {
    const { training, calibration } = (await r.fit(past, { preset: "logistic", ...options, threads })).data;
    expect([training.multiclass, calibration]).toEqual([undefined, undefined]);
  },
);
