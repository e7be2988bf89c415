import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { preview } from "vite";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { settled, startPlayground } from "../../scripts/browser.mjs";
import { expectNear, inProject, risksvm, scratchFolder } from "../tables/support.js";
import { overflow, savedBy, unlabelled, useBrowser } from "./pages.js";

const openPage = useBrowser();
let server;
beforeAll(async () => {
  server = await startPlayground();
});
afterAll(() => server.stop());

const LOANS = inProject("data/loans.csv");
const yourData = (options) => openPage(`${server.url}#your-data`, options);
const done = (page) => settled(page, "your-data");
const reportIn = (page) => page.frameLocator("#report");

const button = (page, name) => page.getByRole("button", { name });
const reportText = (page) => reportIn(page).locator("main").innerText();
const [HEADER, ...ROWS] = readFileSync(LOANS, "utf8").trim().split("\n");
const loans = (from, to) => [HEADER, ...ROWS.slice(from, to)].join("\n");

async function choose(page, name, contents, field = "Choose a file") {
  await page.getByLabel(field).setInputFiles({ name, mimeType: "text/csv", buffer: Buffer.from(contents) });
  await done(page);
}

async function drop(page, target, name, text) {
  await page.locator(target).evaluate(
    (element, file) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([file.text], file.name));
      element.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    },
    { name, text },
  );
  await done(page);
}

/** Sets the selects of these names. */
async function set(page, choices, scope = page) {
  for (const [name, value] of Object.entries(choices)) {
    await scope.getByRole("combobox", { name, exact: true }).selectOption(value);
    await done(page);
  }
}

async function train(page, choices = {}) {
  await set(page, choices);
  await button(page, "Train").click();
  await done(page);
}

const QUICK = { Model: "logistic" };
const objectiveOf = (json) => JSON.parse(json).classifiers[0].objective;

test("a dropped file trains to Node's objective, and its model, report and predictions are the command's", async () => {
  const [page, cwd] = [await yourData(), scratchFolder()];
  await drop(page, ".drop", "loans.csv", loans());
  await train(page, { ...QUICK, "Flag a row": "likely", "Role of age": "ignore" });
  await set(page, { "Results by group": "region" });
  expect(await reportText(page)).toMatch(/This is the training data[\s\S]*Results by "region"/);

  const model = await savedBy(page, "Save the model");
  const inNode = JSON.parse(risksvm(cwd, ["train", LOANS, "--preset", "logistic", "--ignore", "age", "--json"]).stdout);
  expectNear(objectiveOf(model), inNode.objective, 1e-6);
  writeFileSync(join(cwd, "browser.json"), model);
  const again = risksvm(cwd, ["report", "browser.json", LOANS, "--by", "region", "--out", "-"]).stdout;
  const words = (markup) => markup.replace(/<svg[\s\S]*?<\/svg>/g, "");
  expect(words(await savedBy(page, "Save the report"))).toBe(words(again));

  const other = await yourData();
  await choose(other, "browser.json", model);
  const applicants = readFileSync(inProject("data/applicants.csv"), "utf8");
  await choose(other, "applicants.csv", applicants, "Choose rows to score");
  const keep = ["--keep", applicants.split("\n")[0]];
  // The last bit of an exponential differs between JavaScript engines.
  const rounded = (csv) => csv.replace("\ufeff", "").replace(/\d\.\d{10,}/g, (cell) => Number(cell).toFixed(10));
  expect(rounded(await savedBy(other, "Save the predictions"))).toBe(
    rounded(risksvm(cwd, ["predict", "browser.json", inProject("data/applicants.csv"), ...keep]).stdout),
  );
});

test("a model lasts through a reload, and goes with its table", async () => {
  const page = await yourData();
  await choose(page, "loans.csv", loans());
  await train(page, QUICK);
  const model = await savedBy(page, "Save the model");
  await page.reload();
  await done(page);
  expect(JSON.parse(await savedBy(page, "Save the model"))).toEqual(JSON.parse(model));
  expect(await reportText(page)).toContain("400 rows of loans.csv");

  for (const [name, text] of [
    ["other.csv", loans(0, 200)],
    ["empty.csv", ""],
  ]) {
    await choose(page, "loans.csv", loans());
    await train(page, QUICK);
    await drop(page, "header", name, text);
    expect(await page.locator("#model-step, #report").count()).toBe(0);
  }
  await page.reload();
  await done(page);
  expect(await button(page, "Save the model").count()).toBe(0);
});

