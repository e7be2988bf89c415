// Damaged input gives a result or an InputError. For a long run: FUZZ_RUNS=20000 npx vitest run test/fuzz
import fc from "fast-check";
import { gzipSync, strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { expect, test } from "vitest";
import { evaluate, exportModel, fit, InputError, loadModel, parseTable, rbf, solve, tune } from "../src/index.js";
import { dateParts, daysOf } from "../src/table/dates.js";
import { numbersOf } from "../src/table/number-column.js";
import { randomProblem } from "./support/problems.js";
import { cellsOf, pitfall } from "./tables/support.js";
import { workbook } from "./tables/workbooks.js";

const RUNS = Number(process.env.FUZZ_RUNS ?? 300);
const SEED = Number(process.env.FUZZ_SEED ?? 1);
const TIME_CAP = 5000;

/** A law's inputs are all sound, so none may be refused. */
const law = (...parts) => fc.assert(fc.asyncProperty(...parts), { seed: SEED, numRuns: RUNS });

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
      // A fault of a reader's own must not pass for a damaged file.
      expect(error.message).not.toMatch(/Cannot read prop|is not (a function|iterable)|Invalid (array|time)/);
      seen.refusals++;
    }
    expect(process.cpuUsage(start).user / 1000).toBeLessThan(TIME_CAP);
  });
  await fc.assert(property, { seed: SEED, numRuns: RUNS, endOnFailure: true });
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
const PIECES = [
  ..." \t\n\r:#-+.e09,;\"\0é\ufeff|/%@'\\(){}[]<>=$",
  ...["", "qid:", "nan", "NaN", "1e999", "1e200", "2147483646", "9".repeat(400), "Total", "__proto__", "31/12/99"],
];

const CSV =
  'id,x,when,kind,y\n01,1.5,2024-01-31,"a, b",yes\n02,,2024-02-01,c,no\n03,-2,2023-12-01,c,yes\n04,$7,,d,no\n';
const JSON_LINES =
  '{"x":1.5,"kind":"a","y":true}\n{"x":null,"kind":[1],"y":false}\n{"x":2,"y":true}\n{"x":-3,"y":false}\n';
const JSON_ARRAY = `[${JSON_LINES.trim().replaceAll("\n", ",")}]`;
const TITLED =
  "Sales;;;\r\n\r\nx;when;z;y\r\n(kg);;(m);\r\n1,5;31.01.2024;1.200;a\r\n;1.2.2024;7,5;b\r\n-2;;3;a\r\n4;;;b\r\nTotal;;9;\r\n";
const SPACED = 'x   z  y\n"1"  1.5  2 a\n"2"  NA  3 b\n"3"  -2  .  a\n"4"  7  1e3 b\n';
const ARFF = `% c\n@relation r\n@attribute 'x 1' numeric\n@attribute k {a,'b c'}\n@attribute y {p,n}\n@data\n1,a,p\n?, 'b c',n\n% c\n3,a,n\n2,a,p\n`;
const edits = fc.array(fc.tuple(place, fc.nat(3), fc.constantFrom(...PIECES)), { maxLength: 4 });

function edited(text, [at, cut, piece]) {
  const from = at % (text.length + 1);
  return text.slice(0, from) + piece + text.slice(from + cut);
}

async function trainOn(file, options) {
  const table = await parseTable(file, options);
  expect((table.indexed?.values ?? []).every(Number.isFinite)).toBe(true);
  expect((await fit(table)).score(table).every(Number.isFinite)).toBe(true);
}

test.each([
  ["LIBSVM", LIBSVM, "libsvm"],
  ["CSV", CSV, "csv"],
  ["CSV with a title, units and totals", TITLED],
  ["columns between spaces", SPACED],
  ["ARFF", ARFF],
  ["JSON Lines", JSON_LINES, "jsonl"],
  ["JSON", JSON_ARRAY],
])("a file of %s", (_, text, format) => fuzz(edits, (list) => trainOn(list.reduce(edited, text), { format })));

const SHEET = workbook([
  {
    rows: [
      ["x", "when", "y"],
      [1.5, { xml: 's="1"><v>45322.5</v>' }, "a"],
      [{ xml: "><f>A2</f><v>2</v>" }, { xml: 's="1"><v>45000</v>' }, "b"],
      [null, { xml: 't="e"><v>#N/A</v>' }, "a"],
      [-2, null, "b"],
    ],
    after: '<mergeCells><mergeCell ref="A3:A4"/></mergeCells>',
  },
]);

