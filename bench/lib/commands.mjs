// Times whole processes, from start to exit.
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { fileURLToPath } from "node:url";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

export const RISKSVM = [process.execPath, here("../../bin/risksvm.cjs")];

/** A path in a folder that is kept between runs. */
export function scratch(name) {
  mkdirSync(here("../../.cache/bench"), { recursive: true });
  return here(`../../.cache/bench/${name}`);
}

function runOnce(bench, [program, ...args], env) {
  const options = { env, encoding: "utf8", maxBuffer: Infinity, stdio: ["ignore", "pipe", "pipe"] };
  if (!bench.cpu) {
    const start = performance.now();
    const output = execFileSync(program, args, options);
    return { seconds: (performance.now() - start) / 1e3, output };
  }
  // The shell's `times` ends with the user and system time of its children.
  const lines = execFileSync("bash", ["-c", '"$@" && times', "bash", program, ...args], options)
    .trim()
    .split("\n");
  const times = [...lines.at(-1).matchAll(/(\d+)m([\d.]+)s/g)].map(([, minutes, rest]) => 60 * minutes + Number(rest));
  return { seconds: times[0] + times[1], output: lines.slice(0, -2).join("\n") };
}

/** The quickest of several runs. */
export const timeCommand = (bench, command, runs, env) =>
  Array.from({ length: runs }, () => runOnce(bench, command, env)).reduce((a, b) => (b.seconds < a.seconds ? b : a));
