// The packed library under other module systems, bundlers and runtimes. It needs the npm registry.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { afterAll, beforeAll, expect, test } from "vitest";
import { inProject } from "../tables/support.js";
import { pack } from "./pack.js";

const TOOLS = ["bun@1.5", "deno@2.9", "jest@30", "workerd@1.20261229"];
const root = mkdtempSync(join(tmpdir(), "risksvm-runtimes-"));
const tool = (name) => join(root, "node_modules/.bin", name);

/** Reaches each part that is loaded on first use: readers, workers, charts, exports and an absent engine. */
const USE = `
async function use() {
  let workers = 0;
  process.on("worker", () => workers++);
  const table = await node.readTable("loans.csv");
  const onStep = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
  const model = await main.tune(table, { grid: { c: [0.1, 1] }, threads: 2, onStep });
  await main.validate(table, { onStep });
  const small = predict.loadModel(JSON.stringify(model));
  const error = await (async () => small.predictOne({ income: "much" }))().catch((error) => error);
  return {
    status: model.status,
    agrees: String(small.score(table)) === String(model.score(table)),
    rows: [(await node.readTable("loans.parquet")).rowCount, (await node.readTable("loans.xlsx")).rowCount],
    chart: (await main.report(model, table)).includes("<svg"),
    onnx: (await main.exportModel(await main.fit({ x: [1, 2, 3], y: [0, 0, 1] }), "onnx")).length > 0,
    errors: [main, node, predict].map(({ InputError }) => error instanceof InputError),
    engine: await node.fitInEngine({ table: "loans.csv" }).catch((error) => error.code),
    workers,
  };
}`;
const EXPECTED = {
  status: "optimal",
  agrees: true,
  rows: [12, 12],
  chart: true,
  onnx: true,
  errors: [true, true, true],
};
const ENTRIES = Object.entries({ main: "risksvm", node: "risksvm/node", predict: "risksvm/predict" });
const IMPORTS = ENTRIES.map(([name, entry]) => `import * as ${name} from "${entry}";`).join("\n");
const REQUIRES = ENTRIES.map(([name, entry]) => `const ${name} = require("${entry}");`).join("\n");
const PRINT = "use().then((result) => console.log(JSON.stringify(result)));";

const FILES = {
  "package.json": "{}",
  "app.mjs": `${IMPORTS}${USE}${PRINT}`,
  "app.cjs": `${REQUIRES}${USE}${PRINT}`,
  "app.test.js": `${REQUIRES}${USE}
    test("it works", async () => expect(await use()).toMatchObject(${JSON.stringify(EXPECTED)}), 60_000);`,
  "typed.cts": `import { fit } from "risksvm";
    import { loadModel } from "risksvm/predict";
    fit([{ x: 1, y: "a" }], { label: "y" }).then((model) => loadModel(model.toJSON()).predictOne({ x: 2 }).label);`,
  "edge.mjs": `import { fit, InputError } from "risksvm";
    import { loadModel } from "risksvm/predict";
    import saved from "./model.json";
    export default { async test() {
      const error = await fit({ x: [1, 2, 3], y: [0, 0, 1] }).catch((error) => error);
      console.log(error instanceof InputError, error.message, loadModel(saved).predictOne({ income: 9000 }).label);
    } };`,
  "edge.capnp": `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (services = [(name = "edge", worker = (
      modules = [(name = "edge", esModule = embed "edge.bundle.mjs")], compatibilityDate = "2025-01-01"))]);`,
};

function run(program, ...args) {
  const env = { ...process.env, DO_NOT_TRACK: "1", DENO_NO_UPDATE_CHECK: "1", NO_COLOR: "1" };
  const { status, stdout, stderr } = spawnSync(program, args, { cwd: root, env, encoding: "utf8" });
  expect(status, stdout + stderr).toBe(0);
  return { stdout, stderr };
}

/** A failed worker would leave a warning. */
function expectWorking(program, ...args) {
  const { stdout, stderr } = run(program, ...args);
  expect([JSON.parse(stdout), stderr]).toMatchObject([{ ...EXPECTED, engine: "engine" }, ""]);
  return JSON.parse(stdout);
}

beforeAll(() => {
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(root, name), text);
  cpSync(inProject("data/loans.csv"), join(root, "loans.csv"));
  for (const name of ["loans.parquet", "loans.xlsx"])
    cpSync(inProject(`test/fixtures/files/${name}`), join(root, name));
  const packages = [pack(join(root, ".packed")), ...TOOLS];
  execFileSync("npm", ["install", "--prefer-offline", "--no-audit", "--no-fund", ...packages], {
    cwd: root,
    stdio: "pipe",
  });
});
afterAll(() => rmSync(root, { recursive: true, force: true }));

test.each(["app.mjs", "app.cjs"])("Node runs %s, with workers", (file) =>
  expect(expectWorking(process.execPath, file).workers).toBeGreaterThan(0),
);

test.each(["cjs", "esm"])("esbuild bundles it for Node as %s, with workers", async (format) => {
  const outfile = join(root, `out/bundle.${format === "cjs" ? "cjs" : "mjs"}`);
  const options = { bundle: true, platform: "node", format, outfile, logLevel: "silent" };
  expect((await build({ ...options, entryPoints: [join(root, "app.mjs")] })).warnings).toEqual([]);
  expect(expectWorking(process.execPath, outfile).workers).toBeGreaterThan(0);
});

test("Jest needs no configuration", () => expect(run(tool("jest")).stderr).toContain("1 passed"));

test("Bun runs it", () => void expectWorking(tool("bun"), "--no-install", "app.mjs"));

test("Deno needs only --allow-read", () =>
  void expectWorking(tool("deno"), "run", "--allow-read", "--no-prompt", "app.mjs"));

test("CommonJS has types", () =>
  void run(
    inProject("node_modules/.bin/tsc"),
    "typed.cts",
    "--strict",
    "--module",
    "node16",
    "--target",
    "es2023",
    "--noEmit",
  ));

test("workerd scores a linear model, and is told why it cannot fit one", async () => {
  run(tool("risksvm"), "train", "loans.csv");
  const outfile = join(root, "edge.bundle.mjs");
  await build({ entryPoints: [join(root, "edge.mjs")], bundle: true, format: "esm", conditions: ["workerd"], outfile });
  const { stdout, stderr } = run(tool("workerd"), "test", "edge.capnp");
  expect(stdout + stderr).toMatch(/true .*cannot compile WebAssembly.*"js".* (default|repaid)/);
});

test("Vega comes inside the package, with its licence", () => {
  expect(existsSync(join(root, "node_modules/vega"))).toBe(false);
  expect(readFileSync(join(root, "node_modules/risksvm/dist/LICENSES"), "utf8")).toContain("vega-lite");
});
