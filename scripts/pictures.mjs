// `npm run pictures`: takes the README's two pictures, of the playground and of a report.
import { mkdirSync } from "node:fs";
import { parseTable, report, tune } from "../dist/index.js";
import { launchBrowser, settled, startPlayground } from "./browser.mjs";
import { subscribers } from "./subscribers.mjs";

const FOLDER = "docs/images";

async function reportOnSubscribers() {
  const training = await parseTable(subscribers(6000, { seed: 1 }), { name: "subscribers.csv" });
  const model = await tune(training, { costs: { missed: 3, falseAlarm: 1 } });
  return report(model, await parseTable(subscribers(2000, { seed: 2 }), { name: "held-out.csv" }), { training });
}

/** The page from its top to a little below an element. */
async function capture(page, name, lastPart) {
  const { y, height } = await page.locator(lastPart).first().boundingBox();
  const clip = { x: 0, y: 0, width: page.viewportSize().width, height: y + height + 18 };
  await page.screenshot({ path: `${FOLDER}/${name}.png`, clip, fullPage: true });
  console.log(`Saved ${FOLDER}/${name}.png`);
}

mkdirSync(FOLDER, { recursive: true });
const [markup, browser, server] = [await reportOnSubscribers(), await launchBrowser(), await startPlayground()];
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
  await capture(page, "report", "section:nth-of-type(2) figure >> nth=2");
} finally {
  server.stop();
  await browser.close();
}
