import { InputError } from "../errors.js";

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file or folder",
  EISDIR: "it is a folder",
  ENOTDIR: "a part of the path is not a folder",
  EACCES: "permission is denied",
  ENOSPC: "the disk is full",
  EFBIG: "it would pass the limit on a file's size",
};

/** A failure of the file system, in plain words. */
export function fileError(path: string, verb: "read" | "write", cause: unknown): InputError {
  const { code = "", message } = cause as NodeJS.ErrnoException;
  return new InputError(`cannot ${verb} ${path}: ${CAUSES[code] ?? message}`, { code: "file", cause });
}

export function explained<T>(path: string, verb: "read" | "write", action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw fileError(path, verb, error);
  }
}
