// Writes files whole or not at all. The package write-file-atomic cannot stream, and takes a short write for a success.
import fs from "node:fs";
import { onExit } from "signal-exit";
import type { Model } from "../model/model.js";
import { explained } from "./file-errors.js";

export type Pieces = Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;

/** If anything fails, or the process is told to end, what was at the path stays as it was. */
export async function writeAtomically(path: string, pieces: Pieces): Promise<void> {
  const attempt = <T>(action: () => T) => explained(path, "write", action);
  const old = attempt(() => fs.statSync(path, { throwIfNoEntry: false }));
  // A rename would replace a device or a pipe, such as /dev/null, with a plain file.
  const inPlace = old !== undefined && !old.isFile();
  const target = old?.isFile() ? fs.realpathSync(path) : path;
  const draft = `${target}.${Math.random().toString(36).slice(2)}.part`;
  const file = attempt(() => (inPlace ? fs.openSync(path, "w") : fs.openSync(draft, "wx", old?.mode)));
  const discard = () => fs.rmSync(draft, { force: true });
  const stopWatching = onExit(discard);
  try {
    try {
      // Unlike `writeSync`, this goes on after a short write, and so meets the error.
      for await (const piece of pieces) attempt(() => fs.writeFileSync(file, piece));
      if (inPlace) return;
      if (old) attempt(() => keepAccess(file, old));
      attempt(() => fs.fsyncSync(file));
    } finally {
      fs.closeSync(file);
    }
    attempt(() => fs.renameSync(draft, target));
  } finally {
    stopWatching();
    discard();
  }
}

/** Only root may give a file away. */
function keepAccess(file: number, { mode, uid, gid }: fs.Stats): void {
  if (process.getuid?.() === 0) fs.fchownSync(file, uid, gid);
  fs.fchmodSync(file, mode);
}

export const modelText = (model: Model) => `${JSON.stringify(model)}\n`;

export const writeModel = (path: string, model: Model) => writeAtomically(path, [modelText(model)]);
