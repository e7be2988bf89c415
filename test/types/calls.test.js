import { spawnSync } from "node:child_process";
import * as arrow from "apache-arrow";
import { expect, test } from "vitest";
import * as small from "../../dist/predict.js";
import { FitError, fit, fromMatrix, InputError, parseTable, path, tune, validate } from "../../src/index.js";
import { toTable } from "../../src/table/from-values.js";
import { textAt } from "../../src/table/table.js";
import { inProject } from "../tables/support.js";

const rows = Array.from({ length: 40 }, (_, i) => ({ x: Math.sin(i), city: "abc"[i % 3], y: i % 4 ? "no" : "yes" }));
const model = await fit(rows);
const weightsOf = async (...args) => (await fit(...args)).data.classifiers[0].w;
const { w } = model.data.classifiers[0];

async function* streamOf(items) {
  yield* items;
}

test("the types of calls follow from their rows", () => {
  const tsc = inProject("node_modules/typescript/bin/tsc");
  const { status, stdout } = spawnSync(process.execPath, [tsc, "-p", inProject("test/types")], { encoding: "utf8" });
  expect([status, stdout]).toEqual([0, ""]);
});

test.each([
  ["a set", () => new Set(rows)],
  ["an iterator", () => rows.values()],
  ["an Arrow table", () => arrow.tableFromJSON(rows)],
])("%s trains and scores as an array does", async (_, make) => {
  expect(await weightsOf(make())).toEqual(w);
  expect(model.score(make())).toEqual(model.score(rows));
});

test("rows may arrive one by one or in pages, but not for a call that cannot wait", async () => {
  expect(await weightsOf(streamOf(rows))).toEqual(w);
  expect(await validate(streamOf([rows.slice(0, 9), rows.slice(9)]))).toMatchObject({
    auc: (await validate(rows)).auc,
  });
  expect(() => model.score(streamOf(rows))).toThrow("a promise or a stream");
  await expect(fit(streamOf([await parseTable("a\n1")]))).rejects.toThrow("give each row as an object");
});

test("a matrix with labels trains, and one without them is scored", async () => {
  const [matrix, labels] = [rows.map(({ x, city }) => [x, city]), rows.map(({ y }) => y)];
  expect((await fit(fromMatrix(matrix, labels))).score(fromMatrix(matrix))).toEqual(model.score(rows));
  expect(model.score(fromMatrix(matrix, undefined, ["x", "city"]))).toEqual(model.score(rows));
  expect(() => fromMatrix([[1, 2], [3]])).toThrow("row 1 (counted from 0) is not a list of 2 cells");
  expect(() => fromMatrix(matrix, ["no"])).toThrow("one label for each");
});

test("Arrow's dates, long integers, decimals and structs keep their meaning", () => {
  const day = new Date("2024-01-31");
  const decimal = arrow.makeData({
    type: new arrow.Decimal(2, 9, 128),
    length: 1,
    data: Uint32Array.of(1250, 0, 0, 0),
  });
  const table = new arrow.Table({
    day: arrow.vectorFromArray([day], new arrow.DateDay()),
    time: arrow.vectorFromArray([day], new arrow.TimestampMicrosecond()),
    id: arrow.vectorFromArray([1299999999999999901n]),
    price: arrow.makeVector(decimal),
    home: arrow.vectorFromArray([{ floor: 2 }]),
    none: arrow.vectorFromArray([null], new arrow.Float64()),
  });
  expect(Object.fromEntries(toTable(table).columns.map((column) => [column.name, textAt(column, 0)]))).toEqual({
    day: "2024-01-31",
    time: "2024-01-31",
    id: "1299999999999999901",
    price: "12.5",
    "home.floor": "2",
    none: "",
  });
});

test("nested fields go by their paths, and one that is ignored or unknown may hold anything", async () => {
  const nested = rows.map(({ x, city, y }, i) => ({ x, home: { city }, log: { [`at${i}`]: i }, result: { y } }));
  const options = { label: "result.y", ignore: ["log"] };
  expect(await weightsOf(await parseTable(JSON.stringify(nested)), options)).toEqual(w);
  for (const row of nested) row.log.all = Object.fromEntries(nested.map((other, i) => [i, other]));
  expect((await fit(nested, options)).score(nested)).toEqual(model.score(rows));
});

test("an InputError is one to instanceof from every entry, and a subclass stays its own", async () => {
  const thrown = await (async () => small.loadModel("{}"))().catch((error) => error);
  expect(small.InputError).not.toBe(InputError);
  expect(
    [thrown, new InputError("x")].flatMap((error) => [error instanceof InputError, error instanceof small.InputError]),
  ).toEqual([true, true, true, true]);
  expect([thrown instanceof FitError, new Error() instanceof InputError, null instanceof InputError]).toEqual([
    false,
    false,
    false,
  ]);
});

test.each([fit, tune, validate, path])("options that are no object are refused by name", async (train) => {
  for (const options of [null, 3])
    await expect(train([{ x: 1, y: 1 }], options)).rejects.toMatchObject({ field: "options" });
});
