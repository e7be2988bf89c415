import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { ball, cvar, hinge, l1, l2, logistic, squared } from "../../dist/index.js";
import { outcome, shape, times } from "../lib/markdown.mjs";

const SCRIPT = fileURLToPath(new URL("../lib/peak-memory.mjs", import.meta.url));
const ridge = (risk, rows) => ({ risk, regularizer: [squared(l2(), 1 / rows)] });
const FITS = [
  ["hinge", "correlated", 200_000, 50, (rows) => ridge(hinge(), rows)],
  ["cvar in an l1 ball", "correlated", 50_000, 50, () => ({ risk: cvar(0.5), regularizer: [ball(l1())] })],
  ["logistic", "correlated", 50_000, 50, (rows) => ridge(logistic(), rows)],
  ["hinge on text", "text", 10_000, 1_000_000, (rows) => ridge(hinge(), rows)],
];

const megabytes = (bytes) => `${Math.round(bytes / 1e6)} MB`;

export default {
  name: "memory",
  about:
    "What a fit adds to a fresh process's peak memory: at most one copy of the data, and some vectors of m + n " +
    "numbers. Ten times the rows may take twelve times the CPU time and the memory.",
  *run(bench) {
    for (const [name, generator, fewest, cols, specOf] of FITS.filter(([name]) => bench.wants(name))) {
      let smaller;
      for (const rows of [fewest, 10 * fewest]) {
        const job = JSON.stringify({ generator, rows, cols, spec: specOf(rows) });
        const run = JSON.parse(execFileSync(process.execPath, ["--expose-gc", SCRIPT, job]));
        const growth = smaller && [run.seconds / smaller.seconds, run.bytes / smaller.bytes];
        yield {
          Fit: name,
          Size: shape({ rows, cols }),
          Time: outcome(run),
          Data: megabytes(run.dataBytes),
          Added: megabytes(run.bytes),
          "Vectors beside one copy": Math.max(0, Math.round((run.bytes - run.dataBytes) / (8 * (rows + cols)))),
          "Growth of time, memory":
            growth && `${growth.map(times).join(", ")} ${Math.max(...growth) <= 12 ? "met" : "**missed**"}`,
        };
        smaller = run;
      }
    }
  },
};
