import { existsSync, fstatSync, type Stats, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Command } from "commander";
import { InputError } from "../errors.js";

const STDIN = 0;

function statsOf(path: string): Stats | undefined {
  try {
    return path === "-" ? fstatSync(STDIN) : statSync(path);
  } catch {
    // Most words of a command are no paths.
    return undefined;
  }
}

const WILDCARDS: Record<string, string> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };
const fullPath = (path: string) => resolve(path).replaceAll("\\", "/");

/** Whether a pattern such as a*.csv may take in a path. A set such as [a-c] is taken as any one character. */
function matches(pattern: string, path: string): boolean {
  const source = fullPath(pattern).replace(/\*\*\/?|\[[^\]/]+\]|[^\w/]/g, (token) =>
    token.length > 2 && token[0] === "[" ? "[^/]" : (WILDCARDS[token] ?? `\\${token}`),
  );
  return new RegExp(`^${source}$`).test(fullPath(path));
}

/** Refuses, before any long work, an `--out` that cannot be written or that is one of the inputs. */
export function checkOutput(command: Command): void {
  const { out } = command.opts();
  if (typeof out !== "string" || out === "-" || out.includes("://")) return;
  const refusal = (message: string) => new InputError(message, { code: "file", field: "out" });
  if (!existsSync(dirname(out))) throw refusal(`cannot write ${out}: its folder does not exist; make it first`);
  const existing = statsOf(out);
  if (existing?.isDirectory() && command.name() !== "playground")
    throw refusal(`cannot write ${out}: it is a folder; name a file in it`);
  if (!existing?.isFile()) return;
  const isOut = (word: string) => {
    const stats = statsOf(word);
    return stats ? stats.ino === existing.ino && stats.dev === existing.dev : matches(word, out);
  };
  // A flag's parser may have replaced a file's name with its contents, so the words are taken as they were typed.
  const typed = process.argv.slice(3).map((word) => word.replace(/^--[\w-]+=|^-o(?=.)/, ""));
  const inputs = typed.filter(isOut);
  if (inputs.length > +(command.getOptionValueSource("out") === "cli")) {
    const input = inputs.find((word) => word !== out) ?? out;
    throw refusal(`--out would overwrite the input ${input === "-" ? "that is piped in" : input}; choose another name`);
  }
}
