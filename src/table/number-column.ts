// A column read as numbers.
import { describeValue, type OptionSpeller, type Wording, worded } from "../errors.js";
import { AMOUNTS, commonMark, markEvidence } from "./evidence.js";
import type { NumberFormat } from "./formats.js";
import {
  type Amount,
  type DecimalMark,
  isCurrency,
  isMissingWord,
  isUsualUnit,
  parseAmount,
  plainNumber,
} from "./numbers.js";
import { type Column, cellError, columnOf, type Table, textAt, textError } from "./table.js";

/**
 * The mark that the user gave, or else the one that the column proves. If its cells read both ways, the other columns,
 * the training file and the kind of file have a say, in that order.
 */
function decimalOf(table: Table, column: Column, known?: DecimalMark): DecimalMark | undefined {
  const { decimal: given, anyMark } = table.conventions ?? {};
  if (given) return given;
  const { proven, open } = markEvidence(column);
  if (proven && !column.earlier?.openDecimal) return proven === "." && !anyMark ? undefined : proven;
  if (!open && !proven) return known;
  const likely = (column.earlier?.openDecimal ? undefined : commonMark(table)) ?? known;
  // Between commas, a bare 1.234 is not overruled without asking.
  const disputed = anyMark ? !likely : likely === "," && open && column.mark === "." && !column.words.includes(open);
  if (!disputed) return likely === "." && !anyMark ? undefined : likely;
  if (!open) return proven;
  const complaint = (option: OptionSpeller) =>
    `has a mark that could be decimal or part thousands; give ${option("decimal", ".")} or ${option("decimal", ",")}`;
  throw textError(table, column, open, complaint, "ambiguous");
}

/** Spellings with the same key are one unit: kg and KG, or month and months. */
export const unitKey = (unit: string) => (unit.length > 2 ? unit.toLowerCase().replace(/(?<=...)s$|\.$/, "") : unit);

/** Whether a cell stands for a missing value. `named` are the markers that the user gave. */
export const missingTest =
  (named: readonly string[] = []) =>
  (word: string) =>
    isMissingWord(word) || named.includes(word);

/** The markers of the training file and of this one. */
export function missingMarkers(table: Table, known: readonly string[] = []): { missing?: string[] } {
  const missing = [...new Set([...known, ...(table.conventions?.missing ?? [])])];
  return missing.length > 0 ? { missing } : {};
}

function spellingOf(table: Table, column: Column, known: NumberFormat = {}): NumberFormat {
  const decimal = decimalOf(table, column, known.decimal);
  const amounts = AMOUNTS[decimal ?? "."](column);
  const found = amounts.find((amount) => amount?.unit)?.unit;
  // A bare 800 beside 5k may be on another scale, and beside <5 it shows that this is no unit.
  const isOnAll = () => !column.numbers.some(Boolean) && amounts.every((amount) => amount?.unit !== "");
  const unit = known.unit ?? (found && (isUsualUnit(found) || isOnAll()) ? found : undefined);
  return { ...(decimal && { decimal }), ...(unit && { unit }), ...missingMarkers(table, known.missing) };
}

function valuesOf(table: Table, column: Column, format: NumberFormat, remedy: Wording): Float64Array {
  const { numbers, codes, words, mark } = column;
  const { decimal = ".", unit = "", missing = [] } = format;
  const isMissing = missingTest(missing);
  const read = (amount?: Amount) =>
    amount && (!amount.unit || amount.unit === unit || unitKey(amount.unit) === unitKey(unit))
      ? amount.value
      : Infinity;
  const values = AMOUNTS[decimal](column).map((amount, k) => (isMissing(words[k]) ? Number.NaN : read(amount)));
  const markers = missing.map((marker) => plainNumber(marker)).filter(Number.isFinite);
  const respelt = mark !== undefined && mark !== decimal;
  if (!respelt && markers.length === 0 && values.every(Number.isNaN)) return numbers;

  const result = numbers.slice();
  for (let row = 0; row < result.length; row++) {
    if (codes && codes[row] >= 0) result[row] = values[codes[row]];
    else if (respelt && !Number.isNaN(result[row])) result[row] = read(parseAmount(textAt(column, row), decimal));
    if (markers.includes(result[row])) result[row] = Number.NaN;
    if (result[row] !== Infinity) continue;
    const text = textAt(column, row);
    const fault = faultOf(text, format);
    throw cellError(table, column, row, (option) => `${describeValue(text)} ${fault}; ${worded(remedy, option)}`);
  }
  return result;
}

function faultOf(text: string, { decimal = ".", unit }: NumberFormat): string {
  if (unit && parseAmount(text, decimal)) return `is not in ${describeValue(unit)}, as the others are`;
  if (!parseAmount(text, decimal) && parseAmount(text, decimal === "." ? "," : "."))
    return "has another decimal mark than the others";
  return "is not a finite number";
}

const CORRECT = "correct the cell or leave it empty";

/** How a column spells its numbers, from all of its cells. A cell that is no number is an error, with this remedy. */
export function numberFormatOf(table: Table, name: string, remedy: Wording = CORRECT): NumberFormat {
  const column = columnOf(table, name);
  const format = spellingOf(table, column);
  const values = valuesOf(table, column, format, remedy);
  if (format.unit === "%") checkPercentages(table, column);
  for (let row = 0; row < values.length; row++) if (Math.abs(values[row]) > 1) return format;
  return { ...format, fractions: true };
}

/** Beside percentages, a bare 7 may be 7% or 700%. */
function checkPercentages(table: Table, column: Column): void {
  const row = column.numbers.findIndex((value) => Math.abs(value) > 1);
  if (row < 0) return;
  const complaint = `${textAt(column, row)} stands among percentages; write it with %, as the others are`;
  throw cellError(table, column, row, complaint);
}

/** The format by which to read a column of new rows, given that of the training rows. The file's own mark comes first. */
export function numberFormatFor(table: Table, name: string, known?: NumberFormat): NumberFormat {
  const column = columnOf(table, name);
  const format = spellingOf(table, column, known);
  if (known?.unit === "%" && known.fractions && column.mark) checkPercentages(table, column);
  const { unit } = format;
  if (!known || !unit || known.unit || isCurrency(unit) || (unit === "%" && known.fractions)) return format;
  const word = column.words.find((one) => one.includes(unit)) as string;
  throw textError(
    table,
    column,
    word,
    "has a unit, which the training rows had not; give plain numbers on their scale",
  );
}

/** NaN stands for a missing value, and a word is an error. The result may be the table's own array. */
export const numbersOf = (table: Table, name: string, known?: NumberFormat, remedy: Wording = CORRECT) =>
  valuesOf(table, columnOf(table, name), numberFormatFor(table, name, known), remedy);
