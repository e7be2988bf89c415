import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { preview } from "vite";
import { expect, onTestFinished, test } from "vitest";
import { expectNear, inProject, risksvm, scratchFolder } from "../tables/support.js";
import { pack } from "./pack.js";
import { useBrowser } from "./pages.js";

const openPage = useBrowser();

const APP = {
  "package.json": '{ "type": "module", "private": true }',
  "index.html": '<!doctype html><link rel="icon" href="data:,"><body><script type="module" src="/main.js"></script>',
  "main.js": `
    import { fit, parseTable, report } from "risksvm";
    import { loadModel } from "risksvm/predict";
    import text from "./loans.csv?raw";

    parseTable(text).then(async (table) => {
      const model = await fit(table, { calibrate: true });
      const labels = (await loadModel(JSON.stringify(model))).predict(table);
      const output = document.body.appendChild(document.createElement("output"));
      const page = await report(model, table);
      output.value = JSON.stringify({ ...model.data.classifiers[0], labels, page });
    });`,
};

test("an app that imports the package builds with Vite, with no configuration, and trains in Chromium", async () => {
  const [tarball, root] = [pack(scratchFolder()), join(scratchFolder(), "app")];
  mkdirSync(root);
  for (const [name, text] of Object.entries(APP)) writeFileSync(join(root, name), text);
  cpSync(inProject("data/loans.csv"), join(root, "loans.csv"));
  execFileSync("npm", ["install", "--prefer-offline", "--no-audit", "--no-fund", tarball], { cwd: root });
  execFileSync(process.execPath, [inProject("node_modules/vite/bin/vite.js"), "build"], { cwd: root, stdio: "pipe" });

  const host = await preview({ root, configFile: false, logLevel: "silent", preview: { host: "127.0.0.1", port: 0 } });
  onTestFinished(() => host.close());
  const page = await openPage(host.resolvedUrls.local[0]);
  const inBrowser = JSON.parse(await page.locator("output:not(:empty)").textContent());

  const inNode = JSON.parse(risksvm(root, ["train", "loans.csv", "--calibrate", "--json"]).stdout);
  const predictions = risksvm(root, ["predict", "model.json", "loans.csv"]).stdout.trim().split("\n").slice(1);
  expect(inBrowser.status).toBe("optimal");
  expectNear(inBrowser.objective, inNode.objective, 1e-6);
  expect(inBrowser.labels).toEqual(predictions.map((line) => line.split(",")[0]));
  expect(inBrowser.page).toContain("ROC curve");
});
