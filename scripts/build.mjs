// Builds dist/: the embedded WebAssembly, the bundles and the type declarations.
import { execSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { build, transform } from "esbuild";
import { buildPlayground } from "./build-playground.mjs";
import { buildSchema } from "./build-schema.mjs";
import { buildStandalone } from "./build-standalone.mjs";
import { buildWasm } from "./build-wasm.mjs";
import { licences } from "./licences.mjs";
import { keepBytecode, quickOptions } from "./quick-bundle.mjs";

const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const common = {
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  target: "es2023",
  metafile: true,
  define: { RISKSVM_VERSION: JSON.stringify(manifest.version) },
};

/** What users install stays outside a bundle, unless it is named here. Vega is no such package, so it is taken in. */
const externalBut = (...takenIn) =>
  ["node:*", "#threads", ...Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies })].filter(
    (name) => !takenIn.includes(name),
  );

const extensionFor = (format) => ({ ".js": format === "cjs" ? ".cjs" : ".js" });

/** Chunks that are loaded on first use, in `outdir`. `conversion` is applied to each, since only ES modules are split. */
async function buildLibrary(entryPoints, outdir, external, define, conversion) {
  const result = await build({
    ...common,
    entryPoints,
    outdir,
    external,
    platform: "neutral",
    mainFields: ["module", "main"],
    // What is taken in must run everywhere.
    conditions: ["browser"],
    define: { ...common.define, ...define },
    outExtension: extensionFor(conversion?.format),
    write: false,
  });
  const writeChunk = async ({ path, text }) => {
    const minify = /^\/\/ .*node_modules\//m.test(text);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, minify || conversion ? (await transform(text, { minify, ...conversion })).code : text);
  };
  await Promise.all(result.outputFiles.map(writeChunk));
  return result;
}

await buildWasm();
await buildStandalone();
rmSync("dist", { recursive: true, force: true });

// A worker's code travels as text, since a user's bundler would leave a file of its own behind.
const worker = await build({
  ...common,
  entryPoints: ["src/worker.ts"],
  platform: "node",
  format: "cjs",
  splitting: false,
  minify: true,
  alias: { "#threads": "./src/pool/no-threads.ts" },
  write: false,
});
const withWorker = { RISKSVM_WORKER: JSON.stringify(worker.outputFiles[0].text) };
const entries = {
  index: "src/index.ts",
  node: "src/node.ts",
  threads: "src/pool/threads.ts",
  "no-threads": "src/pool/no-threads.ts",
};
// Jest loads no ES module, not even by import(), so the CommonJS copy takes in the packages that have no other form.
const asCommonJs = { format: "cjs", supported: { "dynamic-import": false } };
const ES_ONLY = ["hyparquet", "hyparquet-compressors", "pbf", "saxen"];

const bundles = await Promise.all([
  buildLibrary({ ...entries, main: "src/cli/main.ts" }, "dist", externalBut(), withWorker),
  buildLibrary(entries, "dist/cjs", externalBut(...ES_ONLY), withWorker, asCommonJs),
  // One small file with no imports, which a page can load as it is.
  ...Object.entries({ esm: "dist", cjs: "dist/cjs" }).map(([format, outdir]) =>
    build({
      ...common,
      entryPoints: ["src/predict.ts"],
      outdir,
      format,
      outExtension: extensionFor(format),
      splitting: false,
      minify: true,
    }),
  ),
  // Finding and loading modules is most of a short run, so this bundle takes in the packages that it always needs.
  build({
    ...common,
    outdir: "dist/quick",
    platform: "node",
    external: externalBut("commander", "papaparse", "pure-rand", "valibot", ...ES_ONLY),
    ...quickOptions,
  }),
]);
writeFileSync("dist/LICENSES", licences(worker, ...bundles));

keepBytecode();
await buildPlayground(common);
await buildSchema();
execSync("node node_modules/typescript/bin/tsc --emitDeclarationOnly --noCheck", { stdio: "inherit" });
for (const folder of ["cli", "playground"]) rmSync(`dist/types/${folder}`, { recursive: true });
cpSync("dist/types", "dist/cjs/types", { recursive: true });
writeFileSync("dist/cjs/types/package.json", '{ "type": "commonjs" }\n');
