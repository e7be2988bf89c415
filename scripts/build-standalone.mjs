// Bundles the code that a `js` export carries, and embeds it as text.
import { writeFileSync } from "node:fs";
import { build } from "esbuild";

/** An export needs no schema, so the library that builds them gives way to functions that do nothing. */
const withoutSchemas = {
  name: "without-schemas",
  setup(bundler) {
    bundler.onResolve({ filter: /^valibot$/ }, () => ({ path: "schemas", namespace: "none" }));
    bundler.onLoad({ filter: /./, namespace: "none" }, async () => ({
      contents: Object.keys(await import("valibot"))
        .map((name) => `function _${name}() { return {}; } export { _${name} as ${name} };`)
        .join("\n"),
    }));
  },
};

export async function buildStandalone() {
  const { outputFiles } = await build({
    entryPoints: ["src/formats/export/standalone.ts"],
    bundle: true,
    format: "iife",
    globalName: "runtime",
    target: "es2023",
    plugins: [withoutSchemas],
    write: false,
  });
  const text = JSON.stringify(outputFiles[0].text);
  writeFileSync("src/formats/export/standalone.generated.ts", `export const RUNTIME: string = ${text};\n`);
}
