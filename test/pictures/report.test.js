import { copyFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  evaluate,
  fit,
  loadModel,
  monitor,
  monitorReport,
  parseTable,
  path,
  pathReport,
  report,
  scorecardOf,
} from "../../dist/index.js";
import { inProject, risksvm, scratchFolder } from "../tables/support.js";

/** Rows of `classes` overlapping classes. The same `from` gives the same rows. */
function rowsOf(count, { classes = 2, from = 0 } = {}) {
  return Array.from({ length: count }, (_, k) => {
    const [i, kind] = [from + k, k % classes];
    const noise = (seed) => Math.sin(seed * (i + 1) ** 1.5);
    return {
      a: kind + noise(1),
      b: (kind % 2) + 2 * noise(2),
      site: `site ${i % 5}`,
      weight: 1 + (i % 3),
      y: `k${kind}`,
    };
  });
}

const textOf = (page) =>
  page
    .replace(/<style>[\s\S]*?<\/style>|<[^>]*>/g, " ")
    .replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code))
    .replace(/\s+/g, " ");
const titlesOf = (page) => [...page.matchAll(/<h3>(.*?)<\/h3>/g)].map(([, title]) => textOf(title));

const rows = rowsOf(120);
const model = await fit(rows);

test("the summary's figures are those of evaluate", async () => {
  const [held, costs] = [rowsOf(80, { from: 500 }), { missed: 3, falseAlarm: 1 }];
  const text = textOf(await report(model, held, { costs, by: "site" }));
  const { auc, cost, confusion, groups } = evaluate(model, held, { costs, by: "site" });
  expect(text).toContain(`AUC ${auc.toFixed(3)}`);
  expect(text).toContain(
    `a miss at 3 and a false alarm at 1, its errors cost ${cost.toLocaleString("en", { maximumSignificantDigits: 3 })} a row`,
  );
  // Half the rows are positive, so the best fixed answer is to raise an alarm for all.
  expect(text).toContain("against 0.5 for the best fixed answer");
  expect(text).toContain(`k0 ${confusion[0].join(" ")} k1 ${confusion[1].join(" ")}`);
  for (const group of groups) expect(text).toContain(`${group.group} ${group.rows} ${group.auc.toFixed(3)}`);
  expect(text).toContain("not set for these costs");
  const worstFirst = groups.toSorted((a, b) => b.cost - a.cost).map(({ group }) => group);
  expect(
    text
      .split("Metrics by group")[1]
      .match(/site \d/g)
      .slice(0, 5),
  ).toEqual(worstFirst);
  expect(text.search(/optim|squaredHinge/)).toBeGreaterThan(text.indexOf("For the record"));
});

test("a model of no use says so at the top, and a useful one does not", async () => {
  const opening = async (table, options) =>
    textOf((await report(await fit(table, options), table)).split("</header>")[0]);
  const rare = rowsOf(2000)
    .filter(({ y }, i) => y === "k0" || i % 40 === 1)
    .map(({ b, y }) => ({ b, y }));
  expect(await opening(rare, { c: 0.001 })).toContain('catches none of the 50 rows of "k1"');
  const noise = rowsOf(400).map(({ y }, i) => ({ x: Math.cos(i ** 1.7), y }));
  expect(await opening(noise)).toContain("Nothing shows that this model beats guessing");
  for (const text of [await opening(rare, { targetRecall: 0.5 }), await opening(rows)])
    expect(text).not.toMatch(/catches (none|only)|Nothing shows|better than giving/);
});

test("a kernel model's tail is its support rows, and the heaviest rows go by their lines in the file", async () => {
  const text = readFileSync(inProject("data/wdbc.csv"), "utf8").replace("\n", "\n\n");
  const table = await parseTable(text, { name: "wdbc.csv" });
  const kernel = await fit(table, { kernel: "rbf" });
  const page = textOf(await report(kernel, table));
  expect(page).toContain(
    `weight on ${Math.round((100 * kernel.data.classifiers[0].supportRows.rows) / 569)}% of the rows`,
  );
  // Rows count from 0 and lines from 1, and a header and a blank line come first.
  expect(page).toContain(`Line of wdbc.csv Share ${kernel.data.explanation.heaviestRows[0][0].row + 3} `);
});

