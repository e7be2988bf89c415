// A user's own function must lead to the optimum of the catalogue entry that it restates.
import { expect, test } from "vitest";
import { fit, loadModel, solve } from "../../src/index.ts";
import { randomFrom, randomProblem } from "../support/problems.js";
import { expectSameOptimum } from "../support/same-optimum.js";

const sum = (values) => values.reduce((total, value) => total + value, 0);

const LOSSES = {
  hinge: (t) => [(z) => t * Math.max(0, 1 + z), (z) => (z > -1 ? t : 0)],
  squaredHinge: (t) => [(z) => (t / 2) * Math.max(0, 1 + z) ** 2, (z) => t * Math.max(0, 1 + z)],
  logistic: (t) => [
    (z) => Math.max(0, z / t) + Math.log1p(Math.exp(-Math.abs(z / t))),
    (z) => 1 / t / (1 + Math.exp(-z / t)),
  ],
};

function disguiseRisk({ type, t }) {
  const [loss, slope] = LOSSES[type](t);
  return {
    type: "custom",
    value: (losses, p) => sum(losses.map((z, i) => p[i] * loss(z))),
    subgradient: (losses, p) => losses.map((z, i) => p[i] * slope(z)),
  };
}

function disguiseLp({ p }) {
  const value = (w) => sum(w.map((entry) => Math.abs(entry) ** p)) ** (1 / p);
  const subgradient = (w, length = value(w)) => w.map((x) => Math.sign(x) * (Math.abs(x) / length) ** (p - 1));
  return { type: "custom", value, subgradient };
}

function disguised(seed) {
  const { data, spec } = randomProblem(seed, { core: true, mostRows: 200 });
  const { pick, logUniform } = randomFrom(seed + 7);
  data.x = data.x.map((row) => row.slice(0, 8));
  spec.signs &&= spec.signs.slice(0, 8);
  const [term, ...others] = spec.regularizer;
  if (seed % 2 || !term) {
    spec.risk = { type: pick(Object.keys(LOSSES)), t: logUniform(0.1, 100) };
    return { data, spec, own: { ...spec, risk: disguiseRisk(spec.risk) } };
  }
  term.norm = { type: "lp", p: pick([1, 2, 3]) };
  return { data, spec, own: { ...spec, regularizer: [{ ...term, norm: disguiseLp(term.norm) }, ...others] } };
}

test.each([
  ["on random problems", Array.from({ length: 80 }, (_, seed) => seed)],
  ["when a cut is made at losses of 1e14", [249]],
  ["when its values underflow", [993, 1411]],
])("a custom risk or norm gives the catalogue's optimum %s", (_, seeds) => {
  for (const { data, spec, own } of seeds.map(disguised)) expectSameOptimum(solve(data, spec), solve(data, own));
});

test("a model trained with custom functions is saved, and scores without them", async () => {
  const rows = Array.from({ length: 40 }, (_, i) => ({ u: Math.sin(i), v: Math.cos(3 * i), y: Math.sin(i + 0.3) > 0 }));
  const regularizer = [{ type: "squared", norm: disguiseLp({ p: 3 }), weight: 1 }];
  const model = await fit(rows, { spec: { risk: disguiseRisk({ type: "hinge", t: 10 }), regularizer } });
  expect(loadModel(JSON.stringify(model)).score(rows)).toEqual(model.score(rows));
});
