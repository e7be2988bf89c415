import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { inProject, risksvm, scratchFolder } from "../tables/support.js";
import { inChromium, overflow, unlabelled, useBrowser } from "./pages.js";

const openPage = useBrowser();
const LOANS = inProject("data/loans.csv");

/** The texts that reach past the edge of their chart, where they would be cut off. */
const clipped = (page) =>
  page.$$eval(".chart text", (texts) =>
    texts
      .filter((text) => {
        const [own, chart] = [text, text.closest("svg")].map((element) => element.getBoundingClientRect());
        const shown = text.getAttribute("opacity") !== "0";
        return shown && (own.left < chart.left - 1 || own.right > chart.right + 1 || own.bottom > chart.bottom + 1);
      })
      .map((text) => text.textContent),
  );

test.each([
  ["a tuned model", 8, ["tune", LOANS, "--cost-missed", "4"], ["report", "model.json", LOANS, "--by", "purpose"]],
  ["a path", 2, ["path", LOANS, "--preset", "logistic", "--norm", "l1"]],
])("the page of %s needs no script and no network, and fits any screen", async (_, charts, ...commands) => {
  const cwd = scratchFolder();
  for (const args of commands.with(-1, [...commands.at(-1), "--out", "page.html"]))
    expect(risksvm(cwd, args).status).toBe(0);
  const strokes = new Set();
  for (const [width, colorScheme] of [
    [1280, "light"],
    [340, "dark"],
  ]) {
    const options = { viewport: { width, height: 800 }, colorScheme, javaScriptEnabled: false };
    const page = await openPage(pathToFileURL(join(cwd, "page.html")).href, options);
    expect(await page.locator(".chart svg").count()).toBeGreaterThanOrEqual(charts);
    expect(await page.locator("script").count()).toBe(0);
    expect([await overflow(page), await unlabelled(page), await clipped(page)]).toEqual([0, [], []]);
    strokes.add(await page.$eval('[stroke="var(--series-0)"]', (line) => getComputedStyle(line).stroke));
  }
  // Firefox cannot be told a page's colour scheme by its driver.
  if (inChromium) expect(strokes.size).toBe(2);
});

test("the confusion matrix of 14 classes with long names fits a printed page", async () => {
  const cwd = scratchFolder();
  const rows = Array.from({ length: 700 }, (_, i) => `${(i % 14) + Math.sin(i * i)},A rather long disease ${i % 14}`);
  writeFileSync(join(cwd, "many.csv"), ["x,y", ...rows].join("\n"));
  risksvm(cwd, ["train", "many.csv"]);
  risksvm(cwd, ["report", "model.json", "many.csv"]);
  // A4 less its margins.
  const page = await openPage(pathToFileURL(join(cwd, "report.html")).href, { viewport: { width: 680, height: 1000 } });
  expect(await page.locator(".heat thead th").allInnerTexts()).toContain("A rather long disease 13");
  expect(await page.locator(".heat tbody td").count()).toBe(14 * 14);
  expect(await page.$eval(".scroll:has(.heat)", (box) => box.scrollWidth - box.clientWidth)).toBe(0);
});
