// A score as a formula over the cells of one row. SQL and ONNX are printed from it, and the fast scorer is tested against it.
import type { DateFormat, NumberFormat } from "../table/formats.js";

/** A cell as a number, or as days since 1970-01-01 in UTC. These are the only values that can be missing. */
export type Amount =
  /** With `binary`, the words of `BOOLEAN_KEYS` are 0 and 1. */
  | { readonly op: "number"; readonly column: string; readonly format?: NumberFormat; readonly binary?: true }
  | { readonly op: "date"; readonly column: string; readonly format: DateFormat };

/** A cell's place among the levels, counted from 1, or 0 if it matches none of `matchersOf`. */
export interface Level {
  readonly op: "level";
  readonly column: string;
  readonly levels: readonly string[];
}

/** The value at an index of a LIBSVM row, or of the cell in a column of vectors. */
export interface Entry {
  readonly op: "index";
  readonly index: number;
  readonly vector?: string;
}

export type Read = Amount | Level | Entry;

/** slope·(x − centre), where x is `fill` if it is missing, and is then clipped to `limits`. */
export interface Line {
  readonly op: "line";
  readonly of: Amount | Entry;
  readonly fill: number;
  readonly limits?: readonly [low: number, high: number];
  readonly centre: number;
  readonly slope: number;
}

export type Expression =
  | Read
  | Line
  | { readonly op: "constant"; readonly value: number }
  /** An amount may stand bare only within the `present` of its own test. */
  | { readonly op: "ifMissing"; readonly of: Amount; readonly missing: Expression; readonly present: Expression }
  /** `values[of]`, counted from 0. */
  | { readonly op: "lookup"; readonly of: Expression; readonly values: readonly number[] }
  /** How many of the increasing `edges` are at most the value. */
  | { readonly op: "bin"; readonly of: Expression; readonly edges: readonly number[] }
  /** Piecewise linear through (`knots[k]`, `values[k]`), and flat beyond the ends. The knots increase. */
  | {
      readonly op: "curve";
      readonly of: Expression;
      readonly knots: readonly number[];
      readonly values: readonly number[];
    }
  /** `argmax` is the place of the first largest, counted from 0. */
  | { readonly op: "sum" | "product" | "max" | "min" | "argmax"; readonly of: readonly Expression[] }
  | { readonly op: "exp" | "reciprocal" | "floor"; readonly of: Expression }
  /** The score of classifier k, which is worked out once and then used by name. */
  | { readonly op: "score"; readonly k: number };

export const constant = (value: number): Expression => ({ op: "constant", value });
export const sumOf = (...of: Expression[]): Expression => ({ op: "sum", of });
export const times = (factor: number, of: Expression): Expression => ({ op: "product", of: [constant(factor), of] });

const isRead = (node: Expression): node is Read => "column" in node || node.op === "index";

/** "income", "embedding[3]", or a LIBSVM index. */
export const readName = (read: Read) =>
  "column" in read ? read.column : read.vector === undefined ? `${read.index}` : `${read.vector}[${read.index}]`;

/** Equal for reads that give the same value, within one model. */
export const readKey = (read: Read) => `${read.op} ${readName(read)}`;

/** The distinct reads, in the order of their first use. */
export function readsOf(expressions: readonly Expression[]): Read[] {
  const found = new Map<string, Read>();
  const visit = (node: Expression): void => {
    if (isRead(node)) found.set(readKey(node), node);
    else if ("of" in node) for (const child of [node.of].flat()) visit(child);
    if (node.op === "ifMissing") [node.missing, node.present].forEach(visit);
  };
  expressions.forEach(visit);
  return [...found.values()];
}
