import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { readBatches, readTable } from "../../src/formats/files.js";
import { parseTable } from "../../src/formats/read/parse-table.js";
import { scanNumber } from "../../src/formats/read/scan-number.js";
import { parseDate } from "../../src/table/dates.js";
import { cellsOf, inProject } from "./support.js";

const cells = async (text, options) => cellsOf(await parseTable(text, { name: "f", ...options }));
const seeded = { seed: 1 };

describe("numbers", () => {
  const out = new Float64Array(1);
  const scanned = (text) => {
    scanNumber(text, 0, 46, out, 0);
    return out[0];
  };

  test("the scanner gives the nearest double or declines, and declines rarely", () => {
    const digits = (maxLength) =>
      fc.string({ unit: fc.constantFrom(..."0123456789"), minLength: 1, maxLength, size: "max" });
    const spelt = fc.tuple(fc.constantFrom("", "-", "+"), digits(8), digits(14), fc.constantFrom("", "e-3", "E+1"));
    const texts = fc.sample(spelt, { ...seeded, numRuns: 20_000 }).map(([s, a, b, e]) => `${s}${a}.${b}${e}`);
    const taken = texts.filter((text) => !Number.isNaN(scanned(text)));
    expect(taken.filter((text) => !Object.is(scanned(text), Number(text)))).toEqual([]);
    expect(taken.length).toBeGreaterThan(0.98 * texts.length);
  });

  test("every double survives a file, and so do ties between two", async () => {
    const doubles = fc.sample(fc.double({ noNaN: true, noDefaultInfinity: true }), { ...seeded, numRuns: 2000 });
    const texts = [...doubles.map(String), "9007199254740993", "9007199254740993.0001", "4503599627370497.5", "1e23"];
    expect((await cells(`x\n${texts.join("\n")}`)).x).toEqual(texts.map(Number));
  });

  test("spreadsheet spellings are numbers; codes and words are not", async () => {
    expect((await cells('x\n"1,234.50"\n$12\n(300)\n−2\n 4 \n"5"')).x).toEqual([1234.5, 12, -300, -2, 4, 5]);
    const words = ["007", "0x10", "1e", "12E3", "1e999", ".", "-"];
    expect((await parseTable(`x\n${words.join("\n")}`)).columns[0].words).toEqual(words);
  });
});

test.each([
  ["2024-02-03", 0],
  ["2024/2/3", 0],
  ["03.02.2024", 0],
  ["3/2/24", 0],
  ["3-Feb-24", 0],
  ["February 3, 2024", 0],
  ["2024-02-03T12:00:00Z", 0.5],
  ["2024-02-03 6:00 PM", 0.75],
  ["2024-02-03T06:00+06:00", 0],
  ["2024-02-30", Number.NaN],
])("the date %s", (text, offset) => expect(parseDate(text, "dmy")).toBe(Date.UTC(2024, 1, 3) / 864e5 + offset));

