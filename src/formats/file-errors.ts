import { InputError } from "../errors.js";

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file or folder",
  EISDIR: "it is a folder",
  ENOTDIR: "a part of the path is not a folder",
  EACCES: "permission is denied",
  ENOSPC: "the disk is full",
  EFBIG: "it would pass the limit on a file's size",
};

/** Runs a call of the file system, and puts its failure in plain words. */
export function explained<T>(path: string, verb: "read" | "write", action: () => T): T {
  try {
    return action();
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    throw new InputError(`cannot ${verb} ${path}: ${CAUSES[code] ?? message}`, { cause: error });
  }
}
