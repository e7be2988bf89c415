// `npm run pictures`: takes the README's two pictures, of the playground and of a report.
import { mkdirSync, readFileSync } from "node:fs";
import { parseTable, report, tune } from "../dist/index.js";
import { launchBrowser, settled, startPlayground } from "./browser.mjs";

const FOLDER = "docs/images";
const HELD_OUT_EVERY = 3;

async function reportOnLoans() {
  const [header, ...rows] = readFileSync("data/loans.csv", "utf8").trim().split(/\r?\n/);
  const part = (name, held) =>
    parseTable([header, ...rows.filter((_, i) => (i % HELD_OUT_EVERY === 0) === held)].join("\n"), { name });
  const training = await part("train.csv", false);
  const model = await tune(training, { label: "status", costs: { missed: 4, falseAlarm: 1 } });
  return report(model, await part("held-out.csv", true), { training });
}

/** The page from its top to a little below an element. */
async function capture(page, name, lastPart) {
  const { y, height } = await page.locator(lastPart).first().boundingBox();
  const clip = { x: 0, y: 0, width: page.viewportSize().width, height: y + height + 18 };
  await page.screenshot({ path: `${FOLDER}/${name}.png`, clip, fullPage: true });
  console.log(`Saved ${FOLDER}/${name}.png`);
}

mkdirSync(FOLDER, { recursive: true });
const [markup, browser, server] = [await reportOnLoans(), await launchBrowser(), await startPlayground()];
try {
  const open = (width) => browser.newPage({ viewport: { width, height: 800 }, deviceScaleFactor: 1.5 });
  const playground = await open(1360);
  await playground.goto(`${server.url}#risk=cvar&nu=0.55&norm=deltoidal&tau=0.59`);
  await settled(playground);
  // The first solve also compiles the WebAssembly, so its time is not the usual one.
  for (let step = 0; step < 5; step++) {
    await playground.locator("#nu").press("ArrowRight");
    await settled(playground);
  }
  await playground.locator("#nu").blur();
  await capture(playground, "playground", ".stage");

  const page = await open(940);
  await page.setContent(markup);
  await capture(page, "report", "section:nth-of-type(2) figure");
} finally {
  server.stop();
  await browser.close();
}
