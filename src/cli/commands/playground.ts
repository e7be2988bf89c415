import { cpSync, existsSync, readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { type Command, InvalidArgumentError } from "commander";
import { InputError } from "../../errors.js";
import { serve } from "../../playground/server.js";
import { numberFlag, withExamples } from "../flags.js";

function portFlag(text: string): number {
  const port = numberFlag(text);
  if (Number.isInteger(port) && port >= 0 && port < 65536) return port;
  throw new InvalidArgumentError("Give a whole number from 0 to 65535.");
}

async function run({ port, out }: { port: number; out?: string }): Promise<void> {
  const folder = fileURLToPath(new URL("dist/playground", import.meta.resolve("risksvm/package.json")));
  if (out === undefined)
    return console.log(`The playground is at ${await serve(folder, port)} until you press Ctrl-C.`);
  if (existsSync(out) && readdirSync(out).length > 0)
    throw new InputError(`${out} is not empty, and its files could be lost; name a new folder`);
  cpSync(folder, out, { recursive: true });
  console.log(`Saved ${out}; any static host can serve it.`);
}

export function define(command: Command): void {
  command
    .description("Serve a page, to this computer only, that explores risks and norms and trains in the browser.")
    .option("--port <number>", "0 takes any free one", portFlag, 8642)
    .option("-o, --out <folder>", "copy the page's files there, for a static host, in place of serving them")
    .action(run);
  withExamples(command, "risksvm playground", "risksvm playground --out site");
}