describe("CSV as people save it", () => {
  const clean = { amount: [1234.5, -0.25, null], city: ["Köln", 'a "b", c', "NA"], y: [1, 0, 1] };
  const text = 'amount,city,y\n1234.5,Köln,1\n-0.25,"a ""b"", c",0\n,NA,1\n';
  test.each(
    Object.entries({
      clean: text,
      "a byte-order mark and CRLF": `\ufeff${text.replaceAll("\n", "\r\n")}`,
      "CR alone": text.replaceAll("\n", "\r"),
      "mixed line ends, and none at the end": text.replace("\n", "\r\n").trimEnd(),
      "semicolons and decimal commas": 'amount;city;y\n1.234,5;Köln;1\n-0,25;"a ""b"", c";0\n;NA;1\n',
      tabs: 'amount\tcity\ty\n1234.5\tKöln\t1\n-0.25\ta "b", c\t0\n\tNA\t1\n',
      "blank rows": text.replace("1\n", "1\n\n,,\n  \n"),
      "a title": `Loans; all branches\nExported,2024-01-31,\n\n${text}`,
      "comment lines": `# made by a, b, c\n# on Monday, early\n${text}`,
      "a delimiter after each row": text.replaceAll("\n", ",\n"),
      "spaces around cells": 'amount, city, y\n1234.5 , Köln, 1\n-0.25,"a ""b"", c" , 0\n , NA, 1\n',
      gzip: gzipSync(text),
    }),
  )("%s", async (_, file) => expect(await cells(file)).toEqual(clean));

  test("another encoding is read once it is named", async () => {
    for (const [encoding, bytes] of [
      ["utf-16le", Buffer.from(text, "utf16le")],
      ["windows-1252", Buffer.from(text, "latin1")],
    ]) {
      await expect(cells(bytes)).rejects.toThrow("name its encoding");
      expect(await cells(bytes, { encoding })).toEqual(clean);
    }
  });

  test("a first row of data is not lost as a header, and numbered columns are not data", async () => {
    expect(await cells("0.5,2,M\n1.5,3,R\n")).toEqual({ column1: [0.5, 1.5], column2: [2, 3], column3: ["M", "R"] });
    expect(await cells("0,1,2\n0.5,2,1\n")).toEqual({ 0: [0.5], 1: [2], 2: [1] });
    expect(await cells("2023,2024,y\n0.5,2,a\n")).toEqual({ 2023: [0.5], 2024: [2], y: ["a"] });
  });

  test("any quoted text comes back as it was", async () => {
    const cell = fc.string({ unit: fc.constantFrom(...'a1,;"\n\té €') });
    const property = fc.asyncProperty(fc.array(cell, { minLength: 1 }), async (texts) => {
      const file = `n,text\n${texts.map((one, i) => `${i},"${one.replaceAll('"', '""')}"`).join("\n")}`;
      expect(
        (await parseTable(file, { delimiter: ",", decimal: ".", verbatim: ["text"] })).columns[1].verbatim,
      ).toEqual(texts);
    });
    await fc.assert(property, seeded);
  });

  test("cells and line numbers hold across blocks", async () => {
    const rows = Array.from({ length: 40_000 }, (_, i) => `${i},"é${i % 50}\r\nsecond line",${i / 8}`);
    const file = `a,b,c\r\n${rows.join("\r\n")}\r\n`;
    const { a, b, c } = await cells(file);
    expect(a.every((value, i) => value === i && b[i] === `é${i % 50}\nsecond line` && c[i] === i / 8)).toBe(true);
    expect(a).toHaveLength(rows.length);
    await expect(cells(`${file}1,2`)).rejects.toThrow("f, line 80002: the row has 2 cells");
  });

  test("a large file gives the same table and the same error when blocks are parsed ahead", async () => {
    const note = (i) => (i % 7 ? `${i % 5}`.padEnd(200, "x") : `${i}\n1,2\n`.padEnd(3000, "\n"));
    const notes = Array.from({ length: 50_000 }, (_, i) => note(i));
    const file = `n,note\n${notes.map((text, i) => `${i},"${text}"\n`).join("")}`;
    const { n, note: read } = await cells(file, { threads: 1 });
    expect(n).toHaveLength(notes.length);
    expect(notes.every((text, i) => n[i] === i && read[i] === text.trim())).toBe(true);
    await expect(cells(`${file}1`, { threads: 1 })).rejects.toThrow(
      `line ${file.split("\n").length}: the row has 1 cell`,
    );
  });

  test.each(
    [
      ["a,b\n1,2\n3\n", "line 3: the row has 1 cell"],
      ["a,b\n1,2\n3,4,\n", "line 3: the row has 3 cells"],
      ["a,b\n1,2,3\n4,5,6\n", "line 2: the row has 3 cells"],
      ['a,b\n1,"2\n3,4\n', "line 2: a quote is not closed"],
      ['a,b\n1,"2"x\n', "line 2: text follows a closing quote"],
      ["a,b,a\n1,2,3\n", 'columns 1 and 3 are both named "a"'],
      ["a;b\n1,234;x\n", 'line 2, column "a": "1,234" has a mark that could be'],
      ["\n\n", "f is empty"],
      [Buffer.from("a,b\n1,é\n", "latin1"), "f, line 2: this is not UTF-8"],
      [`a,b\n1,${"x".repeat(2 ** 20 + 1)}\n`, "over 1048576 characters"],
      [`${"a,".repeat(100_001)}\n`, "over 100000 columns"],
      [gzipSync("a,b\n1,2\n").subarray(0, 20), "f is cut off, or is not a valid gzip file"],
      ["PAR1\x15 and nothing more", "not a valid Parquet file"],
      ["PK\x03\x04 and nothing more", "not a valid xlsx file"],
      ['{"a":1}\n{"a":\n', "f, line 2 is not valid JSON"],
      [Array.from({ length: 30_000 }, (_, i) => `{"k${i}":1}\n`).join(""), "nearly all of them empty"],
      ["1 1:2 3:1 1:5\n", "line 1: index 1 comes twice"],
      ["1 1:2\n-1 2:nan\n", 'line 2: "2:nan" is not index:value'],
      ["1 1:2 oops\n", 'line 1: "oops" is not index:value'],
    ].map(([file, message]) => [message, file]),
  )("refuses: %s", (message, file) => expect(cells(file)).rejects.toThrow(message));
});

