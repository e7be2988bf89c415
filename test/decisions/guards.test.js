import { expect, test } from "vitest";
import { fit, tune } from "../../dist/index.js";
import { loans, mean } from "./tables.js";

const rows = loans(300);
const side = ({ outcome }) => (outcome === "bad" ? 1 : -1);

/** The default model's loss on each row. */
const losses = (model, table) => Array.from(model.score(table), (s, i) => Math.max(0, 1 - side(table[i]) * s) ** 2);
const objectiveOf = (model) => model.data.classifiers[0].objective;
/** C·W·(the mean loss) + ½‖w‖², at C = 1. */
const objectiveAt = (model, loss) =>
  rows.length * loss + model.data.classifiers[0].w.reduce((total, entry) => total + entry ** 2 / 2, 0);
const coefficient = (model, column) =>
  model.coefficients()[0].terms.find(({ name }) => name === column)?.coefficient ?? 0;

test("the worst group's risk falls", async () => {
  // In the west, income works the other way.
  const mixed = rows.map((row) => (row.region === "west" ? { ...row, income: 80_000 - row.income } : row));
  const worst = (model) =>
    Math.max(
      ...["north", "south", "west"].map((name) =>
        mean(
          losses(
            model,
            mixed.filter(({ region }) => region === name),
          ),
        ),
      ),
    );
  const [plain, guarded] = [await fit(mixed), await fit(mixed, { worstGroup: "region" })];
  expect(worst(guarded)).toBeLessThan(0.97 * worst(plain));
  expect(objectiveAt(guarded, worst(guarded)) / objectiveOf(guarded)).toBeCloseTo(1, 6);

  const half = await fit(mixed, { worstGroup: "region", worstGroupShare: 0.5 });
  expect(objectiveAt(half, (worst(half) + mean(losses(half, mixed))) / 2) / objectiveOf(half)).toBeCloseTo(1, 6);
});

/** The largest mean of the values after moving a share of the rows, which is a total variation of twice that. */
function afterWorstShift(values, share) {
  const sorted = values.toSorted((a, b) => a - b);
  return mean(sorted.map((value, i) => (i < share * sorted.length ? sorted.at(-1) : value)));
}

test("the risk under the worst shift falls", async () => {
  const [plain, guarded] = [await fit(rows), await fit(rows, { shift: 0.1, divergence: "totalVariation" })];
  const worst = (model) => afterWorstShift(losses(model, rows), 0.05);
  expect(worst(guarded)).toBeLessThan(0.95 * worst(plain));
  expect(objectiveAt(guarded, worst(guarded)) / objectiveOf(guarded)).toBeCloseTo(1, 6);
});

test("bounds on a mean, in its own units, rule out some shifts", async () => {
  const usual = mean(rows.filter((row) => side(row) > 0).map(({ income }) => income));
  const within = async (slack) =>
    objectiveOf(
      await fit(rows, {
        shift: 0.1,
        means: [{ class: "bad", column: "income", min: usual - slack, max: usual + slack }],
      }),
    );
  const [plain, free] = [objectiveOf(await fit(rows)), objectiveOf(await fit(rows, { shift: 0.1 }))];
  expect((await within(20_000)) / free).toBeCloseTo(1, 5);
  expect(await within(100)).toBeLessThan(0.999 * free);
  expect(await within(100)).toBeGreaterThan(plain);
});

test("the risk under the worst noise falls, and the model leans less on the noisy column", async () => {
  const [plain, guarded] = [await fit(rows), await fit(rows, { noise: { income: 4000 } })];
  const worst = (model) => {
    const push = 4000 * Math.sign(coefficient(model, "income"));
    return mean(
      losses(
        model,
        rows.map((row) => ({ ...row, income: row.income - side(row) * push })),
      ),
    );
  };
  expect(worst(guarded)).toBeLessThan(0.97 * worst(plain));
  expect(objectiveAt(guarded, worst(guarded)) / objectiveOf(guarded)).toBeCloseTo(1, 6);
  expect(Math.abs(coefficient(guarded, "income"))).toBeLessThan(0.7 * Math.abs(coefficient(plain, "income")));
});

test("a sign holds against the data, and costs nothing where the data agrees", async () => {
  const plain = await fit(rows);
  expect(coefficient(plain, "income")).toBeLessThan(0);
  expect(coefficient(await fit(rows, { signs: { income: 1 } }), "income")).toBe(0);
  expect(objectiveOf(await fit(rows, { signs: { Income: -1, debt: 1 } })) / objectiveOf(plain)).toBeCloseTo(1, 5);
});

test("guards combine, and hold in every fold of a search", async () => {
  const guards = { worstGroup: "region", shift: 0.02, noise: { debt: 0.01 }, signs: { income: 1 } };
  const model = await tune(rows.slice(0, 90), { ...guards, grid: { c: 1 }, folds: 2 });
  expect(model.data.training.guards).toEqual(guards);
  expect(coefficient(model, "income")).toBe(0);
});

test.each([
  [{ noise: { incme: 1 } }, /did you mean "income"/],
  [{ noise: { income: -1 } }, /at least 0/],
  [{ signs: { region: 1 } }, /holds categories/],
  [{ signs: { income: "+" } }, /1 or -1/],
  [{ worstGroup: "age" }, /300 groups/],
  [{ shift: 3 }, /trivial.*guards may be too strong/],
  [{ worstGroupShare: 0.5 }, /needs groups/],
  [{ shift: 0 }, /above 0/],
  [{ means: [{ class: "bad", column: "age", max: 50 }] }, /give its size/],
  [{ shift: 0.1, means: [{ class: "bda", column: "age", max: 50 }] }, /not a class/],
  [{ shift: 0.1, means: [{ class: "bad", column: "age", min: 50, max: 40 }] }, /lower bound first/],
])("%j is refused", (options, message) => expect(fit(rows, options)).rejects.toThrow(message));
