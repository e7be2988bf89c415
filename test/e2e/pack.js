import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inProject } from "../tables/support.js";

/** Packs a copy without the scripts, since `prepare` would rebuild dist/ under the other tests. */
export function pack(folder) {
  const { scripts, ...manifest } = JSON.parse(readFileSync(inProject("package.json"), "utf8"));
  for (const part of manifest.files) cpSync(inProject(part), join(folder, part), { recursive: true });
  writeFileSync(join(folder, "package.json"), JSON.stringify(manifest));
  return join(folder, execFileSync("npm", ["pack", "--silent"], { cwd: folder, encoding: "utf8" }).trim());
}
