// Runs each page's examples in order, in a folder of its own: every js block, and every `risksvm` line of a sh block.
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { CLI, inProject, scratchFolder } from "./tables/support.js";

const inDocs = readdirSync(inProject("docs"), { recursive: true }).map((name) => `docs/${name}`);
const pages = ["README.md", "CONTRIBUTING.md", "CHANGELOG.md", "bench/README.md", ...inDocs].filter((page) =>
  page.endsWith(".md"),
);

function examplesIn(text) {
  return [...text.matchAll(/^```(\w*)\n(.*?)^```$/gms)].flatMap(([, language, code]) => {
    if (language === "js") return [{ language, code }];
    const lines = language === "sh" ? code.replaceAll("\\\n", " ").split("\n") : [];
    return lines.filter((line) => line.startsWith("risksvm ")).map((line) => ({ language, code: line }));
  });
}

function run({ language, code }, cwd) {
  const options = { cwd, encoding: "utf8", timeout: 60_000, maxBuffer: 2 ** 28 };
  if (language === "sh") {
    const script = `risksvm() { "$NODE" "$CLI" "$@"; }\n${code}`;
    const env = { ...process.env, NODE: process.execPath, CLI };
    return spawnSync("bash", ["-o", "pipefail", "-c", script], { ...options, env });
  }
  writeFileSync(join(cwd, "example.mjs"), code);
  return spawnSync(process.execPath, ["example.mjs"], options);
}

describe.each(pages)("%s", (page) => {
  const text = readFileSync(inProject(page), "utf8");
  const examples = examplesIn(text);

  if (examples.length > 0)
    test("its examples run", () => {
      const folder = scratchFolder();
      cpSync(inProject("data"), join(folder, "data"), { recursive: true });
      mkdirSync(join(folder, "node_modules"));
      symlinkSync(inProject(""), join(folder, "node_modules/risksvm"), "junction");
      for (const example of examples) {
        const { status, stderr } = run(example, folder);
        expect(status, `${example.code}\n${stderr}`).toBe(0);
      }
    });

  test("its links lead to files", () => {
    const prose = text.replace(/^```.*?^```$/gms, "").replace(/`[^`\n]*`/g, "");
    const targets = [...prose.matchAll(/\]\((?!\w+:)([^)#\s]+)[^)]*\)/g)].map(([, target]) => target);
    expect(targets.filter((target) => !existsSync(join(dirname(inProject(page)), target)))).toEqual([]);
  });
});
