// A CSV file must mean to DuckDB what it means in memory.
import { mkdirSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { evaluate, fit } from "../../src/index.js";
import { evaluateInEngine, fitInEngine, readTable } from "../../src/node.js";
import { risksvm, scratchFolder } from "../tables/support.js";

const ROWS = Array.from({ length: 120 }, (_, i) => {
  const a = 2500 + 2400 * Math.sin(i * i);
  return { i, a, b: Math.cos(3 * i).toFixed(2), c: "xyz"[i % 3], y: +(a / 2400 + Math.sin(7 * i) > 1) };
});

const PAD = " ".repeat(900_000);

/** `change` gives the cells that a row spells otherwise. */
function csv(change = () => ({}), { header = "a,b,c,y", delimiter = ",", rows = ROWS } = {}) {
  const lines = rows.map((row) => ({ ...row, ...change(row) })).map(({ a, b, c, y }) => [a, b, c, y].join(delimiter));
  return `${[header.replaceAll(",", delimiter), ...lines].join("\n")}\n`;
}

const european = (change) => csv((row) => ({ b: row.b.replace(".", ","), ...change(row) }), { delimiter: ";" });

function saved(files) {
  const folder = scratchFolder();
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents);
  }
  return (name) => join(folder, name);
}

async function expectSameReading(source, file) {
  const table = await readTable(file);
  const [there, here] = [await fitInEngine(source), await fit(table)];
  const outline = ({ preparation, label }) => [label, preparation.features.map((one) => [one.column, one.levels])];
  expect(outline(there.data)).toEqual(outline(here.data));
  expect(there.data.classifiers[0].objective / here.data.classifiers[0].objective).toBeCloseTo(1, 5);
  expect((await evaluateInEngine(here, source)).auc).toBeCloseTo(evaluate(here, table).auc, 12);
}

test.each([
  ["apostrophes that look like quotes", csv(({ i }) => ({ c: ["'x", "y'", "z"][i % 3] }))],
  ["a title, and a name of two lines", `Loans,,,\n\n${csv(undefined, { header: '"a\nnet",b,c,y' })}`],
  ["a delimiter at the end of each line", csv().replaceAll("\n", ",\n")],
  ["names that differ in letter case", csv(undefined, { header: "a,A,c,y" })],
  ["amounts", csv(({ a, i }) => ({ a: i % 4 ? `"$${a.toLocaleString("en")}"` : `(${a})`, b: `${i % 7}.5%` }))],
  ["percentages as categories", csv(({ i }) => ({ c: ["5%", "10%", "none"][i % 3] }))],
  ["points between thousands", european(({ a }) => ({ a: Math.round(a).toLocaleString("de") }))],
  ["decimal commas among words", european(({ a, i }) => ({ a: a.toLocaleString("de"), c: ["1,5", "a, b"][i % 2] }))],
  ["dotted dates beside decimal commas", european(({ i }) => ({ a: `${1 + (i % 28)}.0${1 + (i % 9)}.2024` }))],
  [
    "times of a 12-hour clock",
    csv(({ i }) => ({ a: `3/${13 + (i % 2)}/2024 ${1 + (i % 12)}:30 ${"AP"[(i % 5) & 1]}M` })),
  ],
  ["a row of blanks", csv().replace("\n", "\n , ,\t,\n")],
  ["a line of spaces", `${csv().replace("\n", "\n   \n")} ,\n`],
  ["totals and a note below the table", `${csv()}Total,3.5,,61\n\nSource: our books\n`],
  ["a line of over 2 MB", csv(({ i }) => (i === 70 ? { a: `1${PAD}`, b: `1${PAD}`, c: `x${PAD}` } : {}))],
  ["a rare spelling of a label", csv(({ i, y }) => ({ y: y ? (i < 9 ? "yes" : "Yes") : "No" }))],
])("%s", async (_, text) => {
  const file = saved({ "rows.csv": text })("rows.csv");
  await expectSameReading({ table: file }, file);
});

test("a pattern takes files that are empty, zipped, or in another order of columns", async () => {
  const swapped = csv(({ a, b }) => ({ a: b, b: a }), { header: "b,a,c,y", rows: ROWS.slice(50) });
  const at = saved({
    "all.csv": csv(),
    "0.csv.gz": gzipSync(csv(undefined, { rows: ROWS.slice(0, 50) })),
    "1.csv.gz": gzipSync(swapped),
    "2.csv.gz": "",
  });
  await expectSameReading({ table: at("*.csv.gz") }, at("all.csv"));
});

test.each(["we[1].csv", "we?.csv", "we*.csv"])("the file %s is not taken for a pattern", async (name) => {
  const at = saved({ [name]: csv(), "we1.csv": csv(({ y }) => ({ y: 1 - y }), { rows: ROWS.slice(50) }) });
  await expectSameReading({ table: at(name) }, at(name));
  expect((await fitInEngine({ table: at("w*.csv") })).data.training.rows).toBe(190);
});

test("a folder such as year=2024 is a column only under a pattern, and never the label", async () => {
  const at = saved({ "year=2023/rows.csv": csv(), "year=2024/rows.csv": csv() });
  const columnsOf = async (name) => {
    const { preparation, label } = (await fitInEngine({ table: at(name) })).data;
    return [...preparation.features, label].map(({ column }) => column);
  };
  expect(await columnsOf("year=2024/rows.csv")).toEqual(["a", "b", "c", "y"]);
  expect(await columnsOf("*/rows.csv")).toEqual(["year", "a", "b", "c", "y"]);
});

test.each([
  [csv(undefined, { header: "a,b,d,y" }), /0.csv and .*1.csv differ in the column "d"/],
  [`${csv()}1,2,x,1,9\n`, /1.csv, line 122: .*give each row a cell for every column/s],
  [`${csv()}1,2\n`, /1.csv, line 122: .*give each row a cell for every column/s],
  [`${csv()}1,2,"x,1\n`, /unterminated quote/],
  [`${csv()}1,2,x,1\r\n`, /one kind of line end/],
])("a bad file among good ones is refused: %#", async (text, message) => {
  const at = saved({ "0.csv": csv(), "1.csv": text });
  await expect(fitInEngine({ table: at("*.csv") })).rejects.toThrow(message);
});

test("a file too large for memory gets the command that trains on it", () => {
  const at = saved({ "my rows.csv": `a,y\n${"1,0\n2,1\n".repeat(100_000)}` });
  // The rest of the file is a hole, which takes no room and is never reached.
  truncateSync(at("my rows.csv"), 2 ** 31);
  const { stderr } = risksvm(at("."), ["train", "my rows.csv", "--label", "y"]);
  expect(stderr).toContain("Run: risksvm train 'my rows.csv' --label y --engine duckdb");
});