test("the search is the default, runs on a phone, and is judged on the rows dropped on their field", async () => {
  const page = await yourData({ viewport: { width: 340, height: 700 } });
  await choose(page, "first.csv", loans(0, 300));
  await train(page);
  await drop(page, "[data-slot=heldOut]", "rest.csv", loans(300));
  expect(await reportText(page)).toMatch(
    /100 rows of rest.csv, it catches [1-9][\s\S]*were held out[\s\S]*How it was chosen/,
  );
  expect([await unlabelled(page), await overflow(page)]).toEqual([[], 0]);
  await drop(page, "[data-slot=heldOut]", "mixed.csv", loans(260, 360));
  expect(await reportText(page)).toContain("40 of these 100 rows are also in the training data");
  await button(page, "Remove mixed.csv").click();
  await done(page);
  expect(await reportText(page)).toMatch(/300 rows of first.csv[\s\S]*This is the training data/);
});

test("the class to catch, the costs and the probabilities are those that the controls show", async () => {
  const page = await yourData();
  const saved = async () => JSON.parse(await savedBy(page, "Save the model"));
  await choose(page, "loans.csv", loans());
  await set(page, { Model: "search", "Flag a row": "likely" });
  await train(page, { Model: "c-svm" });
  expect((await saved()).calibration).toBeUndefined();
  await set(page, { "Class to catch": "repaid", "Flag a row": "costs" });
  expect(await page.innerText("#training-step")).toContain("trained before these choices");
  for (const key of ["End", "Backspace", "7"]) await page.getByLabel("one miss is worth").press(key);
  await train(page);
  expect(await saved()).toMatchObject({
    label: { classes: ["default", "repaid"] },
    decision: { costs: { missed: 7, falseAlarm: 1 } },
  });
  await train(page, { "Flag a row": "budget" });
  expect((await saved()).decision).toMatchObject({ budget: 0.05 });
});

test.each(["files/loans.xlsx", "files/loans.parquet", "pitfalls/clean.svm"])(
  "%s trains as in the command",
  async (name) => {
    const [page, file] = [await yourData(), inProject(`test/fixtures/${name}`)];
    await choose(page, name, readFileSync(file));
    expect(await page.innerText("#table-step h2")).toMatch(/\d+ rows, (\d\d? columns|features up to index \d+)$/);
    await train(page, { Model: "squared-svm", "Flag a row": "likely" });
    const { objective } = JSON.parse(risksvm(scratchFolder(), ["train", file, "--json"]).stdout);
    expectNear(objectiveOf(await savedBy(page, "Save the model")), objective, 1e-6);
  },
);

test("a message brings the control that it asks for, and names no flag", async () => {
  const page = await yourData();
  const alert = page.getByRole("alert");
  const table = (cell) => [
    "c,x,y",
    ...Array.from({ length: 60 }, (_, i) => `${cell(i)},${(i % 7) + 2.5 * (i % 2)},${i % 2}`),
  ];
  const cases = [
    [table((i) => ["café", "thé"][i % 3] ?? "eau"), () => set(page, { Encoding: "windows-1252" }, alert)],
    [table((i) => `0${1 + (i % 9)}/0${1 + (i % 7)}/2024`), () => set(page, { "Date order": "dmy" }, alert)],
    [table((i) => (i === 40 ? "twelve" : 1.5 * i)), () => alert.getByRole("button", { name: "c: Left out" }).click()],
  ];
  for (const [lines, mend] of cases) {
    await choose(page, "typed.csv", Buffer.from(lines.join("\n"), "latin1"));
    expect(await alert.innerText()).not.toMatch(/--|\b[a-z]+[A-Z]/);
    await mend();
    await train(page, QUICK);
    expect([await alert.count(), await button(page, "Save the model").count()]).toEqual([0, 1]);
  }
  await choose(page, "typed.csv", cases[2][0].join("\n"));
  expect(await page.locator("tr:has(td.fault)").innerText()).toMatch(/^42\s+twelve/);
});

