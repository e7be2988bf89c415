// Builds dist/: the embedded WebAssembly, the bundles and the type declarations.
import { execSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { buildPlayground } from "./build-playground.mjs";
import { buildSchema } from "./build-schema.mjs";
import { buildStandalone } from "./build-standalone.mjs";
import { buildWasm } from "./build-wasm.mjs";
import { quickOptions } from "./quick-bundle.mjs";

const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const common = {
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  target: "es2023",
  define: { RISKSVM_VERSION: JSON.stringify(manifest.version) },
};

await buildWasm();
await buildStandalone();
rmSync("dist", { recursive: true, force: true });
await build({
  ...common,
  entryPoints: {
    index: "src/index.ts",
    node: "src/node.ts",
    main: "src/cli/main.ts",
    threads: "src/pool/threads.ts",
    "no-threads": "src/pool/no-threads.ts",
    worker: "src/worker.ts",
  },
  outdir: "dist",
  platform: "neutral",
  packages: "external",
  external: ["node:*", "#threads"],
});

// One small file with no imports, which a page can load as it is.
await build({ ...common, entryPoints: ["src/predict.ts"], outdir: "dist", splitting: false, minify: true });

// Finding and loading modules is most of a short run, so this bundle takes in the packages that it always needs.
const TAKEN_IN = ["commander", "papaparse", "valibot"];
await build({
  ...common,
  entryPoints: ["src/cli/main-predict.ts"],
  outdir: "dist/quick",
  platform: "node",
  external: ["#threads", ...Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies })].filter(
    (name) => !TAKEN_IN.includes(name),
  ),
  ...quickOptions,
});
const licences = ["commander/LICENSE", "papaparse/LICENSE", "valibot/LICENSE.md"].map((file) =>
  readFileSync(`node_modules/${file}`, "utf8"),
);
writeFileSync("dist/LICENSES", TAKEN_IN.map((name, k) => `${name}\n\n${licences[k]}`).join("\n"));

await buildPlayground(common);
await buildSchema();
execSync("node node_modules/typescript/bin/tsc --emitDeclarationOnly --noCheck", { stdio: "inherit" });