test("a right-to-left name is set apart from the text around it", async () => {
  const named = rows.map(({ a, y }) => ({ גיל: a, מצב: y === "k0" ? "לא" : "כן 2" }));
  const text = textOf(await report(await fit(named), named));
  expect(text).toContain('\u2068"כן 2"\u2069');
  expect(text.replace(/\u2068.*?\u2069/g, "")).not.toMatch(/\p{Script=Hebrew}/u);
});

describe.each([
  ["linear", {}],
  ["weighted", { weights: "weight", classWeights: "balanced" }],
  ["kernel", { kernel: "rbf" }],
])("a %s model", (_, options) => {
  test("knows its training data in any order, and other rows of the same counts", async () => {
    const saved = loadModel(JSON.stringify(await fit(rows, options)));
    expect(await report(saved, rows.toReversed())).toContain("This is the training data");
    expect(await report(saved, rowsOf(120, { from: 300 }))).toContain("This is not the training table");
  });
});

test("each kind of model gets the charts that apply", async () => {
  const kernel = titlesOf(await report(await fit(rows, { kernel: "rbf" }), rows));
  expect(kernel).toEqual(expect.arrayContaining(["ROC curve", "Cost against threshold", "Margins"]));
  expect(kernel).not.toContain("Coefficients");

  const three = rowsOf(90, { classes: 3 });
  const many = titlesOf(await report(await fit(three, { calibrate: true }), three));
  expect(many).toEqual(expect.arrayContaining(["ROC curve", "Calibration", 'Margins: "k2"', 'Coefficients: "k0"']));
  expect(many).not.toContain("Cost against threshold");

  const guarded = await report(await fit(rows, { worstGroup: "site", noise: { a: 0.05 } }), rows);
  expect(textOf(guarded)).toMatch(/Results by "site".*without its guard/);
});

test("rows of one class, or a single row, still give a page without a broken number", async () => {
  for (const few of [rows.filter(({ y }) => y === "k0"), rows.slice(1, 2)]) {
    const page = await report(model, few, { by: "site" });
    expect(page).toContain("no ranking to judge");
    expect(page).not.toMatch(/NaN|undefined|Infinity/);
  }
});

test("its size does not grow with the rows, and it holds none of their cells", async () => {
  const withSecret = (count) => rowsOf(count).map((row) => ({ ...row, name: "Secret Person" }));
  const [small, large] = [await report(model, withSecret(3000)), await report(model, withSecret(60_000))];
  expect(large.length).toBeLessThan(1.1 * small.length);
  expect(large).not.toContain("Secret");
});

test("names and values are text, in the page and in its charts", async () => {
  const mark = (name) => `${name}"'></text><img src=x>`;
  const sites = ["constructor", "__proto__", mark("s"), "a.b[0]", ""];
  const marked = rows.map(({ a, y }, i) => ({ [mark("a")]: a, [mark("site")]: sites[i % 5], [mark("y")]: mark(y) }));
  const pages = [
    await report(await fit(marked), marked, { by: mark("site") }),
    await pathReport(await path(marked, { count: 3, folds: 2 })),
  ];
  for (const page of pages) {
    expect(page).not.toMatch(/<img|<script|https?:(?!\/\/www.w3.org)/);
    expect(textOf(page)).toContain(mark("a"));
  }
});

