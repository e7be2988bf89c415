// A column is decided once, from all of its cells, and no cell changes on the way in.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readBatches } from "../../src/formats/files.js";
import { fit, parseTable } from "../../src/index.js";
import { dateFormatOf, datesOf } from "../../src/table/date-column.js";
import { toTable } from "../../src/table/from-values.js";
import { kindOf } from "../../src/table/kinds.js";
import { numberFormatOf, numbersOf } from "../../src/table/number-column.js";
import { textAt } from "../../src/table/table.js";
import { scratchFolder } from "./support.js";
import { workbook } from "./workbooks.js";

const many = (make, length = 40) => Array.from({ length }, (_, i) => make(i));
const column = (cells) => toTable({ v: cells });
const fileOf = (cells, delimiter) => `v${delimiter}y\n${cells.map((cell) => `${cell}${delimiter}a\n`).join("")}`;
const numbers = (table, known) => Array.from(numbersOf(table, "v", known));
const day = (text) => Date.parse(text) / 864e5;

/** The values of a file that is read in batches. */
async function streamed(text, read) {
  const file = join(scratchFolder(), "rows.csv");
  writeFileSync(file, text);
  const batches = [];
  for await (const table of readBatches(file)) batches.push(Array.from(read(table)));
  return batches;
}

describe("identity", () => {
  test("every cell gives back its text, whichever mark the file has", async () => {
    const digits = (maxLength) => fc.string({ unit: fc.constantFrom(..."0015"), minLength: 1, maxLength });
    const cell = fc.oneof(
      fc.tuple(fc.integer({ min: 1, max: 2000 }), fc.constantFrom(".", ".", ","), digits(4)).map((all) => all.join("")),
      digits(22),
      fc.constantFrom("12E3", "$5", ""),
    );
    const property = fc.asyncProperty(fc.array(cell, { minLength: 1 }), async (texts) => {
      for (const table of [await parseTable(fileOf(texts, ";"), { header: true }), column(texts)])
        expect(texts.map((_, row) => textAt(table.columns[0], row))).toEqual(texts);
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });

  test("numbers that are padded alike need no memory for their spelling", async () => {
    for (const spell of [String, (x) => x.toFixed(3), (x) => (Number.isInteger(x) ? `${x}.0` : x)])
      expect(
        (
          await parseTable(
            fileOf(
              many((i) => spell(i / 8)),
              ",",
            ),
          )
        ).columns[0].places,
      ).toBeTypeOf("number");
  });

  test.each([
    [["1299999999999999901", "1299999999999999902"]],
    [["1.1", "1.10", "2.0rc"]],
    [["MW", "kW", "mW"]],
    [["hEd", "hId", "hed", "hid"]],
    [[..."ABCDEabcde"]],
  ])("%j stay apart as labels", async (labels) => {
    const text = `x,y\n${many((i) => `${Math.sin(i)},${labels[i % labels.length]}\n`, 60).join("")}`;
    expect((await fit(await parseTable(text))).classes.toSorted()).toEqual(labels);
  });

  test("levels keep their spelling, and spellings of one label are one class", async () => {
    const ids = [1299999999999999901n, 1299999999999999902n];
    const rows = many((i) => ({ id: ids[i % 2], v: ["1.1", "1.10"][i % 2], y: ["Yes", "yes", "YES", "no"][i % 4] }));
    const { data, classes } = await fit(rows, { categorical: ["v"] });
    expect(data.preparation.features.map(({ levels }) => levels)).toEqual([ids.map(String), ["1.1", "1.10"]]);
    expect(classes).toHaveLength(2);
  });

  test("a no-break space inside a level is a space", async () => {
    const { data } = await fit(many((i) => ({ city: ["New York", "New\u00a0York", "Rome"][i % 3], y: i % 2 })));
    expect(data.preparation.features[0].levels).toEqual(["New York", "Rome"]);
  });

  test("a guess at a false class is never final", async () => {
    const labelled = (rare, count) =>
      many((i) => ({ x: Math.sin(i), y: i < count ? rare : i % 4 ? "shipping" : "None" }), 200);
    expect((await fit(labelled("shopping", 4))).classes).toEqual(["None", "shipping", "shopping"]);
    await expect(fit(labelled("shopping", 1))).rejects.toThrow('or give categorical: "y"');
    expect((await fit(labelled("shopping", 1), { categorical: ["y"] })).classes).toHaveLength(3);
    const brands = many((i) => ({ x: Math.sin(i), y: ["PayPal", "paypal", "card"][i % 3] }));
    await expect(fit(brands)).rejects.toThrow('"PayPal", "paypal", which look like one class');
    const regions = many((i) => ({ x: Math.sin(i), y: i % 3 ? "Europe" : "NA" }));
    expect((await fit(regions, { positive: "NA" })).classes).toEqual(["Europe", "NA"]);
  });
});

describe("numbers", () => {
  test.each(["R$ #.00", "Rs. #", "kr #", "US$#", "# €", "# months", "USD #"])("%s is an amount", (pattern) => {
    const table = column(many((i) => pattern.replace("#", (44_000 + i).toLocaleString("en"))));
    expect([kindOf(table, "v"), numbers(table, numberFormatOf(table, "v"))]).toEqual([
      "number",
      many((i) => 44_000 + i),
    ]);
  });

  test.each([
    [(i) => `${"$¥"[i % 2]}${500 + i}`, '"¥501" is not in "$"'],
    [(i) => `${500 + i} ${i % 2 ? "g" : "kg"}`, '"501 g" is not in "kg"'],
    [(i) => `${i % 3 ? "" : "<"}${500 + i}`, '"<500" is not a finite number'],
    [(i) => `${500 + i}${i % 2 ? "k" : ""}`, '"501k" is not a finite number'],
    [(i) => `${5 + i}${i % 2 ? "" : "%"}`, "6 stands among percentages"],
  ])("amounts on mixed scales are refused, and never pass for ids", (spell, message) =>
    expect(fit(many((i) => ({ v: spell(i), y: i % 2 })))).rejects.toThrow(message),
  );

  test("new rows keep to the unit of the training rows", () => {
    const under = (trained, cell) => numbers(column([cell]), numberFormatOf(column([trained]), "v"));
    expect([under("$5", 7), under(5, "$7"), under(0.05, "7%"), under("5 kg", "7kg")]).toEqual([[7], [7], [0.07], [7]]);
    expect(() => under("$5", "€7")).toThrow('is not in "$"');
    expect(() => under(5, "7%")).toThrow("has a unit, which the training rows had not");
  });

  test.each([
    ["1.234", "1.234,5", 1234],
    ["1.230", "0.5", 1.23],
    ["1,000", "2,5", 1],
    ["1,230", "1,234.5", 1230],
  ])("%s is settled by a late %s", async (early, late, value) => {
    const text = fileOf([...many(() => early, 70_000), late], ";");
    expect(numbers(await parseTable(text))[0]).toBe(value);
    expect((await streamed(text, numbers))[0][0]).toBe(value);
  });

  test("the mark that a batch proves holds for those after it", async () => {
    const batches = await streamed(fileOf(["0,5", ...many(() => "1.234", 150_000)], "\t"), numbers);
    expect([batches.length > 1, batches.at(-1).at(-1)]).toEqual([true, 1234]);
  });

  test("a mark that nothing settles is asked for, unless the model or the user knows it", async () => {
    const cells = ["1.038", "895"];
    for (const file of [fileOf(cells, "\t"), workbook([{ rows: [["v"], ...cells.map((cell) => [cell])] }])]) {
      const table = await parseTable(file);
      expect(() => numbers(table, {})).toThrow(expect.objectContaining({ code: "ambiguous", options: ["decimal"] }));
      expect(numbers(table, { decimal: "," })).toEqual([1038, 895]);
      expect(numbers(await parseTable(file, { decimal: "." }), { decimal: "," })).toEqual([1.038, 895]);
    }
    expect(numbers(await parseTable(workbook([{ rows: [["v"], ["1.038"], ["0.646"]] }])))).toEqual([1.038, 0.646]);
    expect(numbers(await parseTable("v;n\n1.038;0,5"))).toEqual([1038]);
    expect(numbers(await parseTable(fileOf(cells, ",")))).toEqual([1.038, 895]);
  });

  test("markers of missing values are as empty cells, and the model records those that were named", async () => {
    const table = await parseTable(fileOf([1, ".", "\\N", "None", "NaT", "-999.0", "tbd", 2], ","), {
      missing: ["-999", "tbd"],
    });
    const format = numberFormatOf(table, "v");
    expect([kindOf(table, "v"), numbers(table, format).filter(Number.isFinite)]).toEqual(["number", [1, 2]]);
    expect(numbers(column([-999]), format)).toEqual([Number.NaN]);
    expect(Array.from(datesOf(column(["1970-01-02", ".", "NaT"]), "v"))).toEqual([1, Number.NaN, Number.NaN]);
  });
});

describe("dates", () => {
  test.each([
    ["Sep-2018", "2018-09-01"],
    ["September 2018", "2018-09-01"],
    ["2018-09", "2018-09-01"],
    ["Thu, 17 Mar 2022 14:54:44 GMT", "2022-03-17T14:54:44Z"],
    ["17Mar2022:14:54:44", "2022-03-17T14:54:44Z"],
    ["2022-03-17 14:54:44 EST", "2022-03-17T19:54:44Z"],
    ["Thursday, March 17, 2022 2:54\u202fPM CET", "2022-03-17T13:54:00Z"],
    ["14:54", "1970-01-01T14:54:00Z"],
  ])("%s is %s", (text, iso) => expect(datesOf(column([text]), "v")[0]).toBeCloseTo(day(iso), 9));

  test("times and dates that cannot be read are refused, and never pass for ids", async () => {
    const trained = (spell) => fit(many((i) => ({ v: spell(i), y: i % 2 })));
    expect((await trained((i) => `14:${10 + i}`)).data.preparation.features[0].kind).toBe("date");
    for (const spell of [(i) => `2022-03-17 14:${10 + i} IST`, (i) => `3. März ${1980 + i}`])
      await expect(trained(spell)).rejects.toThrow("is not a date like the others");
  });

  test("a year of two digits falls in the century of the training rows", () => {
    const read = (trained, cell) => datesOf(column([cell]), "v", dateFormatOf(column(trained), "v"))[0];
    expect(read(["1945-01-01", "1999-01-01"], "01/27/55")).toBe(day("1955-01-27"));
    expect(read(["13-Jan-45", "13-Jan-75", "13-Jan-02"], "27-Jan-55")).toBe(day("1955-01-27"));
    expect(read(["2030-01-01", "2075-01-01"], "27-Jan-70")).toBe(day("2070-01-27"));
    expect(() => read(["1900-01-01", "2020-01-01"], "27-Jan-10")).toThrow("either of two centuries");
  });

  test.each([
    ["first", ["13/01/2023"], []],
    ["last", [], ["13/01/2023"]],
  ])("the %s row of a long file settles the order for all of it", async (_, before, after) => {
    const text = fileOf([...before, ...many(() => "01/02/2023", 90_000), ...after], ",");
    const values = (await streamed(text, (table) => datesOf(table, "v", { order: "mdy" }))).flat();
    expect(new Set(values)).toEqual(new Set([day("2023-01-13"), day("2023-02-01")]));
  });
});
