// Builds dist/playground/: one flat folder that any static host can serve.
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const FOLDER = "dist/playground";

function licenceOf(root) {
  const { name, license, author } = JSON.parse(readFileSync(`${root}/package.json`, "utf8"));
  const file = readdirSync(root).find((entry) => /^licen[cs]e/i.test(entry));
  const text = file ? readFileSync(`${root}/${file}`, "utf8") : `${license}, by ${author?.name ?? author}`;
  return { name, text: text.trim() };
}

/** The licences of the packages that were taken in. Those with the same text share one copy of it. */
function licences({ inputs }) {
  const roots = new Set(
    Object.keys(inputs).flatMap((file) => file.match(/^[^:]*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []),
  );
  const names = new Map();
  for (const { name, text } of [...roots].sort().map(licenceOf)) names.set(text, [...(names.get(text) ?? []), name]);
  return [...names].map(([text, users]) => `${users.join(", ")}\n\n${text}\n`).join("\n\n");
}

export async function buildPlayground(common) {
  // The page and its worker are built together, so that they share one copy of the chart library.
  const { metafile } = await build({
    ...common,
    entryPoints: ["main.ts", "worker.ts", "playground.css"].map((file) => `src/playground/${file}`),
    outdir: FOLDER,
    chunkNames: "[name]-[hash]",
    platform: "browser",
    alias: { "#threads": "./src/pool/no-threads.ts" },
    minify: true,
    charset: "utf8",
    legalComments: "none",
    metafile: true,
  });
  copyFileSync("src/playground/index.html", `${FOLDER}/index.html`);
  copyFileSync("data/loans.csv", `${FOLDER}/loans.csv`);
  writeFileSync(`${FOLDER}/licences.txt`, licences(metafile));
}
