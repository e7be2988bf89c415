// Runs each page's examples in order, in a folder of its own: every js block, and every `risksvm` line of a sh block.
// What an example prints is checked against the comments after its console.log calls, or the `output` block below it.
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { withReference } from "../scripts/reference.mjs";
import { CLI, inProject, scratchFolder } from "./tables/support.js";

const inDocs = readdirSync(inProject("docs")).map((name) => `docs/${name}`);
const pages = ["README.md", "CONTRIBUTING.md", "CHANGELOG.md", "bench/README.md", ...inDocs].filter((page) =>
  page.endsWith(".md"),
);

const BLOCK = /^```(\w*)\n(.*?)^```$(?:\n\n```output\n(.*?)\n```$)?/gms;

function examplesIn(text) {
  return [...text.matchAll(BLOCK)].flatMap(([, language, code, output]) => {
    if (language === "js") return [{ language, code, printed: code.match(/(?<=console\.log\(.*; \/\/ ).*/g) ?? [] }];
    const commands = language === "sh" && code.replaceAll("\\\n", " ").match(/^risksvm .*/gm);
    return commands ? [{ language, code: commands.join("\n"), printed: output?.split("\n") ?? [] }] : [];
  });
}

function run({ language, code }, cwd) {
  const options = { cwd, encoding: "utf8", timeout: 100_000, maxBuffer: 2 ** 28 };
  if (language === "sh") {
    const script = `risksvm() { "$NODE" "$CLI" "$@"; }\n${code}`;
    const env = { ...process.env, NODE: process.execPath, CLI };
    return spawnSync("bash", ["-e", "-o", "pipefail", "-c", script], { ...options, env });
  }
  writeFileSync(join(cwd, "example.mjs"), code);
  return spawnSync(process.execPath, ["example.mjs"], options);
}

/** Matches the lines in order, with others between them. "…" stands for any text, and a space for any spaces. */
function patternOf(lines) {
  const literal = (line) => line.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(
    lines.map((line) => `^${literal(line).replace(/ +/g, " +").replaceAll("…", ".*")}$`).join("[^]*?"),
    "m",
  );
}

const proseOf = (path) => readFileSync(path, "utf8").replace(/^```.*?^```$/gms, "");

const anchorsOf = (path) =>
  proseOf(path)
    .match(/(?<=^#+ ).*/gm)
    .map((heading) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );

describe.each(pages)("%s", (page) => {
  const path = inProject(page);
  const text = readFileSync(path, "utf8");
  const examples = examplesIn(text);

  if (examples.length > 0)
    test("its examples run, and print what it shows", () => {
      const folder = scratchFolder();
      cpSync(inProject("data"), join(folder, "data"), { recursive: true });
      mkdirSync(join(folder, "node_modules"));
      symlinkSync(inProject(""), join(folder, "node_modules/risksvm"), "junction");
      for (const example of examples) {
        expect(example.printed, `${example.code}\nshows nothing that it prints`).not.toEqual([]);
        const { status, stdout, stderr } = run(example, folder);
        expect(status, `${example.code}\n${stderr}`).toBe(0);
        expect(stdout, example.code).toMatch(patternOf(example.printed));
      }
    });

  if (text.includes("<!-- generated"))
    test("its generated lists are what `npm run reference` writes", () => expect(text).toBe(withReference(text)));

  test("its links lead to files and headings", () => {
    const links = proseOf(path)
      .replace(/`[^`\n]*`/g, "")
      .matchAll(/\]\((?!\w+:)([^)#\s]*)(?:#([^)]*))?\)/g);
    const broken = [...links].filter(([, file, anchor]) => {
      const target = file ? join(dirname(path), file) : path;
      return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
    });
    expect(broken.map(([link]) => link)).toEqual([]);
  });
});

test.each(["index", "node", "predict"])("the manual names all that the entry %s exports", async (entry) => {
  const manual = pages
    .filter((page) => page.startsWith("docs/"))
    .map((page) => proseOf(inProject(page)))
    .join("");
  const names = Object.keys(await import(`../dist/${entry}.js`));
  expect(names.filter((name) => !new RegExp(`\`${name}[(\`]`).test(manual))).toEqual([]);
});