test("a doubtful task is asked for, and amounts, ranges, curves and anomalies each train, report and score", async () => {
  const page = await yourData();
  await choose(page, "loans.csv", loans());
  await set(page, { "Column of answers": "amount" });
  await set(page, { Task: "regression" }, page.getByRole("alert"));
  const runs = [
    [
      { Model: "ridge", Shape: "curves" },
      /predicts "amount".*True against predicted.*Effect on "amount"/s,
      /prediction,score\n/,
    ],
    [
      { "Answer with": "0.1,0.9", Model: "quantile", Shape: "" },
      /where 80% should/,
      /quantile_0.1,quantile_0.5,quantile_0.9\n/,
    ],
    [{ Task: "anomaly", "Column of answers": "" }, /set to flag 5.0%.*The most unusual rows/s, /,normal,/],
  ];
  for (const [choices, report, predictions] of runs) {
    await train(page, choices);
    await drop(page, "[data-slot=scoring]", "new.csv", loans(0, 60));
    expect(await reportText(page)).toMatch(report);
    expect(await savedBy(page, "Save the predictions")).toMatch(predictions);
  }
});

test("rows that look broken are scored only on request", async () => {
  const page = await yourData();
  await choose(page, "loans.csv", loans());
  await train(page, QUICK);
  await choose(page, "cents.csv", loans().replace(/^(\d+,\d+)/gm, "$1000"), "Choose rows to score");
  expect(await button(page, "Save the predictions").count()).toBe(0);
  await set(page, { "Unusual rows": "true" }, page.getByRole("alert"));
  expect(await page.innerText("#model-step")).toMatch(/Predictions 400 rows/);
});

test("names and values from the data stay text", async () => {
  const page = await yourData();
  const rows = Array.from({ length: 40 }, (_, i) => `${(i % 7) + 2.5 * (i % 2)},<u>${i % 3}</u>,<s>${i % 2}</s>`);
  await choose(page, "<u>name.csv", ["<img src=x>,</option><u>,<u>label", ...rows].join("\n"));
  await train(page, QUICK);
  await set(page, { "Results by group": "</option><u>" });
  expect(await reportIn(page).locator("h1").innerText()).toBe("Model report: <u>label");
  for (const scope of [page, reportIn(page)]) expect(await scope.locator("img, u, s").count()).toBe(0);
});

test("the page works during a long fit, which a second Enter leaves alone and Cancel ends", async () => {
  const page = await yourData();
  const rows = Array.from({ length: 40_000 }, (_, i) => [1, 2.1, 3.7, 5.3].map((k) => Math.sin(k * i * i).toFixed(4)));
  await choose(page, "noise.csv", ["a,b,c,y", ...rows.map(([a, b, c, d]) => [a, b, c, +a + 2 * d > 0])].join("\n"));
  await train(page, QUICK);
  await set(page, { Model: "c-svm", Shape: "rbf" });
  // The answer to the next request goes astray, so that the fit lasts however quick the machine is.
  await page.evaluate(() => {
    const { postMessage } = Worker.prototype;
    Worker.prototype.postMessage = function (request, transfers) {
      Worker.prototype.postMessage = postMessage;
      this.postMessage({ ...request, id: "astray" }, transfers);
    };
  });
  await button(page, "Train").press("Enter");
  await page.locator(".running", { hasText: /gap|bound/i }).waitFor();
  await page.keyboard.press("Enter");

  await page.getByRole("link", { name: "Explore" }).click();
  await page.getByLabel("ν, the share").fill("0.02");
  await page.locator("#status", { hasText: "Trivial" }).waitFor();
  await page.getByRole("link", { name: "Your data" }).click();
  await button(page, "Cancel").click();
  await done(page);
  expect(await page.innerText("#training-step")).toContain("Cancelled.");
  expect(await button(page, "Save the model").count()).toBe(0);

  await train(page, { ...QUICK, Shape: "" });
  expect(await page.innerText("#training-step")).not.toContain("Cancelled.");
  expect(await reportText(page)).toContain("40,000 rows of noise.csv");
});

test("the copied folder works on another static host, under any path", async () => {
  const root = scratchFolder();
  mkdirSync(join(root, "dist/tools"), { recursive: true });
  expect(risksvm(root, ["playground", "--out", "dist/tools/svm"]).status).toBe(0);
  const host = await preview({ root, configFile: false, logLevel: "silent", preview: { host: "127.0.0.1", port: 0 } });
  onTestFinished(() => host.close());
  const page = await openPage(`${host.resolvedUrls.local[0]}tools/svm/`);
  await settled(page);
  expect(await page.textContent("#status")).toBe("Optimal");
  await page.getByRole("link", { name: "Your data" }).click();
  await page.getByRole("button", { name: "Try the example" }).click();
  await done(page);
  await train(page, QUICK);
  expect(await reportIn(page).locator("h1").innerText()).toBe("Model report: status");
});