describe("other formats", () => {
  const path = (ending) => inProject(`test/fixtures/files/loans.${ending}`);

  test.each(["parquet", "xlsx"])("%s holds the same table as the CSV, from a file or from bytes", async (ending) => {
    const expected = cellsOf(await readTable(path("csv")));
    expect(cellsOf(await readTable(path(ending)))).toEqual(expected);
    expect(await cells(readFileSync(path(ending)))).toEqual(expected);
  });

  test("Parquet streams by row group", async () => {
    const batches = [];
    for await (const table of readBatches(path("parquet"))) batches.push(cellsOf(table).id);
    expect(batches.map((ids) => ids[0])).toEqual(["001", "006", "011"]);
  });

  test("a sheet is picked by name", async () => {
    expect(cellsOf(await readTable(path("xlsx"), { sheet: "Notes" })).note).toEqual(["synthetic"]);
    await expect(readTable(path("xlsx"), { sheet: "Note" })).rejects.toThrow('did you mean "Notes"?');
  });

  test("an error cell of a sheet is its text, as in CSV", async () => {
    const parts = unzipSync(readFileSync(path("xlsx")));
    const sheet = "xl/worksheets/sheet1.xml";
    const broken = strFromU8(parts[sheet]).replace(/<c r="(B\d)"[^>]*><v>[^<]*/, '<c r="$1" t="e"><v>#DIV/0!');
    const table = await parseTable(zipSync({ ...parts, [sheet]: strToU8(broken) }));
    expect(table.columns[1].words).toContain("#DIV/0!");
  });

  test("a ledger's trailing minus is a sign, but a grade's is not", async () => {
    expect(await cells("a;b\n28,25-;2-\n1.200,50;1+")).toEqual({ a: [-28.25, 1200.5], b: ["2-", "1+"] });
  });

  test("decimal commas in the text cells of a typed file never become categories", async () => {
    const file = '{"a":"1,5","y":0}\n{"a":"2,25","y":1}\n';
    expect(await cells(file)).toEqual({ a: [1.5, 2.25], y: [0, 1] });
  });

  test("JSON rows may lack keys, and hold Python's NaN", async () => {
    const rows = ['{"a":1,"__proto__":"NaN"}', '{"b":[1],"a":NaN}'];
    const expected = [
      ["a", [1, null]],
      ["__proto__", ["NaN", null]],
      ["b", [null, "[1]"]],
    ];
    expect(Object.entries(await cells(rows.join("\n\n")))).toEqual(expected);
    expect(Object.entries(await cells(`[${rows}]`))).toEqual(expected);
  });
});
