import { Argument, type Command } from "commander";
import { withExamples } from "../flags.js";
import { printJson, printLine } from "../output.js";
import type { Reproduction } from "../reproduce/reproduction.js";

/** Each is loaded only when it is asked for. */
const TABLES: Record<string, () => Promise<Reproduction>> = {
  4: async () => (await import("../reproduce/proximity.js")).table4(),
  5: async () => (await import("../reproduce/proximity.js")).table5(),
  6: async () => (await import("../reproduce/proximity.js")).table6(),
  7: async () => (await import("../reproduce/leave-one-out.js")).table7(),
  kernels: async () => (await import("../reproduce/kernels.js")).kernelFigures(),
};

async function reproduce(name: string | undefined, flags: { json?: boolean }): Promise<void> {
  const all: Record<string, object> = {};
  for (const each of name ? [name] : Object.keys(TABLES)) {
    const { text, values } = await TABLES[each]();
    all[each] = values;
    if (!flags.json) await printLine(`${text}\n`);
  }
  if (flags.json) await printJson(name ? all[name] : all);
}

export function define(command: Command): void {
  command
    .description("Compute the paper's tables from the bundled WDBC data, and show them beside the printed values.")
    .addArgument(new Argument("[table]", "which table (default: all)").choices(Object.keys(TABLES)))
    .option("--json", "print the values as one JSON object")
    .action(reproduce);
  withExamples(command, "risksvm reproduce 5", "risksvm reproduce --json");
}