test("a curved model's path shows each curve by its column's name", async () => {
  const page = textOf(await pathReport(await path(rows, { preset: "logistic", curves: true, count: 2, folds: 0 })));
  expect(page).toContain("Curves and pairs");
  expect(page).not.toMatch(/ #\d|NaN|undefined/);
});

test("a path's page names the best value, and says why a value has no model", async () => {
  const followed = await path(rows, { nu: 0.5, values: [0.8, 0.01, 0.6], folds: 3 });
  const best = followed.points.filter(({ score }) => score).sort((a, b) => b.score - a.score)[0];
  const page = await pathReport(followed);
  expect(textOf(page)).toContain(`AUC ${best.score.toFixed(4)}`);
  expect(textOf(page)).toContain("At ν = 0.01 the fit ended trivial");
  expect(page).not.toMatch(/NaN|undefined/);

  const loans = await parseTable(readFileSync(inProject("data/loans.csv")), { name: "data/loans.csv" });
  const spec = { risk: { type: "cvar", alpha: 0.7 }, regularizer: [{ type: "ball", norm: { type: "l2" }, radius: 1 }] };
  expect(textOf(await pathReport(await path(loans, { spec, vary: "alpha", values: [0.703] })))).toMatch(
    /cvar predicts "status" in loans.csv.*1 value has a model but no score.*fold.*too small/,
  );
});

test("the command never writes over its input, nor names the folders it was in", () => {
  const cwd = scratchFolder();
  copyFileSync(inProject("data/loans.csv"), join(cwd, "loans.csv"));
  risksvm(cwd, ["train", "loans.csv"]);
  for (const args of [
    ["report", "model.json", "loans.csv"],
    ["path", "loans.csv"],
  ])
    expect(risksvm(cwd, [...args, "--out", "./loans.csv"])).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/^error: .*loans.csv/),
    });
  expect(readFileSync(join(cwd, "loans.csv"))).toEqual(readFileSync(inProject("data/loans.csv")));

  expect(risksvm(cwd, ["report", "model.json", join(cwd, "loans.csv")]).status).toBe(0);
  const page = readFileSync(join(cwd, "report.html"), "utf8");
  expect(page).toContain("rows of loans.csv");
  expect(page).not.toContain(cwd);
});

