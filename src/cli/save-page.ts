import { statSync } from "node:fs";
import { InputError } from "../errors.js";
import { writeAtomically } from "../formats/files.js";

function isSameFile(a: string, b: string): boolean {
  const [first, second] = [a, b].map((path) => statSync(path, { bigint: true, throwIfNoEntry: false }));
  return first !== undefined && first.ino === second?.ino && first.dev === second.dev;
}

/** Checks the place before the work starts, and returns what writes a page there. */
export function pageWriter(out: string, inputs: readonly string[]): (page: string) => Promise<void> {
  if (inputs.some((input) => isSameFile(out, input)))
    throw new InputError(`--out names ${out}, which this command reads; name another file, such as report.html`);
  return async (page) => {
    if (out === "-") return void process.stdout.write(page);
    await writeAtomically(out, page);
    console.error(`Saved ${out}`);
  };
}
