// Builds dist/: the embedded WebAssembly, the bundles and the type declarations.
import { execSync } from "node:child_process";
import { rmSync } from "node:fs";
import { build } from "esbuild";
import { buildWasm } from "./build-wasm.mjs";

await buildWasm();
rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: {
    index: "src/index.ts",
    predict: "src/predict.ts",
    node: "src/node.ts",
    cli: "src/cli/main.ts",
    threads: "src/learn/pool/threads.ts",
    "no-threads": "src/learn/pool/no-threads.ts",
    worker: "src/learn/pool/worker.ts",
  },
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "neutral",
  packages: "external",
  external: ["node:*", "#threads"],
  target: "es2023",
});
execSync("npx tsc --emitDeclarationOnly --noCheck", { stdio: "inherit" });
