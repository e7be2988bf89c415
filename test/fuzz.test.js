// Damaged input gives a result or an InputError. For a long run: FUZZ_RUNS=20000 npx vitest run test/fuzz
import fc from "fast-check";
import { expect, test } from "vitest";
import { evaluate, exportModel, fit, InputError, loadModel, parseTable, rbf, solve, tune } from "../src/index.js";
import { randomProblem } from "./support/problems.js";
import { pitfall } from "./tables/support.js";

const RUNS = Number(process.env.FUZZ_RUNS ?? 300);
const TIME_CAP = 5000;

async function fuzz(arbitrary, use) {
  const seen = { results: 0, refusals: 0 };
  const property = fc.asyncProperty(arbitrary, async (input) => {
    const start = process.cpuUsage();
    try {
      await use(input);
      seen.results++;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      expect(error.message.length).toBeLessThan(1000);
      seen.refusals++;
    }
    expect(process.cpuUsage(start).user / 1000).toBeLessThan(TIME_CAP);
  });
  await fc.assert(property, { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: RUNS, endOnFailure: true });
  if (process.env.FUZZ_RUNS) console.log(seen);
  expect(Math.min(seen.results, seen.refusals)).toBeGreaterThan(0);
}

const place = fc.noBias(fc.nat());
const ODD_VALUES = [undefined, null, true, "", "1", "__proto__", "l2", "cvar", [], [[]], {}, { type: "mean" }];
const ODD_NUMBERS = [0, -1, 0.5, 1, 2, 1e-300, 1e300, 2 ** 31 - 1, 2 ** 53, Number.NaN, Infinity];
const change = fc.tuple(
  fc.array(place, { minLength: 1, maxLength: 7 }),
  fc.constantFrom(...ODD_VALUES, ...ODD_NUMBERS),
);
const changes = fc.array(change, { minLength: 1, maxLength: 2 });

/** A copy in which `value` replaces the part that the steps lead to. */
function changed(node, [steps, value]) {
  const keys = typeof node === "object" && node !== null ? Object.keys(node) : [];
  if (steps.length === 0 || keys.length === 0) return value;
  const key = keys[steps[0] % keys.length];
  return Object.assign(Array.isArray(node) ? [...node] : { ...node }, {
    [key]: changed(node[key], [steps.slice(1), value]),
  });
}

const LIBSVM = "+1 1:0.5 3:2 # a\n-1 qid:7 2:-1e-3 3:4\n+1 4:1 1:3\n-1 2:2\n";
const PIECES = [...' \t\n\r:#-+.e09,;"\0é\ufeff', "", "qid:", "nan", "1e999", "1e200", "2147483646", "9".repeat(400)];

const CSV =
  'id,x,when,kind,y\n01,1.5,2024-01-31,"a, b",yes\n02,,2024-02-01,c,no\n03,-2,2023-12-01,c,yes\n04,$7,,d,no\n';
const JSON_LINES =
  '{"x":1.5,"kind":"a","y":true}\n{"x":null,"kind":[1],"y":false}\n{"x":2,"y":true}\n{"x":-3,"y":false}\n';
const edits = fc.array(fc.tuple(place, fc.nat(3), fc.constantFrom(...PIECES)), { maxLength: 4 });

function edited(text, [at, cut, piece]) {
  const from = at % (text.length + 1);
  return text.slice(0, from) + piece + text.slice(from + cut);
}

test.each([
  ["libsvm", LIBSVM],
  ["csv", CSV],
  ["jsonl", JSON_LINES],
])("a %s file", (format, text) =>
  fuzz(edits, async (list) => {
    const table = await parseTable(list.reduce(edited, text), { format });
    expect((table.indexed?.values ?? []).every(Number.isFinite)).toBe(true);
    expect((await fit(table)).score(table).every(Number.isFinite)).toBe(true);
  }),
);

test("a spec", () =>
  fuzz(fc.tuple(fc.nat(5000), fc.boolean(), changes), ([seed, withKernel, list]) => {
    const { data, spec } = randomProblem(seed, { mostRows: 12 });
    const damaged = list.reduce(changed, withKernel ? { ...spec, kernel: rbf(1) } : spec);
    const { status, objective, b } = solve(data, damaged, { timeLimit: 0.05 });
    if (status === "optimal") expect([objective, b].every(Number.isFinite)).toBe(true);
  }));

test("a model file", async () => {
  const loans = await pitfall("credit-train.csv");
  const indexed = await parseTable(LIBSVM);
  const trained = [
    [loans, await tune(loans, { preset: "logistic", norm: { type: "l2" }, costs: { missed: 5, falseAlarm: 1 } })],
    [loans, await fit(loans, { label: "purpose", ignore: ["status"], missingIndicators: true })],
    [indexed, await fit(indexed, { scale: "standard" })],
    [indexed, await fit(indexed, { kernel: "rbf" })],
  ];
  await fuzz(fc.tuple(fc.nat(trained.length - 1), changes), async ([k, list]) => {
    const [table, original] = trained[k];
    const model = loadModel(JSON.stringify(list.reduce(changed, original.data)));
    expect(model.score(table).some(Number.isNaN)).toBe(false);
    evaluate(model, table);
    model.coefficients();
    expect(model.explain(table)[0].baseline).not.toBeNaN();
    await exportModel(model, "sql");
  });
});