test("importing the package does not load the chart library", () => {
  const seen = new Set();
  const visit = (file) => {
    if (seen.has(file)) return;
    seen.add(file);
    if (!file.startsWith("/")) return;
    for (const [, name] of readFileSync(file, "utf8").matchAll(/^(?:import|\} from) [^"\n]*"(.+)";$/gm))
      visit(name.startsWith(".") ? join(file, "..", name) : name);
  };
  visit(inProject("dist/index.js"));
  expect(seen).toContain("valibot");
  const hasVega = (file) => readFileSync(file, "utf8").includes("vega.github.io/schema/vega/");
  expect([...seen].filter((file) => file.startsWith("/")).some(hasVega)).toBe(false);
  expect(readdirSync(inProject("dist/chunks")).some((name) => hasVega(inProject(`dist/chunks/${name}`)))).toBe(true);
});

test("the drift page names the column that moved, with the index that monitor gives", async () => {
  const next = rowsOf(300, { from: 500 });
  expect(textOf(await monitorReport(monitor(model, next)))).toContain("0 of 4 columns drifted. No drift.");
  const found = monitor(
    model,
    next.map((row) => ({ ...row, b: row.b + 1.5 })),
  );
  const page = await monitorReport(found, { name: "/data/may.csv" });
  expect(textOf(page)).toMatch(/Drift report: may.csv.*Drift in "b"\./);
  expect(textOf(page)).toContain(`b ${found.columns.find(({ column }) => column === "b").psi.toFixed(3)} `);
  expect(titlesOf(page).slice(2, 4)).toEqual(["The model's score", "b"]);
});

test("a text column shows its words, each on the side that it speaks for", async () => {
  const notes = rows.map(({ a, y }, i) => ({ a, note: `${y === "k1" ? "awful" : "lovely"} visit number ${i % 7}`, y }));
  const page = await report(await fit(notes, { text: ["note"] }), notes);
  expect(textOf(page)).toMatch(/Words of "note" .*speaks for "k1".* awful .* lovely /);
});

test("an amount's report has the figures of evaluate, and says when the columns tell nothing", async () => {
  const amounts = rows.map(({ a, b }, i) => ({ a, b, price: 100 * a + 20 * Math.cos(i ** 1.7) }));
  const range = await fit(amounts, { quantile: [0.1, 0.9] });
  const { coverage, mae } = evaluate(range, amounts);
  const text = textOf(await report(range, amounts));
  expect(text).toContain(`${(100 * coverage).toFixed(1)}% of the amounts lie within its range, where 80% should`);
  expect(text).toContain(`Mean error ${Number(mae.toPrecision(4))} `);
  expect(text).not.toMatch(/better than giving|NaN|undefined/);
  const noise = amounts.map(({ b }, i) => ({ b, price: Math.cos(i ** 1.7) }));
  expect(textOf(await report(await fit(noise), noise))).toContain("better than giving every row the same answer");
});

test("an anomaly report lists the odd row first, with its column", async () => {
  const usual = rows.map(({ a, b }) => ({ a, b }));
  const text = textOf(await report(await fit(usual, { task: "anomaly" }), usual.with(41, { a: 0.5, b: 9 })));
  expect(text).toMatch(/Unusual in 42 [\d.]+ b /);
  expect(text).not.toMatch(/NaN|undefined/);
});

test("on its training rows, an anomaly report lists those with the highest scores", async () => {
  const table = Array.from({ length: 300 }, (_, i) => ({ a: Math.sin(i ** 1.5) ** 3, b: Math.cos(i ** 1.7) ** 5 }));
  const model = await fit(table, { task: "anomaly", nu: 0.01 });
  const scores = model.score(table);
  const [, list] = textOf(await report(model, table)).match(/Unusual in (.*?)For the record/);
  const listed = Array.from(list.matchAll(/(?<![\d.])(\d+) −?\d/g), ([, row]) => scores[row - 1]);
  expect(listed).toHaveLength(10);
  expect(Math.min(...listed)).toBeGreaterThanOrEqual(scores.toSorted().at(-12));
});

test("a curve is drawn in its own shape, and a pair with the signs of its corners", async () => {
  const table = rowsOf(600).map((_, i) => {
    const [u, v, z] = [1, 2, 3].map((seed) => Math.sin(seed * (i + 1) ** 1.5));
    return { u, v, z, y: 3 * z * z + 2 * u * v };
  });
  const page = await report(await fit(table, { curves: true, pairs: 1 }), table);
  const figure = (title) => page.split("<figure").find((part) => title.test(part));
  const [, line] = figure(/<h3>z</).match(/d="M([^"]+)"[^>]*stroke="var\(--series-0\)"/);
  const depths = line.split("L").map((point) => Number(point.split(",")[1]));
  expect(depths[depths.length >> 1] - Math.max(depths[0], depths.at(-1))).toBeGreaterThan(100);
  const cells = figure(/<h3>[uv] × [uv]</)
    .split("<tr>")
    .slice(2)
    .map((row) => row.match(/(?<=class=")(low|high)/g));
  expect([cells[0], cells.at(-1)].map((row) => [row[0], row.at(-1)])).toEqual([
    ["high", "low"],
    ["low", "high"],
  ]);
});

test("an axis that reaches six digits is labelled in thousands, and no other is", async () => {
  const rows = rowsOf(200).map(({ a, b }) => ({ b, price: 2e5 + 6e4 * a + 2e4 * b + 0.5 }));
  const labels = (await report(await fit(rows, { task: "regression" }), rows)).match(/(?<=>)[\d,.k]+(?=<\/text)/g);
  expect(labels).toEqual(expect.arrayContaining(["250k", "10,000"]));
  expect(labels.filter((label) => /\d{3},\d{3}/.test(label))).toEqual([]);
});

test("rows are known to be training rows by their vectors too", async () => {
  const embedded = (from) => rowsOf(60, { from }).map(({ a, b }, i) => ({ vector: [a, b, a * b], y: i % 2 }));
  const model = await fit(embedded(0));
  expect(await report(model, embedded(0), { training: embedded(0) })).toContain("This is the training data.");
  expect(await report(model, embedded(100), { training: embedded(0) })).toContain("None of them is in the training");
});

test("a key that every row lacks is an empty cell, in a report and on a scorecard", async () => {
  const rows = rowsOf(200).map(({ a, b }, i) => ({ a, b, y: i % 2 }));
  const model = await fit(rows, { preset: "logistic", curves: true });
  const [lacking, empty] = [rows.map(({ b, ...rest }) => rest), rows.map((row) => ({ ...row, b: null }))];
  expect(scorecardOf(model).points(lacking)).toEqual(scorecardOf(model).points(empty));
  expect(await report(model, lacking, { allowDrift: true })).toContain("What the model goes by");
});

test("a quantile is named with all of its digits", async () => {
  const rows = rowsOf(100).map(({ a, b }) => ({ a, y: 3 * a + b }));
  expect(await report(await fit(rows, { quantile: 0.975 }), rows)).toContain("the 97.5% quantile");
});
