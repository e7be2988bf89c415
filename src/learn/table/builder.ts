import { type DecimalMark, parseNumber } from "./numbers.js";
import type { Column } from "./table.js";

/** Collects the cells of one column. Rows may be set in any order, and those never set are empty. */
export class ColumnBuilder {
  numbers: Float64Array;
  private codes?: Int32Array;
  private readonly words = new Map<string, number>();
  private booleans = false;

  constructor(
    readonly name: string,
    capacity: number,
    private readonly mark: DecimalMark = ".",
  ) {
    this.numbers = new Float64Array(capacity).fill(Number.NaN);
  }

  setText(row: number, text: string): void {
    const word = text.trim();
    if (word === "") return;
    const known = this.words.get(word);
    const value = known === undefined ? parseNumber(word, this.mark) : Number.NaN;
    if (Number.isFinite(value)) this.numbers[row] = value;
    else this.setCode(row, known ?? this.addWord(word));
  }

  /** Returns false for a value that cannot be a cell. */
  setValue(row: number, value: unknown): boolean {
    if (typeof value === "number" && Math.abs(value) !== Infinity) this.numbers[row] = value;
    else if (value instanceof Date) this.setText(row, value.toJSON() ?? "");
    else if (typeof value === "object" || typeof value === "function" || typeof value === "symbol")
      return value === null;
    else if (value !== undefined) this.setText(row, String(value));
    this.booleans ||= typeof value === "boolean";
    return true;
  }

  finish(): Column {
    const { name, numbers, codes, booleans } = this;
    return { name, numbers, codes, words: [...this.words.keys()], booleans };
  }

  private addWord(word: string): number {
    this.words.set(word, this.words.size);
    return this.words.size - 1;
  }

  private setCode(row: number, code: number): void {
    this.codes ??= new Int32Array(this.numbers.length).fill(-1);
    this.codes[row] = code;
  }
}
