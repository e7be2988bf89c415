import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import Papa from "papaparse";
import { evaluate } from "../../dist/index.js";
import { readModel, readTable } from "../../dist/node.js";
import { RISKSVM, scratch, timeCommand } from "../lib/commands.mjs";
import { duration, shape } from "../lib/markdown.mjs";

const PEER = fileURLToPath(new URL("../peers/boosted_trees.py", import.meta.url));
const TRAINING_SHARE = 0.7;

const figure = (value) => Number(value.toPrecision(3)).toLocaleString("en");
const total = (values) => values.reduce((a, b) => a + b);
const geometricMean = (values) => Math.exp(total(values.map(Math.log)) / values.length);

/** Writes the first rows and the others to a file each. */
function splitTable(path) {
  const [header, ...rows] = Papa.parse(gunzipSync(readFileSync(path)).toString().trimEnd()).data;
  const cut = Math.floor(TRAINING_SHARE * rows.length);
  const files = [rows.slice(0, cut), rows.slice(cut)].map((part, k) => {
    writeFileSync(scratch(`part${k}.csv`), Papa.unparse([header, ...part]));
    return scratch(`part${k}.csv`);
  });
  const isAmount = rows.every((row) => Number.isFinite(Number(row[header.indexOf("label")])));
  return { files, isAmount, size: { rows: rows.length, cols: header.length - 1 } };
}

export default {
  name: "accuracy",
  about:
    "`risksvm tune` with its defaults, against LightGBM tuned by five folds and a tuned logistic or ridge regression. " +
    "Each trains on the first 70% of a table's rows, and the loss on the others is the log loss, or the root mean " +
    "square error of an amount. Times are CPU times on one thread: ours of the whole command, LightGBM's of its fits.",
  async *run(bench) {
    const folder = bench.find("tables");
    if (!folder) throw new Error("BENCH_DATA has no folder tables; bench/README.md lists what it holds");
    const results = [];
    for (const file of readdirSync(folder).filter((name) => name.endsWith(".csv.gz") && bench.wants(name))) {
      const { files, isAmount, size } = splitTable(join(folder, file));
      // A table of text alone is no match for trees.
      if (size.cols < 2) continue;
      const flags = ["--label", "label", "--threads", "1", ...(isAmount ? ["--task", "regression"] : [])];
      const command = [...RISKSVM, "tune", files[0], ...flags, "--out", scratch("model.json")];
      const { seconds } = timeCommand({ cpu: true }, command, 1);
      const model = await readModel(scratch("model.json"));
      const loss = evaluate(model, await readTable(files[1]))[isAmount ? "rmse" : "logLoss"];
      const { candidates, chosen } = model.data.tuning;
      const peer =
        !bench.ours && JSON.parse(execFileSync(bench.peers.python, [PEER, ...files], { env: bench.peers.env }));
      if (peer) results.push({ loss, ours: seconds, ...peer });
      yield {
        Table: file.split(".")[0],
        Size: shape(size),
        Winner: candidates[chosen].family,
        Ours: figure(loss),
        ...(peer && { LightGBM: figure(peer.trees), Line: figure(peer.line) }),
        "Our time": duration(seconds),
        ...(peer && { "LightGBM's": duration(peer.seconds) }),
      };
    }
    if (results.length === 0) return;
    const overTrees = (key) => geometricMean(results.map((result) => result[key] / result.trees)).toFixed(3);
    const summed = (key) => duration(total(results.map((result) => result[key])));
    yield {
      Table: "all",
      Size: "",
      Winner: "geometric mean over LightGBM's",
      Ours: overTrees("loss"),
      LightGBM: "1",
      Line: overTrees("line"),
      "Our time": summed("ours"),
      "LightGBM's": summed("seconds"),
    };
  },
};
