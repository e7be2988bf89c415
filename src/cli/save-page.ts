import { writeAtomically } from "../formats/files.js";

/** Writes an HTML page to a file, or to standard output for the path "-". */
export async function savePage(out: string, page: string): Promise<void> {
  if (out === "-") return void process.stdout.write(page);
  await writeAtomically(out, page);
  console.error(`Saved ${out}`);
}
