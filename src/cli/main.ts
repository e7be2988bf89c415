#!/usr/bin/env node
import { Command } from "commander";
import { InputError } from "../errors.js";

/** Each subcommand's file is loaded only when it is called. Its `define` adds arguments, flags and the action. */
const SUBCOMMANDS: Record<string, [summary: string, load: () => Promise<{ define(command: Command): void }>]> = {
  train: ["fit one model and save it", () => import("./commands/train.js")],
  tune: ["search for the best model, calibrate it and save it", () => import("./commands/tune.js")],
  predict: ["score rows with a saved model", () => import("./commands/predict.js")],
  reproduce: ["compute the paper's tables", () => import("./commands/reproduce.js")],
  evaluate: ["measure a saved model on labelled rows", () => import("./commands/evaluate.js")],
  explain: ["show a model's coefficients, or the reasons for each row", () => import("./commands/explain.js")],
  validate: ["cross-validate one model", () => import("./commands/validate.js")],
  path: ["follow a model along one parameter", () => import("./commands/path.js")],
};

const program = new Command("risksvm")
  .description("Train classifiers from any convex risk and any norm, to a proven optimum.")
  .showHelpAfterError("Add --help to see the flags and examples.");

const called = process.argv[process.argv[2] === "help" ? 3 : 2];
for (const [name, [summary, load]] of Object.entries(SUBCOMMANDS)) {
  const command = program.command(name).summary(summary);
  if (name === called) (await load()).define(command);
}

try {
  await program.parseAsync();
} catch (error) {
  const known = error instanceof InputError || (error instanceof Error && "syscall" in error);
  console.error(`error: ${known ? error.message : error}`);
  process.exitCode = 1;
}
