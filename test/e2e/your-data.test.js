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

async function choose(page, name, text) {
  await page.getByLabel("Choose a file").setInputFiles({ name, mimeType: "text/csv", buffer: Buffer.from(text) });
  await done(page);
}

async function train(page) {
  await page.getByRole("button", { name: "Train" }).click();
  await done(page);
}

test("a dropped file trains to Node's objective, and the saved model works in the command", async () => {
  const [page, cwd] = [await yourData(), scratchFolder()];
  const dataTransfer = await page.evaluateHandle(
    (text) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], "loans.csv"));
      return transfer;
    },
    readFileSync(LOANS, "utf8"),
  );
  await page.dispatchEvent(".drop", "drop", { dataTransfer });
  await done(page);
  await page.getByLabel("Label column").selectOption("status");
  await page.locator("#model").selectOption("logistic");
  await page.getByLabel("Results by group").selectOption("region");
  await train(page);
  expect(await reportIn(page).locator("main").innerText()).toMatch(
    /This is the training data[\s\S]*Results by "region"/,
  );

  const model = await savedBy(page, "Save the model");
  const inNode = JSON.parse(risksvm(cwd, ["train", LOANS, "--preset", "logistic", "--json"]).stdout);
  expectNear(JSON.parse(model).classifiers[0].objective, inNode.objective, 1e-6);
  writeFileSync(join(cwd, "browser.json"), model);
  const again = risksvm(cwd, ["report", "browser.json", LOANS, "--by", "region", "--out", "-"]).stdout;
  const words = (markup) => markup.replace(/<svg[\s\S]*?<\/svg>/g, "");
  expect(words(await savedBy(page, "Save the report"))).toBe(words(again));
});

test("the search runs in the browser, on a phone's screen, and is judged on held-out rows", async () => {
  const page = await yourData({ viewport: { width: 340, height: 700 } });
  const [header, ...rows] = readFileSync(LOANS, "utf8").trim().split("\n");
  await choose(page, "first.csv", [header, ...rows.slice(0, 300)].join("\n"));
  const buffer = Buffer.from([header, ...rows.slice(300)].join("\n"));
  await page.getByLabel("Held-out rows").setInputFiles({ name: "rest.csv", mimeType: "text/csv", buffer });
  await page.locator("#model").selectOption("tune");
  await train(page);
  expect(await reportIn(page).locator("main").innerText()).toMatch(
    /100 rows of rest.csv[\s\S]*not the training[\s\S]*Tuning curve/,
  );
  expect(await unlabelled(page)).toEqual([]);
  expect(await overflow(page)).toBe(0);
});

test.each(["loans.xlsx", "loans.parquet"])("%s trains as it does in the command", async (name) => {
  const [page, file] = [await yourData(), inProject(`test/fixtures/files/${name}`)];
  await page.getByLabel("Choose a file").setInputFiles(file);
  await done(page);
  await train(page);
  const { objective } = JSON.parse(risksvm(scratchFolder(), ["train", file, "--json"]).stdout);
  expectNear(JSON.parse(await savedBy(page, "Save the model")).classifiers[0].objective, objective, 1e-6);
});

test("a bad file gives the command's own message, and the page stays usable", async () => {
  const [page, cwd] = [await yourData(), scratchFolder()];
  const files = {
    "empty.csv": "",
    "ragged.csv": "a,b,y\n1,2,yes\n3,4,5,no\n5,6,yes\n",
    "one-class.csv": "a,y\n1.5,<img src=x>\n2.5,<img src=x>\n",
  };
  for (const [name, text] of Object.entries(files)) {
    writeFileSync(join(cwd, name), text);
    await choose(page, name, text);
    if (await page.isEnabled("#train")) await train(page);
    expect(await page.getByRole("alert").innerText()).toBe(risksvm(cwd, ["train", name]).stderr.trim());
  }
  await page.getByRole("button", { name: "Try the example" }).click();
  await done(page);
  await train(page);
  expect(await page.textContent("#result-text")).toMatch(/^loans.csv: optimal/);
  expect(await page.isVisible("#error")).toBe(false);
});

test("names and values from the data stay text", async () => {
  const page = await yourData();
  const rows = Array.from({ length: 40 }, (_, i) => `${(i % 7) + 2.5 * (i % 2)},<u>${i % 3}</u>,<s>${i % 2}</s>`);
  await choose(page, "<u>name.csv", ["<img src=x>,</option><u>,<u>label", ...rows].join("\n"));
  await page.getByLabel("Results by group").selectOption("</option><u>");
  await train(page);
  expect(await reportIn(page).locator("h1").innerText()).toBe("Model report: <u>label");
  for (const scope of [page, reportIn(page)]) expect(await scope.locator("img, u, s").count()).toBe(0);
});

test("the page works during a long fit, which shows progress and can be cancelled", async () => {
  const page = await yourData();
  const rows = Array.from({ length: 40_000 }, (_, i) => [1, 2.1, 3.7, 5.3].map((k) => Math.sin(k * i * i).toFixed(4)));
  await choose(page, "noise.csv", ["a,b,c,y", ...rows.map(([a, b, c, d]) => [a, b, c, +a + 2 * d > 0])].join("\n"));
  await page.locator("#data-kernel").selectOption("rbf");
  // Holds the fit at its first word of progress, so that it lasts however quick the machine is.
  const holdFit = () => {
    const post = MessagePort.prototype.postMessage;
    MessagePort.prototype.postMessage = function (...message) {
      post.apply(this, message);
      if (/gap|bound/.test(JSON.stringify(message[0]))) for (;;);
    };
  };
  await Promise.all(page.workers().map((worker) => worker.evaluate(holdFit)));
  await page.getByRole("button", { name: "Train" }).click();
  await page.locator("#progress-text", { hasText: /gap|bound/ }).waitFor();

  await page.getByRole("link", { name: "Explore" }).click();
  await page.getByLabel("ν, the share").fill("0.02");
  await page.locator("#status", { hasText: "Trivial" }).waitFor();
  await page.getByRole("link", { name: "Your data" }).click();
  await page.getByRole("button", { name: "Cancel" }).click();
  await done(page);
  expect(await page.textContent("#outcome")).toBe("Cancelled.");

  await page.locator("#data-kernel").selectOption("");
  await train(page);
  expect(await page.textContent("#result-text")).toMatch(/^noise.csv: optimal/);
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
  await train(page);
  expect(await reportIn(page).locator("h1").innerText()).toBe("Model report: status");
});
