// Files as people and programs really save them give the table that a clean file gives.

import { spawnSync } from "node:child_process";
import { linkSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { DuckDBInstance } from "@duckdb/node-api";
import { describe, expect, test } from "vitest";
import { readBatches, readTable } from "../../src/formats/files.js";
import { parseTable } from "../../src/formats/read/parse-table.js";
import { toTable } from "../../src/table/from-values.js";
import { textAt } from "../../src/table/table.js";
import { CLI, cellsOf, inProject, scratchFolder } from "./support.js";
import { workbook } from "./workbooks.js";

const cells = async (file, options) => cellsOf(await parseTable(file, { name: "f", ...options }));
const ROWS = Array.from({ length: 60 }, (_, i) => [((i * 7) % 13) / 4 - 1, 20 + (i % 31), i % 3 ? "good" : "bad"]);
const NAMES = ["rate", "age", "status"];
const CLEAN = Object.fromEntries(NAMES.map((name, j) => [name, ROWS.map((row) => row[j])]));
const lines = (spell = (row) => row.join()) => `${ROWS.map(spell).join("\n")}\n`;
const CSV = `rate,age,status\n${lines()}`;
const utf16 = Buffer.from(`\ufeff${CSV}`, "utf16le");

describe("text", () => {
  test.each(
    Object.entries({
      ARFF: `% a test\n@relation r\n@attribute rate numeric\n@attribute age numeric\n@attribute status {bad,good}\n@data\n${lines()}`,
      "ARFF with quotes and comments": `@RELATION r\n\n@ATTRIBUTE 'rate' REAL\n@ATTRIBUTE\t"age" REAL\n@ATTRIBUTE status{bad,good}\n@DATA\n% it's data\n${lines(([a, b, c]) => `${a}, ${b}, '${c}'`)}%\n`,
      spaces: `rate age status\n${lines((row) => row.join(" "))}`,
      "aligned spaces": `   rate  age  status\n${lines(([a, b, c]) => `${`${a}`.padStart(7)}   ${b}  "${c}" `)}`,
      "a note below": `${CSV}\n\nTotal amount funded: 696000\nAs of Monday\n`,
      "totals below": `${CSV}Total,2100,\n`,
      "a count of rows below": `${CSV}(60 rows)\r\n,,\r\n,,\r\n`,
      "a code fence": `\`\`\`csv\n${CSV}\`\`\`\n`,
      "units below the names": `rate,age,status\n%,years,\n${lines()}`,
      "one unit below the names": `rate,age,status\n,years,\n${lines()}`,
      "groups above the names": `Loan,,Outcome\n${CSV}`,
      "unnamed columns with a late note": `rate,age,status,,,\n${lines((row, i) => `${row},${i === 55 ? "see" : ""},,`)}`,
      "unnamed columns with an early note": `rate,age,status,\n${lines((row, i) => `${row},${i === 2 ? "see" : ""}`)}`,
      "UTF-16": utf16,
      "UTF-16, big end first": Buffer.from(utf16).swap16(),
      "gzip of several members": Buffer.concat([gzipSync(CSV.slice(0, 99)), gzipSync(CSV.slice(99))]),
    }),
  )("%s", async (_, file) => expect(await cells(file, { name: "F.CSV.GZ" })).toEqual(CLEAN));

  test.each([
    ["codes above the names", `,X1,X2,Y\nID,rate,age,status\n${lines((row, i) => `${i},${row}`)}`],
    ["R's row names", `"rate"\t"age"\t"status"\n${lines((row, i) => `"${i + 1}"\t${row.join("\t")}`)}`],
    ["R's row names between spaces", `"rate" "age" "status"\n${lines((row, i) => `"r ${i}" ${row.join(" ")}`)}`],
  ])("%s", async (_, file) => expect(await cells(file)).toMatchObject(CLEAN));

  test("totals are skipped with a note, at the end of a long file too, but a level or a cut-off row is not", async () => {
    const notices = [];
    const long = await parseTable(`${CSV}${lines().repeat(900)}Total,1,\n`, { onNotice: (one) => notices.push(one) });
    expect([long.rowCount, notices]).toEqual([901 * 60, ["the file: skipped the totals or notes below the table"]]);
    expect((await cells("sex,n,m\nTotal,9,\nMale,4,1\nTotal,7,\n")).n).toEqual([9, 4, 7]);
    await expect(cells(`${CSV}0.5`)).rejects.toThrow("line 62: the row has 1 cell");
  });

  test("a first row of words is data if its cells come again below", async () => {
    const words = (i) => [["large", "small"][i % 2], ["red", "blue", "green"][i % 3], i % 5 ? "pass" : "fail"];
    for (const delimiter of ",\t")
      expect((await parseTable(lines((_, i) => words(i).join(delimiter)))).rowCount).toBe(60);
    expect(Object.keys(await cells("size,pass\nlarge,pass\nsmall,fail\n"))).toEqual(["size", "pass"]);
  });

  test("a row of empty cells is scored, unless it trails the table", async () => {
    const file = join(scratchFolder(), "rows.csv");
    for (const text of ["x,opt\n1,2\n,\n3,4\n", "x;opt\r\n1;2\r\n;\r\n\r\n3;4\r\n;\r\n;\r\n"]) {
      writeFileSync(file, text);
      const batches = [];
      for await (const table of readBatches(file)) batches.push(cellsOf(table).x);
      expect(batches).toEqual([[1, null, 3]]);
    }
  });

  test.each([
    ["%PDF-1.7\n%\xe2\xe3", "f is a PDF document"],
    ["\xd0\xcf\x11\xe0\xa1\xb1", "f is an old or password-protected Office file"],
  ])("another kind of file is named", (text, message) =>
    expect(cells(Buffer.from(text, "latin1"))).rejects.toThrow(message),
  );
});

describe("workbooks", () => {
  const rows = [NAMES, ...ROWS];
  const far = '<row r="1048576"><c r="XFD1048576" t="inlineStr"><is><t>x</t></is></c></row>';

  test.each(
    Object.entries({
      "a hidden sheet first": [{ state: "hidden", rows: rows.slice(0, 9) }, { rows }],
      "a very hidden sheet first": [{ state: "veryHidden", rows: rows.slice(0, 9) }, { rows }],
      "a chart first": [{ type: "chartsheet" }, { rows }],
      "a cover first": [{ rows: [["Loans"], ["2024"]] }, { rows }],
      "no references": [{ rows, references: false }],
      "a far cell on another sheet": [{ more: far }, { rows }],
      "a far cell below the table": [{ rows, more: far }],
      "a merged title, and totals": [
        { rows: [["Loans"], ...rows, ["Total", 9]], after: '<mergeCells><mergeCell ref="A1:C1"/></mergeCells>' },
      ],
    }),
  )("%s", async (_, sheets) => expect(await cells(workbook(sheets))).toEqual(CLEAN));

  test("a merged cell's value fills its range", async () => {
    const after = '<mergeCells><mergeCell ref="A2:A3"/><mergeCell ref="A4:B4"/></mergeCells>';
    const merged = [["a", "b"], [1, 2], [null, 3], [4], [null, 5]];
    expect(await cells(workbook([{ rows: merged, after }]))).toEqual({ a: [1, 1, 4, null], b: [2, 3, 4, 5] });
  });

  test("a formula needs its result", async () => {
    const withFormula = (xml, settings) =>
      cells(
        workbook(
          [
            {
              rows: [
                ["a", "b"],
                [{ xml }, 1],
              ],
            },
          ],
          settings,
        ),
      );
    expect((await withFormula("><f>1+1</f><v>2</v>")).a).toEqual([2]);
    expect((await withFormula('t="str"><f>""</f><v></v>')).a).toEqual([null]);
    await expect(withFormula("><f>1+1</f><v/>")).rejects.toThrow("cell A2: the file holds a formula without");
    await expect(withFormula("><f>1+1</f><v>0</v>", '<calcPr fullCalcOnLoad="1"/>')).rejects.toThrow("cell A2");
  });

  test.each([
    ['s="1"><v>45322</v>', "", "2024-01-31"],
    ['s="1"><v>43860</v>', '<workbookPr date1904="true"/>', "2024-01-31"],
    ['s="1"><v>43861.43055555555</v>', '<workbookPr date1904="1"/>', "2024-02-01T10:20:00.000Z"],
    ['s="1" t="d"><v>2024-02-01T10:20:00</v>', "", "2024-02-01T10:20:00"],
    ['s="2"><v>0.75</v>', "", "18:00:00"],
    ['s="3"><v>1.5</v>', "", 1.5],
  ])("the cell %s %s is %s", async (xml, settings, value) =>
    expect((await cells(workbook([{ rows: [["a"], [{ xml }]] }], settings))).a).toEqual([value]),
  );
});

describe("typed files", () => {
  const kept = async (path, name) => (await readTable(path, { verbatim: [name] })).columns[0].verbatim;

  test("Parquet's decimals and bytes keep their digits", async () => {
    const ids = (name) => kept(inProject(`test/fixtures/files/${name}.parquet`), "id");
    expect((await ids("long-decimals")).slice(0, 2)).toEqual(["12345678901234567891", "12345678901234567892"]);
    expect((await ids("fixed-bytes")).slice(0, 2)).toEqual(["AB12", "CD34"]);
  });

  test("Parquet's cells read as DuckDB wrote them", async () => {
    const file = join(scratchFolder(), "rows.parquet");
    const typed = [
      ["-1.250", "DECIMAL(9, 3)"],
      ["0.05", "DECIMAL(30, 2)"],
      ["1299999999999999901", "BIGINT"],
      ["0.1", "FLOAT"],
      ["2024-01-31T10:20:30.123456Z", "TIMESTAMP"],
      ["1969-12-31T23:59:59.999999001Z", "TIMESTAMP_NS"],
      ["AB12", "BLOB"],
    ];
    const connection = await (await DuckDBInstance.create()).connect();
    await connection.run(`COPY (SELECT ${typed.map(([text, type], j) => `'${text}'::${type} c${j}`)}) TO '${file}'`);
    expect((await readTable(file)).columns.map((column) => textAt(column, 0))).toEqual(typed.map(([text]) => text));
  });

  test("a long id in JSON keeps its digits, and a nested field goes by its path", async () => {
    const file = '{"id":1299999999999999901,"x":0.30000000000000004,"home":{"city":"Köln","at":{"floor":2}}}';
    const { columns } = await parseTable(file);
    expect(columns.map((column) => [column.name, textAt(column, 0)])).toEqual([
      ["id", "1299999999999999901"],
      ["x", "0.30000000000000004"],
      ["home.city", "Köln"],
      ["home.at.floor", "2"],
    ]);
  });

  test("deep nesting is read, and a table that is nearly all empty is refused at once", async () => {
    for (const [open, close] of [
      ["[", "]"],
      ['{"a":', "}"],
    ])
      expect((await cells(`{"x":1,"deep":${open.repeat(50_000)}1${close.repeat(50_000)}}`)).x).toEqual([1]);
    const sparse = Array.from({ length: 20_000 }, (_, i) => ({ [`k${i}`]: 1, y: i % 2 }));
    await expect(cells(sparse.map((row) => JSON.stringify(row)).join("\n"))).rejects.toThrow(
      "nearly all of them empty",
    );
    expect(() => toTable(sparse)).toThrow("nearly all of them empty");
  });
});

test.each([
  ["a pattern", ["train", "a*.csv", "--out", "a2.csv"]],
  ["a deep pattern", ["train", "**/a?.csv", "-o", "./a2.csv"]],
  ["standard input", ["predict", "model.json", "-", "--out=a2.csv"]],
  ["a hard link", ["train", "link.csv", "--out", "a2.csv"]],
  ["a spec", ["train", "a2.csv", "--spec", "model.json"]],
])("--out never overwrites an input: %s", (_, args) => {
  const cwd = scratchFolder();
  const files = { "a2.csv": CSV, "model.json": '{"risk":{"type":"mean"}}' };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  linkSync(join(cwd, "a2.csv"), join(cwd, "link.csv"));
  const stdio = [openSync(join(cwd, "a2.csv")), "pipe", "pipe"];
  expect(String(spawnSync(process.execPath, [CLI, ...args], { cwd, stdio }).stderr)).toContain(
    "would overwrite the input",
  );
  for (const [name, text] of Object.entries(files)) expect(readFileSync(join(cwd, name), "utf8")).toBe(text);
});
