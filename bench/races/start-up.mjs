import { readFileSync, writeFileSync } from "node:fs";
import { RISKSVM, scratch, timeCommand } from "../lib/commands.mjs";
import { duration, times } from "../lib/markdown.mjs";

const RUNS = 30;

export default {
  name: "start-up",
  about:
    "`risksvm predict` on a small file, from start to exit, which should take under three times a bare `node -e 0`. " +
    "Both run without the caller's environment, since settings such as extra certificates slow Node's own start.",
  cores: 2,
  *run(bench) {
    const env = { PATH: process.env.PATH };
    const [data, model, small] = [bench.find("wdbc.csv"), scratch("wdbc.json"), scratch("small.csv")];
    timeCommand(bench, [...RISKSVM, "train", data, "--out", model], 1);
    const bare = timeCommand(bench, [process.execPath, "-e", "0"], RUNS, env).seconds;
    for (const rows of [50, 569]) {
      writeFileSync(
        small,
        readFileSync(data, "utf8")
          .split("\n", rows + 1)
          .join("\n"),
      );
      const { seconds } = timeCommand(bench, [...RISKSVM, "predict", model, small], RUNS, env);
      yield {
        File: `${rows} rows of wdbc`,
        Predict: duration(seconds),
        "node -e 0": duration(bare),
        Ratio: times(seconds / bare),
        Bar: `under 3× ${seconds < 3 * bare ? "met" : "**missed**"}`,
      };
    }
  },
};
