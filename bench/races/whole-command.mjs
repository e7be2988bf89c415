import { existsSync, statSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { RISKSVM, scratch, timeCommand } from "../lib/commands.mjs";
import { correlated, heavyTailed, unscaled } from "../lib/generated.mjs";
import { duration, outcome, shape, verdict } from "../lib/markdown.mjs";

const PEER = fileURLToPath(new URL("../peers/whole_command.py", import.meta.url));
const GRADES = ["very low", "low", "below average", '"average, or so"', "above average", "high", "very high"];

/** Every third column is a category, and the numbers have gaps. */
function mixedCell(value, i, j) {
  if (j % 3 === 2) return GRADES[Math.max(0, Math.min(6, Math.round(3 + 1.5 * value)))];
  return (i + 7 * j) % 97 === 0 ? "" : (1000 * value).toFixed(2 * (j % 3));
}

const FILES = [
  ["six decimals", correlated, 262_000, 40, (value) => value.toFixed(6)],
  ["full precision", unscaled, 266_000, 20, String],
  ["mixed", heavyTailed, 690_000, 18, mixedCell],
];

function csvFile([name, generator, rows, cols, cell]) {
  const path = scratch(`${name.replace(" ", "-")}-${rows}.csv`);
  if (existsSync(path)) return path;
  const { x, y } = generator(rows, cols).load();
  const line = (cellOf, label) => `${Array.from({ length: cols }, (_, j) => cellOf(j))},${label}\n`;
  const lines = Array.from(y, (label, i) =>
    line((j) => cell(x.values[i * cols + j], i, j), label > 0 ? "bad" : "good"),
  );
  writeFileSync(path, line((j) => `x${j}`, "outcome") + lines.join(""));
  return path;
}

export default {
  name: "whole-command",
  about:
    "`risksvm train` on a CSV file of about 100 MB, from start to exit, against pandas and scikit-learn's LinearSVC " +
    "at its default tolerance. Both read, prepare, fit the squared hinge with C = 1 and save.",
  cores: 2,
  *run(bench) {
    for (const file of FILES.filter(([name]) => bench.wants(name))) {
      const [name, , rows, cols] = file;
      const path = csvFile(file);
      const ours = timeCommand(bench, [...RISKSVM, "train", path, "--json", "--out", scratch("model.json")], 3);
      const peer =
        !bench.ours &&
        timeCommand(bench, [bench.peers.python, PEER, path, scratch("model.pickle")], 3, bench.peers.env);
      yield {
        File: `${name}, ${Math.round(statSync(path).size / 1e6)} MB`,
        Size: shape({ rows, cols }),
        Ours: outcome({ seconds: ours.seconds, result: JSON.parse(ours.output) }),
        ...(peer && { Peer: duration(peer.seconds), ...verdict(peer.seconds / ours.seconds, 2) }),
      };
    }
  },
};
