import { statSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { RISKSVM, scratch, timeCommand } from "../lib/commands.mjs";
import { csvFile, mixedCell } from "../lib/csv-files.mjs";
import { correlated, heavyTailed, unscaled } from "../lib/generated.mjs";
import { duration, outcome, shape, verdict } from "../lib/markdown.mjs";

const PEER = fileURLToPath(new URL("../peers/whole_command.py", import.meta.url));

const FILES = [
  ["six decimals", correlated, 262_000, 40, (value) => value.toFixed(6)],
  ["full precision", unscaled, 266_000, 20, String],
  ["mixed", heavyTailed, 690_000, 18, mixedCell],
];

export default {
  name: "whole-command",
  about:
    "`risksvm train` on a CSV file of about 100 MB, from start to exit, against pandas and scikit-learn's LinearSVC " +
    "at its default tolerance. Both read, prepare, fit the squared hinge with C = 1 and save.",
  cores: 2,
  *run(bench) {
    for (const [name, generator, rows, cols, cell] of FILES.filter(([name]) => bench.wants(name))) {
      const path = csvFile(name, generator, { rows, cols }, cell);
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
