import { Command } from "commander";
import { InputError, TooLargeError } from "../errors.js";
import { checkOutput } from "./check-output.js";
import { inFlags } from "./flags.js";

/** A subcommand's `define` adds its arguments, flags and action. */
export type Subcommands = Record<string, [summary: string, load: () => Promise<{ define(command: Command): void }>]>;

/** Filled in by the build. */
declare const RISKSVM_VERSION: string;

const EXAMPLES = `
Examples:
  risksvm train loans.csv --label outcome --out model.json
  risksvm predict model.json applicants.csv --keep id > scored.csv
  risksvm train --help`;

const takesEngine = (command: Command) =>
  command.options.some(({ long }) => long === "--engine") && !command.opts().engine;
const forShell = (word: string) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** Runs the command line, loading only the subcommand that it calls. */
export async function run(subcommands: Subcommands): Promise<void> {
  const program = new Command("risksvm")
    .description("Train readable models of tables, from any convex risk and any norm, to a proven optimum.")
    .version(RISKSVM_VERSION)
    .enablePositionalOptions()
    .showHelpAfterError("Add --help to see the flags and examples.")
    .addHelpText("after", EXAMPLES)
    .hook("preAction", (_, command) => checkOutput(command));
  const called = process.argv[process.argv[2] === "help" ? 3 : 2];
  for (const [name, [summary, load]] of Object.entries(subcommands)) {
    const command = program.command(name).summary(summary);
    if (name === called) (await load()).define(command);
  }

  try {
    await program.parseAsync();
  } catch (error) {
    const command = program.commands.find((one) => one.name() === called) ?? program;
    const isSystemError = error instanceof Error && "syscall" in error;
    console.error(
      `error: ${error instanceof InputError ? inFlags(error, command) : isSystemError ? error.message : error}`,
    );
    if (error instanceof TooLargeError && takesEngine(command))
      console.error(`Run: risksvm ${process.argv.slice(2).map(forShell).join(" ")} --engine duckdb`);
    process.exitCode = 1;
  }
}