test("the parts of a workbook", () => {
  const parts = Object.entries(unzipSync(SHEET)).map(([name, bytes]) => [name, strFromU8(bytes)]);
  const values = fc.constantFrom(
    "",
    "0",
    "-1",
    "s",
    "b",
    "d",
    "A0",
    "XFD1048576",
    "A1:XFD1048576",
    "1e99",
    "9".repeat(12),
  );
  return fuzz(fc.tuple(place, edits, fc.array(fc.tuple(place, values), { maxLength: 3 })), ([k, list, changed]) => {
    const withValue = (xml, [at, value]) => {
      const found = [...xml.matchAll(/(?<==")[^"]*|(?<=<v>)[^<]*/g)];
      const old = found[at % found.length];
      return old ? xml.slice(0, old.index) + value + xml.slice(old.index + old[0].length) : xml;
    };
    // Most changes go to the sheet, and keep its XML well formed.
    const damaged = (xml) => changed.reduce(withValue, k % 3 ? xml : list.reduce(edited, xml));
    const files = parts.map(([name, xml], j) => [name, strToU8(j === Math.min(k % 8, 3) ? damaged(xml) : xml)]);
    return trainOn(zipSync(Object.fromEntries(files), { level: 0 }));
  });
});

test.each([
  ["a workbook", SHEET],
  ["a gzipped file", gzipSync(strToU8(CSV))],
])("the bytes of %s", (_, bytes) =>
  fuzz(fc.array(fc.tuple(place, fc.nat(255)), { maxLength: 2 }), (list) =>
    trainOn(list.reduce((all, [at, byte]) => all.with(at % all.length, byte), bytes)),
  ),
);

test("numbers come back as they were written, in each locale", () => {
  const cents = fc.array(fc.integer({ min: -1e11, max: 1e11 }), { minLength: 2, maxLength: 8 });
  const locale = fc.constantFrom("en-US", "en-IN", "de-DE", "de-CH", "fr-FR", "sv-SE", "pt-BR", "nl-NL", "pl-PL");
  const style = fc.constantFrom(
    { minimumFractionDigits: 2 },
    { minimumFractionDigits: 2, useGrouping: false },
    { style: "currency", currency: "EUR" },
    { style: "currency", currency: "USD", currencySign: "accounting" },
  );
  return law(cents, locale, style, async (values, name, options) => {
    const { format } = new Intl.NumberFormat(name, options);
    const table = await parseTable(`x;y\n${values.map((value) => `${format(value / 100)};a\n`).join("")}`);
    expect(Array.from(numbersOf(table, "x"))).toEqual(values.map((value) => value / 100));
  });
});

test("dates come back as they were written, in each locale", () => {
  const moment = fc.noBias(fc.integer({ min: 0, max: 5e7 })).map((minutes) => new Date(6e4 * minutes));
  const locale = fc.constantFrom(
    ["en-US", "mdy"],
    ...["en-GB", "en-AU", "en-IN", "en-CA", "de-DE", "fr-FR", "nl-NL", "sv-SE", "ja-JP", "cs-CZ"].map((one) => [
      one,
      "dmy",
    ]),
  );
  return law(moment, locale, fc.nat(3), async (date, [name, order], style) => {
    const day = { year: "numeric", month: style === 3 && name.startsWith("en") ? "long" : "numeric", day: "numeric" };
    const time = style === 1 ? { hour: "numeric", minute: "2-digit" } : {};
    const text = style === 2 ? date.toUTCString() : date.toLocaleString(name, { ...day, ...time, timeZone: "UTC" });
    const days = date / 864e5;
    expect(daysOf(dateParts(text) ?? {}, order), text).toBeCloseTo(style % 3 ? days : Math.floor(days), 8);
  });
});

test("cells come back as they were written, under each delimiter, quoting and line end", () => {
  const word = fc.string({ unit: fc.constantFrom(...'ab ,;|\t"\n#é1'), maxLength: 5 }).map((text) => `w${text}w`);
  const rows = fc.array(fc.tuple(fc.integer({ min: -999, max: 999 }), word), { minLength: 3, maxLength: 6 });
  const dialect = fc.tuple(fc.constantFrom(...",;\t|"), fc.constantFrom("\n", "\r\n", "\r"), fc.boolean());
  return law(rows, dialect, async (cells, [delimiter, end, quotesAll]) => {
    const quoted = (cell) =>
      quotesAll || [delimiter, '"', "\n"].some((sign) => `${cell}`.includes(sign))
        ? `"${`${cell}`.replaceAll('"', '""')}"`
        : cell;
    const lines = [["size", "note"], ...cells].map((row) => row.map(quoted).join(delimiter));
    const table = await parseTable(lines.join(end));
    expect(cellsOf(table)).toEqual({ size: cells.map(([size]) => size), note: cells.map(([, note]) => note) });
  });
});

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
