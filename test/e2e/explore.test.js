import { execFileSync, execSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { settled, startPlayground } from "../../scripts/browser.mjs";
import { CLI, expectNear, inProject, scratchFolder } from "../tables/support.js";
import { inChromium, overflow, savedBy, unlabelled, useBrowser } from "./pages.js";

const openPage = useBrowser();
const PHONE = { width: 390, height: 720 };
let server;
beforeAll(async () => {
  server = await startPlayground();
});
afterAll(() => server.stop());

async function explore(fields = "", options = {}) {
  const page = await openPage(`${server.url}#${fields}`, options);
  await settled(page);
  return page;
}

async function objective(page) {
  await settled(page);
  return Number(await page.locator("#objective").getAttribute("value"));
}

/** To one decimal, since Firefox's pointer stays on whole pixels. */
async function pointsOf(page) {
  const rows = (await savedBy(page, "Save points.csv")).trim().split("\n").slice(1);
  return rows.map((row) => row.replace(/[^,]+/g, (cell) => Math.round(10 * cell) / 10));
}

/** Where a place of the plane, which runs to ±4 and ±3, is on the screen. */
async function pixelOf(page, x, y) {
  await page.locator("#plane").scrollIntoViewIfNeeded();
  const box = await page.locator("#plane").boundingBox();
  return [box.x + ((x + 4) / 8) * box.width, box.y + ((3 - y) / 6) * box.height];
}

test.each([
  "risk=cvar&nu=0.4&norm=deltoidal&tau=0.3",
  "risk=logistic&c=0.5&radius=0.05&norm=l1&set=outliers",
  "risk=meanSemiDev&t=2&norm=cvar&alpha=0.2",
  "risk=hinge&c=4&kernel=rbf&gamma=1&set=moons",
  "risk=cvar&nu=0.3&norm=l1&kernel=polynomial&set=ring",
  "task=three&risk=crammerSinger",
  "task=regression&set=wave&kernel=rbf",
  "task=anomaly",
])("the copied code and command give Node the browser's objective: %s", async (fields) => {
  const page = await explore(fields, { permissions: inChromium ? ["clipboard-read", "clipboard-write"] : undefined });
  const copied = async (name) => {
    await page.getByRole("button", { name }).click();
    return page.evaluate(() => navigator.clipboard.readText());
  };
  expect(await page.textContent("#status")).toBe("Optimal");

  const input = await copied("Copy code");
  const printed = execFileSync(process.execPath, ["--input-type=module"], {
    input,
    cwd: inProject(""),
    encoding: "utf8",
  });
  expect(printed).toMatch(/^optimal /);
  expectNear(Number(printed.split(" ")[1]), await objective(page), 1e-6);

  const cwd = scratchFolder();
  writeFileSync(join(cwd, "points.csv"), await savedBy(page, "Save points.csv"));
  const command = (await copied("Copy command")).replace(/^risksvm/, `"${process.execPath}" "${CLI}"`);
  expectNear(JSON.parse(execSync(`${command} --json`, { cwd, stdio: "pipe" })).objective, await objective(page), 1e-6);
});

test("two points give the boundary, the nearest points and the objective that geometry says", async () => {
  const page = await explore("nu=0.5&positive=2_1&negative=0_1");
  expectNear(await objective(page), -1, 1e-6);
  const centres = await page.$$eval(".nearestMarks path", (marks) =>
    marks.map((mark) => mark.getBoundingClientRect()).flatMap((box) => [box.x + box.width / 2, box.y + box.height / 2]),
  );
  expectNear(centres, [...(await pixelOf(page, 2, 1)), ...(await pixelOf(page, 0, 1))], 2e-3);
  const edge = await page.$eval(".boundaryPath path", (path) => path.getBoundingClientRect().left);
  expectNear(edge, (await pixelOf(page, 1, 0))[0], 2e-3);
});

test("a slider works by keyboard, and the URL brings the same problem back", async () => {
  const page = await explore();
  const [before, boundary] = [await objective(page), await page.getAttribute(".boundaryPath path", "d")];
  await page.getByLabel("ν, the share").focus();
  for (let step = 0; step < 5; step++) await page.keyboard.press("ArrowRight");
  // The mean of a larger share of the worst losses is smaller.
  expect(await objective(page)).toBeLessThan(before);
  expect(await page.getAttribute(".boundaryPath path", "d")).not.toBe(boundary);

  await page.mouse.click(...(await pixelOf(page, -3.5, 2.5)));
  await page.waitForURL(/nu=0.55.*positive=/);
  expect(await objective(await explore(new URL(page.url()).hash.slice(1)))).toBe(await objective(page));
});

test("points are added, dragged and erased by pointer and by keyboard", async () => {
  const page = await explore("set=empty");
  expect(await page.textContent("#explanation")).toMatch(/add points of every class/);
  await page.mouse.click(...(await pixelOf(page, 1, 1)));
  await page.getByLabel("Add −1").check();
  await page.mouse.click(...(await pixelOf(page, -1, -1)));
  await page.mouse.move(...(await pixelOf(page, 1, 1)));
  await page.mouse.down();
  await page.mouse.move(...(await pixelOf(page, 2, -1)), { steps: 4 });
  await page.mouse.up();
  // Each point is placed to a pixel, which is 0.012 wide.
  expectNear(await objective(page), -1.5, 0.012 / 1.5);
  expect(await pointsOf(page)).toEqual(["2,-1,1", "-1,-1,-1"]);

  await page.locator("#plane").focus();
  for (const key of ["Shift+ArrowUp", "Enter", "Space", "ArrowLeft", "Space", "ArrowLeft"])
    await page.keyboard.press(key);
  expect(await pointsOf(page)).toEqual(["2,-1,1", "-1,-1,-1", "1.9,-0.5,-1"]);
  await page.locator("#plane").press("Delete");
  await page.getByLabel("Erase").check();
  await page.mouse.click(...(await pixelOf(page, 2, -1)));
  expect(await pointsOf(page)).toEqual(["-1,-1,-1"]);
});

test("a clicked point is the one that Delete removes, and every change of the points can be undone", async () => {
  const page = await explore("positive=0_0_2_2&negative=-2_-1_-3_1");
  const placed = await pointsOf(page);
  await page.mouse.click(...(await pixelOf(page, 2, 2)));
  await page.keyboard.press("Delete");
  expect(await pointsOf(page)).toEqual(placed.toSpliced(1, 1));
  await page.mouse.move(...(await pixelOf(page, 0, 0)));
  await page.mouse.down();
  await page.mouse.move(...(await pixelOf(page, 1, -1)), { steps: 4 });
  await page.mouse.up();
  await page.getByRole("combobox", { name: "Points" }).selectOption("ring");
  await page.getByRole("button", { name: "Reset" }).click();
  for (let step = 0; step < 3; step++) await page.getByRole("button", { name: "Undo" }).click();
  await page.keyboard.press("Control+z");
  expect(await pointsOf(page)).toEqual(placed);
  expect(await page.isDisabled("#undo")).toBe(true);
});

// Only Chromium's own protocol can send the touches that scroll.
test.runIf(inChromium)("a finger scrolls over the plane, taps to add and drags", async () => {
  const page = await explore("positive=0_0&negative=-2_-1", { viewport: PHONE, hasTouch: true, isMobile: true });
  const session = await page.context().newCDPSession(page);
  async function swipe(...places) {
    const pixels = await Promise.all(places.map((place) => pixelOf(page, ...place)));
    for (const [k, [x, y]] of pixels.entries())
      await session.send("Input.dispatchTouchEvent", { type: k ? "touchMove" : "touchStart", touchPoints: [{ x, y }] });
    await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  }
  await swipe([0, 0], [0.5, 0], [1, 0], [1, -1]);
  await swipe([3, 2]);
  await swipe([1, -1], [1, -0.5], [1, 0], [1, 1]);
  await swipe([-3, -2], [-3, -1.5], [-3, -1], [-3, 0]);
  await page.waitForFunction(() => scrollY > 0);
  expect(await pointsOf(page)).toEqual(["1,-1,1", "3,2,1", "-2,-1,-1"]);
});

test.each([
  // 30 of the 200 points are positive, so ν can reach 2·30/200.
  ["set=rare&nu=0.6", /ν is too large/, /to 0\.3$/],
  ["nu=0.02", /ν is too small/, /from 0\.13 to 1$/],
  ["set=ring&risk=logistic&radius=0.1", /radius is too large/],
  ["set=rare&risk=hinge&c=0.001", /every point the same class.*C is too small/],
])("%s names its cause, and a button mends it", async (fields, cause, range) => {
  const page = await explore(fields);
  expect(await page.textContent("#explanation")).toMatch(cause);
  if (range) expect(await page.textContent("#nu-range")).toMatch(range);
  await page.click("#remedy");
  await settled(page);
  expect(await page.textContent("#status")).toBe("Optimal");
  expect(await page.isVisible("#advice")).toBe(false);
});

test.each([PHONE, { width: 1024, height: 768 }])(
  "at %o the readout, a warning and the keys all show",
  async (viewport) => {
    const page = await explore("nu=0.02", { viewport });
    await page.getByRole("button", { name: "Reset" }).press("Tab");
    let above = 0;
    for (const part of ["#keys", "#plane", ".figures", "#advice"]) {
      const { y, height } = await page.locator(part).boundingBox();
      expect([await page.isVisible(part), y >= above, y + height <= viewport.height], part).toEqual([true, true, true]);
      above = y + height;
    }
  },
);

test("a slow solve says so", async () => {
  const page = await explore();
  expect(await page.isVisible("#solving")).toBe(false);
  await page.evaluate(() => {
    Worker.prototype.postMessage = () => {};
  });
  await page.getByLabel("ν, the share").fill("0.7");
  await page.getByText("Solving…").waitFor();
});

test("a tick of 10 is spelt plainly", async () => {
  const ticks = await (await explore("risk=logistic")).locator("#weights text").allTextContents();
  expect(ticks).toContain("10");
  expect(ticks.join(" ")).not.toMatch(/\de/);
});

test("a mangled URL falls back to the defaults", async () => {
  const page = await explore("risk=constructor&nu=7&norm=<b>&kernel=&set=__proto__");
  expect(await objective(page)).toBe(await objective(await explore()));
});

test("every control has a name, and nothing spills over on a phone", async () => {
  const page = await explore("radius=0.1&norm=cvar&kernel=rbf", {
    viewport: { width: 340, height: 700 },
    colorScheme: "dark",
  });
  expect(await unlabelled(page)).toEqual([]);
  expect(await overflow(page)).toBe(0);
  const sizes = () => page.$$eval(".pointMarks path", (marks) => marks.map((mark) => mark.getAttribute("d")));
  const byDual = await sizes();
  await page.getByLabel("Size the points by π").check();
  await settled(page);
  const byWorstCase = await sizes();
  expect(byWorstCase).not.toEqual(byDual);
  await page.waitForURL(/size=pi/);
  await page.reload();
  await settled(page);
  expect(await page.isChecked("#size-by-worst-case")).toBe(true);
});
