import loadHighs from "highs";
import { expect, test } from "vitest";
import * as r from "../../src/index.js";
import { NORMS, RISKS, data as tiny } from "../catalogue/entries.js";
import { close } from "../catalogue/laws.js";
import { amounts, counts, label, small, TIGHT, wdbc, weighted } from "./samples.js";

const highs = await loadHighs();
const solveText = (data, spec, side) => highs.solve(r.linearProgram(data, spec, side));
const isPolyhedral = ({ norm }) => norm.type !== "l2" && !(norm.p > 1);
const sparse = {
  x: { rows: 4, cols: 5, indptr: [0, 2, 3, 3, 5], indices: [0, 4, 1, 0, 1], values: [1, 2, -1, -2e-7, 3] },
  y: [1, 1, -1, -1],
};

const problems = [
  // The paper's (42), (43) and (56) to (61) are among these.
  ...NORMS.filter(isPolyhedral).map(({ norm }) => [weighted, { risk: r.cvar(0.5), regularizer: [r.ball(norm)] }]),
  ...RISKS.filter(({ traits, name }) => traits.includes("P") && !/gini/i.test(name)).map(({ risk }) => [
    tiny,
    { risk, regularizer: [r.ball(r.l1(), 2)], intercept: false },
  ]),
  [wdbc, { risk: r.cvar(0.7), regularizer: [r.ball(r.cvarNorm(r.bestAlpha(30)))] }],
  [sparse, { risk: r.hinge(3), regularizer: [r.penalty(r.l1(), 0.1)] }],
  [small, { risk: r.hinge(1) }],
  [small, { risk: r.hinge(2), regularizer: [r.penalty(r.linf(), 0.1), r.ball(r.l1(), 1)], signs: [1, -1, 0, 1] }],
  [weighted, { risk: r.hinge(2), nonnegative: true, noise: { norm: r.linf(), size: 0.05 } }],
].map(([data, spec]) => ({ data, spec, name: label(spec) }));

test.each(problems)("HiGHS reaches our optimum from both programs: $name", ({ data, spec }) => {
  const ours = r.solve(data, spec, TIGHT);
  const [primal, dual] = ["primal", "dual"].map((side) => solveText(data, spec, side));
  expect([primal.Status, dual.Status]).toEqual(["Optimal", "Optimal"]);
  close(primal.ObjectiveValue, ours.objective, 1e-7);
  close(dual.ObjectiveValue, ours.objective, 1e-7);

  const read = ({ Columns }, name) => Columns[name]?.Primal ?? 0;
  const w = Array.from(ours.w, (_, j) => read(primal, `w${j}`));
  const lambda = Array.from(ours.dual, (_, i) => read(dual, `lambda${i}`));
  expect(r.verify(data, spec, { w, b: read(primal, "b"), dual: lambda }).failures).toEqual([]);
});

const lasso = [r.penalty(r.l1(), 0.05)];
const caps = [r.linearConstraint([1, 1, 0, 0], { max: 0.2 }), r.riskBound(r.cvar(0.8), 3.5)];

test.each([
  ["quantiles", amounts, { loss: r.pinball(0.8), risk: r.mean(), regularizer: lasso }],
  ["the worst errors, with offsets", counts, { loss: r.absoluteError(), risk: r.cvar(0.6), regularizer: lasso }],
  ["constraints", amounts, { loss: r.absoluteError(), risk: r.mean(), regularizer: lasso, constraints: caps }],
  [
    "many classes",
    { ...counts, y: counts.y.map((y) => y % 3) },
    { loss: r.multiclassMargin(), risk: r.hinge(5), regularizer: lasso },
  ],
])("HiGHS reaches our optimum beyond the margin: %s", (_, data, spec) => {
  const { objective } = r.solve(data, spec, TIGHT);
  for (const side of ["primal", "dual"]) close(solveText(data, spec, side).ObjectiveValue, objective, 1e-7);
});

test("an unbounded problem has an infeasible dual", () => {
  expect(solveText(wdbc, { risk: r.cvar(0.1), regularizer: [r.ball(r.l1())] }, "dual").Status).toBe("Infeasible");
});

test("no line is too long for strict readers", () => {
  const text = r.linearProgram(wdbc, { risk: r.cvar(0.7), regularizer: [r.ball(r.l1())] }, "dual");
  expect(text.split("\n").filter((line) => line.length > 255)).toEqual([]);
});

test.each([
  [{ risk: r.logistic(), regularizer: [r.ball(r.l1())] }, /spec\.risk.*not polyhedral/],
  [{ risk: r.hinge(), regularizer: [r.ball(r.l2())] }, /regularizer/],
  [{ risk: r.hinge(), regularizer: [r.squared(r.l1())] }, /regularizer/],
  [{ risk: r.hinge(), noise: { norm: r.l2(), size: 1 } }, /noise/],
  [{ risk: r.meanGini(1), regularizer: [r.ball(r.l1())] }, /gini/],
  [{ loss: r.logLoss(), risk: r.mean() }, /spec\.loss/],
  [{ risk: r.hinge(), constraints: [r.riskBound(r.logistic(), 1)] }, /constraints/],
])("refuses %j", (spec, message) => {
  expect(() => r.linearProgram(small, spec, "primal")).toThrow(message);
});

test("refuses data past its limit", () => {
  const x = { rows: 2, cols: 600_000, values: new Float64Array(1_200_000) };
  expect(() => r.linearProgram({ x, y: [1, -1] }, { risk: r.hinge() })).toThrow(/limited to/);
});
