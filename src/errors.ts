/** The kind of fault, for programs. Messages may be reworded; these stay. */
export type ErrorCode =
  /** An option, a spec or an argument is misspelt, out of range, or clashes with another. */
  | "invalid"
  /** A file cannot be read or written. */
  | "file"
  /** A cell, a column or a label cannot be used as it is. */
  | "data"
  /** The data can be read in two ways, and one of `options` settles it. */
  | "ambiguous"
  /** Rows to score are plainly unlike the training rows. */
  | "drift"
  /** A stated limit of size or nesting is passed. */
  | "limit"
  /** The request is sound, but this task, format or engine cannot carry it. */
  | "unsupported"
  /** A fit ended without a model. */
  | "fit"
  /** An engine failed or refused. */
  | "engine";

export interface ErrorDetails {
  readonly code?: ErrorCode;
  /** The option at fault, or a place in a spec such as `spec.risk.alpha`. */
  readonly field?: string;
  /** Counted from 0, among the rows of the table. */
  readonly row?: number;
  readonly column?: string;
  readonly cause?: unknown;
}

/** Spells an option, perhaps with a value, for one kind of user: `dateOrder: "dmy"`, `--date-order dmy`, or a control. */
export type OptionSpeller = (name: string, value?: string | number | boolean) => string;

/** A sentence. One that names options leaves their spelling to whoever shows it. */
export type Wording = string | ((option: OptionSpeller) => string);

export const libraryOption: OptionSpeller = (name, value) =>
  value === undefined ? name : `${name}: ${JSON.stringify(value)}`;

export const worded = (wording: Wording, option = libraryOption) =>
  typeof wording === "string" ? wording : wording(option);

const BRAND = Symbol.for("risksvm.InputError");

/** A bad request or bad data. The message says where, what, and how to fix it. */
export class InputError extends Error implements ErrorDetails {
  override readonly name: string = "InputError";
  readonly code: ErrorCode;
  readonly field?: string;
  readonly row?: number;
  readonly column?: string;
  /** The options that the message names. */
  readonly options: readonly string[];
  readonly #wording: Wording;

  /** Each entry, and each of ESM and CommonJS, has its own copy of this class. They know each other's errors. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    // biome-ignore lint/complexity/noThisInStatic: a subclass inherits this method, and keeps the usual test.
    return this === InputError ? BRAND in Object(value) : Function.prototype[Symbol.hasInstance].call(this, value);
  }

  constructor(wording: Wording, { code = "invalid", field, row, column, cause }: ErrorDetails = {}) {
    const options = new Set<string>();
    super(
      worded(wording, (name, value) => {
        options.add(name);
        return libraryOption(name, value);
      }),
      cause === undefined ? undefined : { cause },
    );
    Object.defineProperty(this, BRAND, { value: true });
    this.#wording = wording;
    this.code = code;
    this.field = field;
    this.row = row;
    this.column = column;
    this.options = [...options];
  }

  /** The message, with its options spelt for another kind of user. */
  wordedWith(option: OptionSpeller): string {
    return worded(this.#wording, option);
  }
}

/** Rows that do not fit in memory, but that an engine could take. */
export class TooLargeError extends InputError {
  constructor(what: string) {
    super(
      (option) => `${what}; train in an engine, which leaves the rows in their file (${option("engine", "duckdb")})`,
      {
        code: "limit",
      },
    );
  }
}

/** A short rendering of a value that a message complains about. */
export function describeValue(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.length > 40 ? `${value.slice(0, 40)}…` : value);
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return "a list";
  if (typeof value === "function") return "a function";
  return typeof value === "object" && value !== null ? "an object" : String(value);
}
