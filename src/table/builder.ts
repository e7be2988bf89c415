import { TooLargeError } from "../errors.js";
import { isList } from "../linalg/rows.js";
import { NESTED } from "./fields.js";
import { type DecimalMark, plainNumber, readsBothWays } from "./numbers.js";
import { type Column, singleText } from "./table.js";

/** All that a JavaScript Map holds. */
const MAX_WORDS = 2 ** 24 - 1;

type TypedList = Float64Array | Int32Array | Uint8Array;

/** `array`, or a longer copy if it has fewer than `needed` entries. Room that is never written costs no memory. */
export function withRoom<List extends TypedList>(array: List, needed: number, expected = 0): List {
  if (needed <= array.length) return array;
  const longer = new (array.constructor as new (length: number) => List)(Math.max(needed, expected, 2 * array.length));
  longer.set(array);
  return longer;
}

/** The first entries, without keeping much more than those alive. */
export const trimmed = <List extends TypedList>(array: List, length: number) =>
  (length < 0.45 * array.length ? array.slice(0, length) : array.subarray(0, length)) as List;

/** How a number was spelt, in a byte: twice its decimal places, plus 1 if the last of them is 0. */
export const shapeOf = (places: number, endsInZero: boolean) => 2 * Math.min(places, 127) + +(places > 0 && endsInZero);

export function shapeOfText(text: string): number {
  const point = text.search(/[.,]\d*$/);
  return point < 0 ? 0 : shapeOf(text.length - point - 1, text.endsWith("0"));
}

function textOfObject(value: object): string | null {
  // Unlike `instanceof`, this knows a Date from another realm.
  if (Object.prototype.toString.call(value) === "[object Date]")
    return (value as Date).toJSON()?.replace("T00:00:00.000Z", "");
  try {
    const json = JSON.stringify(value, (_, part) => (typeof part === "bigint" ? String(part) : part)) ?? null;
    // A decimal or an id with its own `toJSON` is that text.
    return json?.startsWith('"') ? JSON.parse(json) : json;
  } catch {
    // It holds itself, or nests too deeply.
    return NESTED;
  }
}

const isVector = (value: unknown): value is ArrayLike<number> =>
  isList(value) &&
  typeof value[0] === "number" &&
  (!Array.isArray(value) || value.every((entry) => typeof entry === "number"));

const NO_NUMBERS = new Float64Array(0);

/** Collects the cells of one column. Rows that are never set are empty. */
export class ColumnBuilder {
  numbers = NO_NUMBERS;
  /** Set it to a list to keep the cells' own spelling. */
  verbatim?: string[];
  signed?: boolean;
  single?: boolean;
  private length = 0;
  private pointInText = false;
  private vectors?: ArrayLike<number>[];
  private codes?: Int32Array;
  private words?: Map<string, number>;
  /** The fewest decimal places of any number, and the most of any that ends in 0. */
  private fewestPlaces = 255;
  private paddedPlaces = 0;
  /** Only a column that is padded unevenly needs this. */
  private places?: Uint8Array;
  private valueType?: Column["valueType"];

  constructor(
    readonly name: string,
    /** Only for a text file. */
    private readonly mark?: DecimalMark,
  ) {}

  /** Adds empty rows up to `length`. `expected` is a guess at the final length. */
  extend(length: number, expected = 0): this {
    this.numbers = withRoom(this.numbers, length, expected).fill(Number.NaN, this.length, length);
    this.codes &&= withRoom(this.codes, length, expected).fill(-1, this.length, length);
    this.places &&= withRoom(this.places, length, expected);
    this.length = length;
    return this;
  }

  setText(row: number, text: string): void {
    const word = text.trim();
    if (word === "") return;
    const known = this.words?.get(word);
    // Beside typed numbers, a text that reads both ways could not be told from them later.
    const isPlain = known === undefined && (this.mark || !readsBothWays(word));
    const value = isPlain ? plainNumber(word, this.mark) : Number.NaN;
    if (Number.isFinite(value)) {
      this.numbers[row] = value;
      this.setShape(row, shapeOfText(word));
      this.pointInText ||= !this.mark && word.includes(".");
    } else {
      this.codes ??= new Int32Array(this.numbers.length).fill(-1, 0, this.length);
      this.codes[row] = known ?? this.addWord(word);
    }
  }

  /** The text of a typed decimal, whose point is beyond doubt. */
  setDecimal(row: number, text: string): void {
    if (readsBothWays(text)) {
      this.numbers[row] = Number(text);
      this.setShape(row, shapeOfText(text));
    } else this.setText(row, text);
    if (this.verbatim) this.verbatim[row] = text;
  }

  /** The numbers of the rows from `first` on, with NaN for other cells, and the `shapeOf` each. */
  setNumbers(first: number, numbers: Float64Array, shapes: Uint8Array): void {
    this.numbers.set(numbers, first);
    for (let i = 0; i < shapes.length; i++) if (!Number.isNaN(numbers[i])) this.setShape(first + i, shapes[i]);
  }

  /** A value that nests is kept as its JSON text. */
  setValue(row: number, given: unknown): void {
    if (typeof given === "object" && isVector(given)) {
      this.vectors ??= [];
      this.vectors[row] = given;
      if (this.verbatim) this.verbatim[row] = JSON.stringify(Array.from(given));
      return;
    }
    const value = typeof given === "object" && given !== null ? textOfObject(given) : given;
    if (typeof value === "number" && Math.abs(value) !== Infinity) {
      this.numbers[row] = value;
      if (!Number.isNaN(value)) this.setShape(row, 0);
    } else if (value !== undefined && value !== null) this.setText(row, String(value));
    if (this.verbatim) this.verbatim[row] = this.single ? singleText(value as number) : String(value ?? "");
    if (typeof value === "boolean") this.valueType = "boolean";
    if (typeof value === "string") this.valueType ??= "string";
  }

  /** Gives a row the word of an earlier one. */
  repeat(row: number, earlier: number): void {
    if (this.codes) this.codes[row] = this.codes[earlier];
  }

  finish(): Column {
    const { name, length, codes, valueType, verbatim, signed, mark, places } = this;
    const words = [...(this.words?.keys() ?? [])];
    return {
      name,
      numbers: trimmed(this.numbers, length),
      codes: codes && trimmed(codes, length),
      words,
      vectors: this.vectors,
      mark,
      places: places ? trimmed(places, length) : this.paddedPlaces,
      valueType,
      verbatim,
      signed,
      single: this.single,
      pointInText: this.pointInText,
    };
  }

  private setShape(row: number, shape: number): void {
    const places = shape >> 1;
    const padded = places * (shape & 1);
    if (this.places) this.places[row] = padded;
    else if (places < this.fewestPlaces || padded > this.paddedPlaces) {
      this.fewestPlaces = Math.min(this.fewestPlaces, places);
      if (Math.max(this.paddedPlaces, padded) <= this.fewestPlaces)
        this.paddedPlaces = Math.max(this.paddedPlaces, padded);
      else {
        this.places = new Uint8Array(this.numbers.length).fill(this.paddedPlaces, 0, this.length);
        this.places[row] = padded;
      }
    }
  }

  private addWord(word: string): number {
    this.words ??= new Map();
    if (this.words.size === MAX_WORDS)
      throw new TooLargeError(`column "${this.name}" has over ${MAX_WORDS} distinct texts`);
    this.words.set(word, this.words.size);
    return this.words.size - 1;
  }
}
