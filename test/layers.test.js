// Keeps imports pointing one way, so that each layer can be read without those above it.
import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { expect, test } from "vitest";
import { inProject } from "./tables/support.js";

/** From the bottom up. A layer imports from itself and from those before it. */
const LAYERS = [
  ["errors", "wording"],
  ["linalg"],
  ["catalogue"],
  ["conic"],
  ["problem"],
  ["certificate"],
  ["solver"],
  ["theory"],
  ["pool"],
  ["table"],
  ["encoders"],
  ["tasks"],
  ["model"],
  ["selection"],
  ["formats"],
  ["engines"],
  ["report"],
  ["typed"],
  ["index", "node", "predict", "worker"],
  ["playground"],
  ["cli"],
];

const heightOf = (file) => LAYERS.findIndex((names) => names.includes(file.split(/[/.]/)[0]));

const files = readdirSync(inProject("src"), { recursive: true })
  .map((file) => file.replaceAll("\\", "/"))
  .filter((file) => file.endsWith(".ts") && !file.endsWith(".generated.ts"));

const imports = files.flatMap((file) =>
  Array.from(
    readFileSync(inProject(`src/${file}`), "utf8").matchAll(/\b(?:from |import ?\(?)"(\.[^"]+)"/g),
    ([, path]) => ({ file, target: posix.join(posix.dirname(file), path) }),
  ),
);

test("every source file belongs to a layer", () => {
  expect(files.filter((file) => heightOf(file) < 0)).toEqual([]);
});

test("no file imports from a layer above its own", () => {
  expect(imports.length).toBeGreaterThan(files.length);
  expect(imports.filter(({ file, target }) => heightOf(target) > heightOf(file))).toEqual([]);
});
