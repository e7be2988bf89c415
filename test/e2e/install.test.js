// Installs the last commit as users would. It needs the npm registry.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";
import { inProject } from "../tables/support.js";

const root = mkdtempSync(join(tmpdir(), "risksvm-install-"));
const clone = join(root, "clone");
const data = inProject("data/wdbc.csv");
// The settings of the npm that runs these tests name this project as the place to install.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cache)$)/.test(name)),
);
const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, env, encoding: "utf8", stdio: "pipe" });

function install(name, ...args) {
  const folder = join(root, name);
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), '{"type":"module"}');
  run(folder, "npm", "install", "--no-audit", "--no-fund", "--prefer-offline", ...args);
  return folder;
}

function expectWorkingCommand(folder, command) {
  expect(JSON.parse(run(folder, command, "train", data, "--json")).status).toBe("optimal");
  expect(JSON.parse(run(folder, command, "evaluate", "model.json", data, "--json")).auc).toBeGreaterThan(0.99);
  expect(run(folder, command, "predict", "model.json", data).trim().split("\n")).toHaveLength(570);
}

let started;
beforeAll(() => {
  run(root, "git", "clone", "--quiet", inProject(""), clone);
  started = run(clone, "npm", "start");
});
afterAll(() => rmSync(root, { recursive: true, force: true }));

test("npm start sets a fresh clone up, credits the data, tunes, evaluates, scores, reports and monitors", () => {
  expect(started).toMatch(/CC BY 4\.0.*optimal.*AUC.*Curves.*prediction,score.*drift in "bill".*report\.html/s);
  expect(run(clone, "git", "status", "--porcelain")).toBe("");
});

test("the packed tarball installs, with its entries and types, and names an engine's missing package", () => {
  const tarball = run(clone, "npm", "pack", "--silent").trim().split("\n").at(-1);
  const folder = install("packed", join(clone, tarball));
  const command = join(folder, "node_modules/.bin/risksvm");
  expectWorkingCommand(folder, command);
  expect(() => run(folder, command, "train", data, "--engine", "duckdb")).toThrow("npm install @duckdb/node-api");
  const program = `
    import { fit } from "risksvm";
    import { loadModel } from "risksvm/predict";
    import { readTable } from "risksvm/node";
    const table = await readTable(${JSON.stringify(data)});
    // @ts-expect-error: there is no such preset.
    await fit(table, { preset: "svm" }).catch(() => {});
    console.log(loadModel(JSON.stringify(await fit(table, { preset: "c-svm" }))).score(table).length);`;
  writeFileSync(join(folder, "use.ts"), program);
  const tsc = (...flags) =>
    run(folder, join(clone, "node_modules/.bin/tsc"), "use.ts", "--strict", "--target", "es2023", ...flags);
  tsc("--module", "esnext", "--moduleResolution", "bundler", "--noEmit");
  tsc("--module", "nodenext");
  expect(run(folder, process.execPath, "use.js")).toBe("569\n");
});

test("a git URL installs in a project", () => {
  const folder = install("from-git", `git+${pathToFileURL(clone)}`);
  expectWorkingCommand(folder, join(folder, "node_modules/.bin/risksvm"));
});

test("a git URL installs globally by way of its tarball, and the direct way says so", () => {
  const [url, prefix] = [`git+${pathToFileURL(clone)}`, join(root, "prefix")];
  expect(() => install("direct", "--global", "--prefix", prefix, url)).toThrow("npm pack git+URL");
  const tarball = run(root, "npm", "pack", "--prefer-offline", url).trim().split("\n").at(-1);
  const folder = install("global", "--global", "--prefix", prefix, join(root, tarball));
  expectWorkingCommand(folder, join(prefix, "bin/risksvm"));
});
