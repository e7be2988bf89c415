import { run, type Subcommands } from "./run.js";

const SUBCOMMANDS: Subcommands = {
  train: ["fit one model and save it", () => import("./commands/train.js")],
  tune: ["search for the best model, calibrate it and save it", () => import("./commands/tune.js")],
  predict: ["score rows with a saved model", () => import("./commands/predict.js")],
  evaluate: ["measure a saved model on labelled rows", () => import("./commands/evaluate.js")],
  explain: ["show a model's coefficients, or the reasons for each row", () => import("./commands/explain.js")],
  monitor: ["compare new rows with a model's training rows", () => import("./commands/monitor.js")],
  validate: ["cross-validate one model", () => import("./commands/validate.js")],
  path: ["follow a model along one parameter", () => import("./commands/path.js")],
  export: [
    "write a model as SQL, JavaScript, ONNX, LIBLINEAR, LIBSVM or a scorecard",
    () => import("./commands/export.js"),
  ],
  report: ["draw a saved model's results as an HTML page", () => import("./commands/report.js")],
  solve: [
    "solve a spec on a table of numbers, and print the result with its dual",
    () => import("./commands/solve.js"),
  ],
  playground: ["explore and train in the browser", () => import("./commands/playground.js")],
  reproduce: ["compute the paper's tables", () => import("./commands/reproduce.js")],
};

await run(SUBCOMMANDS);
