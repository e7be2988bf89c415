// Builds dist/playground/: one flat folder that any static host can serve.
import { copyFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { licences } from "./licences.mjs";

const FOLDER = "dist/playground";

export async function buildPlayground(common) {
  // The page and its worker are built together, so that they share one copy of the chart library.
  const bundle = await build({
    ...common,
    entryPoints: ["main.ts", "worker.ts", "playground.css"].map((file) => `src/playground/${file}`),
    outdir: FOLDER,
    chunkNames: "[name]-[hash]",
    platform: "browser",
    alias: { "#threads": "./src/pool/no-threads.ts" },
    minify: true,
    charset: "utf8",
    legalComments: "none",
  });
  copyFileSync("src/playground/index.html", `${FOLDER}/index.html`);
  copyFileSync("data/loans.csv", `${FOLDER}/loans.csv`);
  writeFileSync(`${FOLDER}/licences.txt`, licences(bundle));
}
