import { TooLargeError } from "../errors.js";
import { type DecimalMark, parseNumber } from "./numbers.js";
import type { Column } from "./table.js";

/** All that a JavaScript Map holds. */
const MAX_WORDS = 2 ** 24 - 1;

/** `array`, or a longer copy if it has fewer than `needed` entries. Room that is never written costs no memory. */
export function withRoom<List extends Float64Array | Int32Array>(array: List, needed: number, expected = 0): List {
  if (needed <= array.length) return array;
  const longer = new (array.constructor as new (length: number) => List)(Math.max(needed, expected, 2 * array.length));
  longer.set(array);
  return longer;
}

/** The first entries, without keeping much more than those alive. */
export const trimmed = <List extends Float64Array | Int32Array>(array: List, length: number) =>
  (length < 0.45 * array.length ? array.slice(0, length) : array.subarray(0, length)) as List;

const NO_NUMBERS = new Float64Array(0);

/** Collects the cells of one column. Rows may be set in any order, and those never set are empty. */
export class ColumnBuilder {
  numbers = NO_NUMBERS;
  /** Set it to a list to keep the cells' own spelling. */
  verbatim?: string[];
  signed?: boolean;
  private length = 0;
  private codes?: Int32Array;
  private words?: Map<string, number>;
  private valueType?: Column["valueType"];

  constructor(
    readonly name: string,
    private readonly mark: DecimalMark = ".",
  ) {}

  /** Adds empty rows up to `length`. `expected` is a guess at the final length. */
  extend(length: number, expected = 0): this {
    this.numbers = withRoom(this.numbers, length, expected).fill(Number.NaN, this.length, length);
    this.codes &&= withRoom(this.codes, length, expected).fill(-1, this.length, length);
    this.length = length;
    return this;
  }

  setText(row: number, text: string): void {
    const word = text.trim();
    if (word === "") return;
    const known = this.words?.get(word);
    const value = known === undefined ? parseNumber(word, this.mark) : Number.NaN;
    if (Number.isFinite(value)) this.numbers[row] = value;
    else {
      this.codes ??= new Int32Array(this.numbers.length).fill(-1, 0, this.length);
      this.codes[row] = known ?? this.addWord(word);
    }
  }

  /** Returns false for a value that cannot be a cell. */
  setValue(row: number, value: unknown): boolean {
    if (value instanceof Date) return this.setValue(row, value.toJSON()?.replace("T00:00:00.000Z", ""));
    if (typeof value === "number" && Math.abs(value) !== Infinity) this.numbers[row] = value;
    else if (typeof value === "object" || typeof value === "function") return value === null;
    else if (value !== undefined) this.setText(row, String(value));
    if (this.verbatim) this.verbatim[row] = String(value ?? "");
    if (typeof value === "boolean") this.valueType = "boolean";
    if (typeof value === "string") this.valueType ??= "string";
    return true;
  }

  /** Gives a row the cell of an earlier one. */
  repeat(row: number, earlier: number): void {
    this.numbers[row] = this.numbers[earlier];
    if (this.codes) this.codes[row] = this.codes[earlier];
  }

  finish(): Column {
    const { name, length, codes, valueType, verbatim, signed } = this;
    const words = [...(this.words?.keys() ?? [])];
    return {
      name,
      numbers: trimmed(this.numbers, length),
      codes: codes && trimmed(codes, length),
      words,
      valueType,
      verbatim,
      signed,
    };
  }

  private addWord(word: string): number {
    this.words ??= new Map();
    if (this.words.size === MAX_WORDS)
      throw new TooLargeError(`column "${this.name}" has over ${MAX_WORDS} distinct texts`);
    this.words.set(word, this.words.size);
    return this.words.size - 1;
  }
}
