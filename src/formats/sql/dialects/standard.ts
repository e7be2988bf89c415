// What most dialects share.
import { lookUp, placeIn } from "../syntax.js";

/** The code points that `String.trim` removes. */
export const SPACES = Array.from({ length: 0x3001 }, (_, code) => code)
  .concat(0xfeff)
  .filter((code) => String.fromCharCode(code).trim() === "");

/** The same as a class of RE2 or Java. */
export const SPACE_CLASS = "\\t-\\r\\p{Z}\\x{feff}";

/** Some of the numbers that an engine's own cast reads as we do. None is infinite. */
export const PLAIN_NUMBER = "^[-+]?\\d{1,99}(\\.\\d+)?([eE][-+]?\\d\\d?)?$";
/** Likewise for dates. */
export const ISO_DATE = "^\\d{4}-\\d\\d-\\d\\d( \\d\\d:\\d\\d:\\d\\d)?$";

/** Trino and SQLite take at most 127 arguments. */
const MOST_ARGUMENTS = 100;

/** A call of an associative function, on any number of values. */
export function nestedCall(name: string, values: readonly string[]): string {
  if (values.length === 1) return values[0];
  if (values.length <= MOST_ARGUMENTS) return `${name}(${values.join(", ")})`;
  const half = values.length >> 1;
  return `${name}(${nestedCall(name, values.slice(0, half))}, ${nestedCall(name, values.slice(half))})`;
}

export const standard = {
  isolated: (double: string) => `(${double})`,
  isFinite: (double: string) => `abs(${double}) <= ${Number.MAX_VALUE}`,
  orElse: (column: string, fallback: string) => `coalesce(${column}, ${fallback})`,
  extreme: (which: "max" | "min", values: readonly string[]) =>
    nestedCall(which === "max" ? "greatest" : "least", values),
  exp: (power: string) => `exp(${power})`,
  lookUp,
  placeIn,
};

/** The single letters of which this one is the lower case. */
export const capitalsOf = (letter: string) =>
  [letter.toUpperCase()].filter((one) => one !== letter && [...one].length === 1);
