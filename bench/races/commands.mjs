import { RISKSVM, scratch, timeCommand } from "../lib/commands.mjs";
import { csvFile, mixedCell } from "../lib/csv-files.mjs";
import { heavyTailed } from "../lib/generated.mjs";
import { duration, shape, times } from "../lib/markdown.mjs";

const [ROWS, COLS] = [5000, 12];
const SIZES = [
  { rows: ROWS, cols: COLS },
  { rows: 10 * ROWS, cols: COLS },
  { rows: ROWS, cols: 10 * COLS },
];

const jobs = (data, model) => ({
  train: ["train", data, "--out", scratch("trained.json")],
  tune: ["tune", data, "--out", model],
  validate: ["validate", data],
  path: ["path", data],
  predict: ["predict", model, data, "--out", scratch("scored.csv")],
  evaluate: ["evaluate", model, data],
  explain: ["explain", model, data],
  report: ["report", model, data, "--out", scratch("report.html")],
  export: ["export", model, "--format", "sql", "--out", scratch("score.sql")],
});

/** A quick command is run again, since chance then has a large part in its time. */
function secondsOf(bench, args) {
  const { seconds } = timeCommand(bench, [...RISKSVM, ...args], 1);
  return seconds > 1 ? seconds : Math.min(seconds, timeCommand(bench, [...RISKSVM, ...args], 2).seconds);
}

function rowOf(name, seconds) {
  const cell = (k) => duration(seconds[k]) + (k > 0 ? `, ${times(seconds[k] / seconds[0])}` : "");
  return { Job: name, ...Object.fromEntries(SIZES.map((size, k) => [shape(size), cell(k)])) };
}

export default {
  name: "commands",
  about:
    "Each command with its defaults, from start to exit, on a table of numbers and categories: at a usual size, " +
    "and at ten times the rows or the columns. Loading and saving a model are timed in a running process.",
  cores: 2,
  async *run(bench) {
    const { readModel, writeModel } = await import("../../dist/node.js");
    const models = SIZES.map((_, k) => scratch(`tuned-${k}.json`));
    const all = SIZES.map((size, k) => jobs(csvFile("mixed", heavyTailed, size, mixedCell), models[k]));
    for (const name of Object.keys(all[0])) {
      const seconds = all.map((commands) => secondsOf(bench, commands[name]));
      yield rowOf(name, seconds);
    }
    const [loads, saves] = [[], []];
    for (const path of models) {
      const { seconds, result } = await bench.time(() => readModel(path), 0.2);
      loads.push(seconds);
      saves.push((await bench.time(() => writeModel(scratch("saved.json"), result), 0.2)).seconds);
    }
    yield* [rowOf("load", loads), rowOf("save", saves)];
  },
};
