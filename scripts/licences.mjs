// The licences of the packages that bundles took in.
import { readdirSync, readFileSync } from "node:fs";

function licenceOf(root) {
  const { name, license, author } = JSON.parse(readFileSync(`${root}/package.json`, "utf8"));
  const file = readdirSync(root).find((entry) => /^licen[cs]e/i.test(entry));
  const text = file ? readFileSync(`${root}/${file}`, "utf8") : `${license}, by ${author?.name ?? author}`;
  return { name, text: text.trim() };
}

/** From esbuild's results. Packages with the same text share one copy of it. */
export function licences(...builds) {
  const inputs = builds.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  const roots = new Set(inputs.flatMap((file) => file.match(/^[^:]*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
  const names = new Map();
  for (const { name, text } of [...roots].sort().map(licenceOf)) names.set(text, [...(names.get(text) ?? []), name]);
  return [...names].map(([text, users]) => `${users.join(", ")}\n\n${text}\n`).join("\n\n");
}
