// The classes of a label column, and which of them is positive.
import { describeValue, InputError } from "../errors.js";
import { byCodePoint, categorise, levelKey } from "../table/cells.js";
import type { NumberFormat } from "../table/formats.js";
import { listed, nameKey, nearestName } from "../table/names.js";
import { isUnknownWord, parseNumber, plainNumber } from "../table/numbers.js";
import { type Column, cellError, columnOf, once, type Table } from "../table/table.js";
import { checkClasses, type Found } from "./false-classes.js";

export type Label = string | number | boolean;

export interface Labelling {
  readonly column: string;
  /** Two classes are [negative, positive]. More are in increasing order, and an amount has none. */
  readonly classes: readonly Label[];
  /** Numbers were spelt with a plus sign. */
  readonly signed?: true;
  /** Of an amount: how it is spelt, and whether the score is its logarithm. */
  readonly format?: NumberFormat;
  readonly link?: "log";
  /** With a link: the largest amount that is predicted, for each unit of any exposure. */
  readonly ceiling?: number;
  /** A column that multiplies the predicted amount. */
  readonly exposure?: string;
  /** The quantile that each classifier predicts, in increasing order. */
  readonly quantiles?: readonly number[];
  /** Of anomalies: the value that marks a normal row. Without a label, `column` is empty. */
  readonly normal?: string;
}

export const MAX_CLASSES = 1000;
/** Up to this many values may be grades or codes, whatever they are. */
export const FEW_VALUES = 20;

/** Neither all in one case, nor with capitals only at the starts of words. */
const hasInnerCapital = (text: string) => /\p{Ll}/u.test(text) && /\p{L}\p{Lu}/u.test(text);

/** Labels with the same key are one class: 1, "1.0" and "+1", or "Yes" and "yes", but not "mW" and "MW". */
export function labelKey(label: Label): string {
  const text = String(label).trim().normalize();
  return hasInnerCapital(text) ? text : levelKey(text);
}

/** Gives a label's place among the classes, or −1: by its own spelling first, and else by any that could be meant. */
export function classFinder(classes: readonly Label[]): (label: Label) => number {
  const keys = [String, labelKey, (label: Label) => levelKey(String(label))].map((keyOf) => ({
    keyOf,
    places: new Map(classes.map((label, k) => [keyOf(label), k])),
  }));
  return (label) =>
    keys.map(({ keyOf, places }) => places.get(keyOf(label))).find((place) => place !== undefined) ??
    Math.max(classes.indexOf(parseNumber(String(label))), classes.indexOf(parseNumber(String(label), ",")));
}

/** The place of a label that the user named. `what` is the option that named it. */
export function classNamed({ classes }: Labelling, label: Label, what: string): number {
  const place = classFinder(classes)(label);
  if (place >= 0) return place;
  throw new InputError(
    (option) =>
      `${option(what)} names ${describeValue(label)}, which is not a class; ${nearestName(String(label), classes.map(String))}`,
    { field: what },
  );
}

/** Orders the classes, whatever the order of `found`. A column among `categorical` has no false ones. */
export function labellingFrom(
  column: string,
  found: readonly Found[],
  positive?: Label,
  categorical: readonly string[] = [],
): Labelling {
  const where = `the label column ${describeValue(column)}`;
  const numeric = found.every(({ label }) => typeof label !== "boolean" && Number.isFinite(Number(label)));
  const sorted = found.toSorted((a, b) => (numeric ? +a.label - +b.label : byCodePoint(`${a.label}`, `${b.label}`)));
  const classes = sorted.map(({ label }) => label);
  if (classes.length < 2)
    throw new InputError(
      (option) =>
        `${where} has ${classes.length ? `only the class ${listed(classes)}` : "no class"}; ` +
        `give rows of at least two classes, or name another column with ${option("label")}`,
      { code: "data", column },
    );
  if (
    classes.length > MAX_CLASSES ||
    (classes.length > FEW_VALUES && numeric && !classes.map(Number).every(Number.isInteger))
  )
    throw new InputError(
      (option) =>
        `${where} has ${classes.length} values (${listed(classes, 3)}), which are not classes ` +
        `(at most ${MAX_CLASSES} words or whole numbers); name the column of classes with ${option("label")}, or give ${option("task", "regression")}`,
      { code: "data", column },
    );
  if (!categorical.some((name) => nameKey(name) === nameKey(column))) checkClasses(column, sorted, positive);
  if (classes.length > 2) {
    if (positive === undefined) return { column, classes };
    throw new InputError(`a positive class needs two classes, but ${where} has ${listed(classes)}; leave it out`, {
      field: "positive",
    });
  }
  const isAnswer = /^(n,y|y,n|f,t|t,f)$/i.test(classes.join());
  const affirmative = classes.findIndex((label) => (isAnswer ? /^[ty]$/i : /^(true|yes)$/i).test(String(label)));
  const usual = numeric ? 1 : affirmative >= 0 ? affirmative : +(sorted[1].weight <= sorted[0].weight);
  const place = positive === undefined ? usual : classNamed({ column, classes }, positive, "positive");
  return { column, classes: [classes[1 - place], classes[place]] };
}

