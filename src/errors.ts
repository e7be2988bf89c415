/** A bad request or bad data. The message says where, what, and how to fix it. */
export class InputError extends Error {
  override readonly name: string = "InputError";
}

/** Rows that do not fit in memory, but that an engine could take. */
export class TooLargeError extends InputError {
  constructor(what: string) {
    super(`${what}; leave the rows in their file, with --engine duckdb or fitInEngine`);
  }
}

/** A short rendering of a value that a message complains about. */
export function describeValue(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.length > 40 ? `${value.slice(0, 40)}…` : value);
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return "a list";
  if (typeof value === "function") return "a function";
  return typeof value === "object" && value !== null ? "an object" : String(value);
}
