import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { ball, cvar, hinge, l2, solve, squared } from "../../dist/index.js";
import { launchBrowser, settled, startPlayground } from "../../scripts/browser.mjs";
import { correlated } from "../lib/generated.mjs";
import { duration, outcome, shape, times } from "../lib/markdown.mjs";

const REDRAW_BAR = 0.05;
const STEPS = 40;

/** A name, the slider that moves, and the other settings. All have 200 points. */
const REDRAWS = [
  ["ν", "nu", ""],
  ["α of the CVaR norm", "alpha", "norm=cvar"],
  ["τ of the deltoidal norm", "tau", "norm=deltoidal"],
  ["the robustness radius", "radius", "radius=0.05"],
  ["ν, with an RBF kernel", "nu", "kernel=rbf&set=moons&nu=0.3"],
  ["τ, with an RBF kernel and a radius", "tau", "kernel=rbf&set=moons&nu=0.3&norm=deltoidal&radius=0.05"],
];

const FITS = [
  ["small: `cvar` in an `l2` ball", [500, 30], { risk: cvar(0.5), regularizer: [ball(l2(), 1)] }],
  ["large: hinge, C = 1", [200_000, 40], { risk: hinge(200_000), regularizer: [squared(l2(), 1)] }],
];

/** Runs in the page. A step lasts from the slider's event until the frame with the new picture has been painted. */
async function timeSteps([id, steps]) {
  const [slider, view, seconds] = [document.getElementById(id), document.getElementById("explore-view"), []];
  for (let step = 0; step < steps; step++) {
    const drawn = new Promise((resolve) => {
      const observer = new MutationObserver(() => view.ariaBusy === "false" && resolve(observer.disconnect()));
      observer.observe(view, { attributes: true });
    });
    const start = performance.now();
    slider.stepUp(step < steps / 2 ? 1 : -1);
    slider.dispatchEvent(new Event("input"));
    await drawn;
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    seconds.push((performance.now() - start) / 1000);
  }
  return seconds.sort((a, b) => a - b);
}

async function* redraws(bench, browser, url) {
  for (const [name, id, fields] of REDRAWS.filter(([name]) => bench.wants(name))) {
    const page = await browser.newPage({ viewport: { width: 1360, height: 800 } });
    await page.goto(`${url}#${fields}`);
    await settled(page);
    const seconds = await page.evaluate(timeSteps, [id, STEPS]);
    await page.close();
    const usual = seconds[Math.ceil(0.95 * STEPS) - 1];
    yield {
      Slider: name,
      Median: duration(seconds[STEPS / 2]),
      "19 in 20 within": duration(usual),
      Slowest: duration(seconds.at(-1)),
      Bar: `${duration(REDRAW_BAR)} ${usual <= REDRAW_BAR ? "met" : "**missed**"}`,
    };
  }
}

/** In the page, a bundle of the same two functions has this name. */
const library = { solve, correlated };

/** Runs on both sides: the first call, and the quickest of those that fit in a second after it. */
function timeSolves([size, spec]) {
  const data = library.correlated(...size).load();
  const runs = [];
  for (let spent = 0; spent < 1 || runs.length < 2; spent += runs.at(-1).seconds) {
    const start = performance.now();
    const { status, objective } = library.solve(data, spec);
    runs.push({ seconds: (performance.now() - start) / 1000, result: { status, objective } });
  }
  return { first: runs[0], best: runs.reduce((best, run) => (run.seconds < best.seconds ? run : best)) };
}

async function* fits(bench, browser) {
  const { outputFiles } = await build({
    stdin: {
      contents: 'export { solve } from "../../dist/index.js"; export { correlated } from "../lib/generated.mjs";',
      resolveDir: fileURLToPath(new URL(".", import.meta.url)),
    },
    bundle: true,
    globalName: "library",
    write: false,
    logLevel: "error",
  });
  for (const [name, size, spec] of FITS.filter(([name]) => bench.wants(name))) {
    const page = await browser.newPage();
    await page.addScriptTag({ content: outputFiles[0].text });
    const { first, best } = await page.evaluate(timeSolves, [size, spec]);
    await page.close();
    const inNode = timeSolves([size, spec]).best;
    yield {
      Solve: name,
      Shape: shape({ rows: size[0], cols: size[1] }),
      "Chromium, first call": outcome(first),
      Chromium: outcome(best),
      Node: outcome(inNode),
      "Chromium / Node": times(best.seconds / inNode.seconds),
      "Objectives differ by": Math.abs(best.result.objective / inNode.result.objective - 1).toExponential(0),
    };
  }
}

/** Runs in the page: clicks Train, and watches the frames until the report is there. */
async function timeTraining() {
  const [view, start] = [document.getElementById("your-data-view"), performance.now()];
  let [last, pause] = [start, 0];
  [...view.querySelectorAll("button")].find((button) => button.textContent.trim() === "Train").click();
  do {
    await new Promise(requestAnimationFrame);
    [pause, last] = [Math.max(pause, performance.now() - last), performance.now()];
  } while (view.ariaBusy === "true");
  const status = view.querySelector("iframe")?.srcdoc.includes("proven optimum") ? "optimal" : "no proof in the report";
  return { seconds: (last - start) / 1000, pause: pause / 1000, status };
}

/** The page's default, which is the search of `tune`, and one fit. */
const MODELS = ["Search for the best", "Squared-hinge SVM"];

async function* wholeFiles(bench, browser, url) {
  for (const file of ["wdbc.csv", "adult.csv.gz"].filter((file) => bench.wants(file)))
    for (const model of MODELS) {
      const path = bench.find(file);
      if (!path) {
        yield { File: file, Model: model, "Train, and draw the report": "absent", "Longest pause of the page": "" };
        continue;
      }
      const page = await browser.newPage();
      await page.goto(`${url}#your-data`);
      await page.getByLabel("Choose a file").setInputFiles(path);
      await settled(page, "your-data");
      await page.getByLabel("Model", { exact: true }).selectOption({ label: model });
      await settled(page, "your-data");
      const { seconds, pause, status } = await page.evaluate(timeTraining);
      await page.close();
      yield {
        File: file,
        Model: model,
        "Train, and draw the report": outcome({ seconds, result: { status } }),
        "Longest pause of the page": duration(pause),
      };
    }
}

export default {
  name: "browser",
  about:
    "The playground and the library in headless Chromium without a GPU, always by the wall clock. " +
    "With 200 points, a slider's step should be solved, drawn and painted within 50 ms.",
  cores: 2,
  async *run(bench) {
    const [browser, server] = [await launchBrowser(), await startPlayground()];
    try {
      for (const part of [redraws, fits, wholeFiles]) yield* part(bench, browser, server.url);
    } finally {
      server.stop();
      await browser.close();
    }
  },
};