/** More single letters in both cases than y, n, t and f are an alphabet. */
const labelLevels = once((column) => {
  const letters = new Set(column.words.filter((word) => word.length === 1));
  const twins = [...letters].filter((letter) => letter !== letter.toUpperCase() && letters.has(letter.toUpperCase()));
  return categorise(column, (text) => (twins.length > 4 && text.length === 1 ? text : labelKey(text)));
});

function levelsOfLabel(table: Table, name: string) {
  const categories = labelLevels(columnOf(table, name));
  if (categories.levels[0] === "")
    throw cellError(
      table,
      columnOf(table, name),
      categories.codes.indexOf(0),
      (option) => `the label is empty; fill it in, drop the row, or name another column with ${option("label")}`,
    );
  return categories;
}

/** The classes that have weight in a table. */
export function findLabelling(
  table: Table,
  name: string,
  weights?: Float64Array,
  positive?: Label,
  categorical?: readonly string[],
): Labelling {
  const column = columnOf(table, name);
  const { levels, codes } = levelsOfLabel(table, name);
  const totals = new Float64Array(levels.length);
  const counts = new Int32Array(levels.length);
  for (let row = 0; row < codes.length; row++) {
    totals[codes[row]] += weights ? weights[row] : 1;
    counts[codes[row]]++;
  }
  // 1.1 and 1.10 stay texts, since as numbers they would be one class.
  const numeric =
    column.words.length === 0 &&
    !column.valueType &&
    new Set(levels.map((level) => plainNumber(level, column.mark))).size === levels.length;
  const typed = (level: string): Label => {
    if (numeric) return plainNumber(level, column.mark);
    return column.valueType === "boolean" && /^(true|false)$/.test(level) ? level === "true" : level;
  };
  const found = levels
    .map((level, k) => ({ label: typed(level), weight: totals[k], rows: counts[k] }))
    .filter(({ weight }) => weight);
  if (found.length > 20 && found.length > table.rowCount / 2)
    throw new InputError(
      (option) =>
        `the label column ${describeValue(column.name)} has ${found.length} values in ${table.rowCount} rows, ` +
        `so they are not classes; name the column of classes with ${option("label")}, or give ${option("task", "regression")}`,
      { code: "data", column: column.name },
    );
  const weightless = levels.filter((_, k) => totals[k] === 0);
  if (found.length < 2 && weightless.length > 0)
    throw new InputError(
      `every row of the class ${listed(weightless)} has a weight of 0, so there are not two classes to tell apart; ` +
        "correct the weights",
      { code: "data", field: "weights" },
    );
  const signed = column.signed && column.words.length === 0;
  return { ...labellingFrom(column.name, found, positive, categorical), ...(signed && { signed }) };
}

/** What may surprise a user about the classes that were found. */
export function labelNotices({ name, words }: Column, { classes }: Labelling): string[] {
  const where = `in the label column ${describeValue(name)}`;
  const blanks = classes.filter((label) => isUnknownWord(String(label)));
  const placeOf = classFinder(classes);
  const variants = words.filter((word) => String(classes[placeOf(word)] ?? word) !== word);
  return [
    ...(blanks.length
      ? [`${where}, ${listed(blanks)} is a class of its own; if it means unknown, drop those rows`]
      : []),
    ...(variants.length ? [`${where}, letter case is ignored, so ${listed(variants)} joined another spelling`] : []),
  ];
}

/** Each row's place in `classes`. Another label is an error, except that a row of weight 0 counts as class 0. */
export function classCodes(table: Table, { column, classes }: Labelling, weights?: Float64Array): Int32Array {
  const { levels, codes } = levelsOfLabel(table, column);
  const placeOf = Int32Array.from(levels, classFinder(classes));
  const result = new Int32Array(codes.length);
  for (let row = 0; row < codes.length; row++) {
    result[row] = Math.max(0, placeOf[codes[row]]);
    if (placeOf[codes[row]] < 0 && weights?.[row] !== 0)
      throw cellError(
        table,
        columnOf(table, column),
        row,
        `${describeValue(levels[codes[row]])} is not one of the model's classes, ${listed(classes)}; ` +
          "correct the label, drop its rows, or train again with that class",
      );
  }
  return result;
}

/** The class that each classifier tells from the rest: only the positive one, if there are two. */
export const targetsOf = ({ classes }: Labelling): number[] => (classes.length === 2 ? [1] : classes.map((_, k) => k));
