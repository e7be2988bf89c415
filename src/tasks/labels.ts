// The classes of a label column, and which of them is positive.
import { describeValue, InputError } from "../errors.js";
import { byCodePoint, categoriesOf, levelKey } from "../table/cells.js";
import { listed, nearestName } from "../table/names.js";
import { isUnknownWord, parseNumber, plainNumber } from "../table/numbers.js";
import { type Column, cellError, columnOf, type Table } from "../table/table.js";
import { checkClasses } from "./false-classes.js";

export type Label = string | number | boolean;

export interface Labelling {
  readonly column: string;
  /** Two classes are [negative, positive]. More are in increasing order. */
  readonly classes: readonly Label[];
  /** Numbers were spelt with a plus sign. */
  readonly signed?: true;
}

export const MAX_CLASSES = 1000;

/** Labels with the same key are one class: 1, "1.0" and "+1", or "Yes" and "yes". */
export const labelKey = (label: Label) => levelKey(String(label));

/** Gives a label's place among the classes, or −1. A class that is a number matches any spelling of it. */
function classFinder(classes: readonly Label[]): (label: Label) => number {
  const places = new Map<Label, number>(classes.map((label, k) => [labelKey(label), k]));
  for (const [k, label] of classes.entries()) if (typeof label === "number") places.set(label, k);
  return (label) =>
    places.get(labelKey(label)) ??
    places.get(parseNumber(String(label))) ??
    places.get(parseNumber(String(label), ",")) ??
    -1;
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

/** Orders the classes, given the weight of each. The order of `found` does not matter. */
export function labellingFrom(
  column: string,
  found: readonly { readonly label: Label; readonly weight: number }[],
  positive?: Label,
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
  if (classes.length > MAX_CLASSES || (classes.length > 2 && numeric && !classes.map(Number).every(Number.isInteger)))
    throw new InputError(
      (option) =>
        `${where} has ${classes.length} values (${listed(classes, 3)}), which are not classes ` +
        `(at most ${MAX_CLASSES} words or whole numbers); name the column of classes with ${option("label")}`,
      { code: "data", column },
    );
  checkClasses(where, sorted);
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

function levelsOfLabel(table: Table, name: string) {
  const categories = categoriesOf(table, name);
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
export function findLabelling(table: Table, name: string, weights?: Float64Array, positive?: Label): Labelling {
  const column = columnOf(table, name);
  const { levels, codes } = levelsOfLabel(table, name);
  const totals = new Float64Array(levels.length);
  for (let row = 0; row < codes.length; row++) totals[codes[row]] += weights ? weights[row] : 1;
  // 1.1 and 1.10 stay texts, since as numbers they would be one class.
  const numeric =
    column.words.length === 0 &&
    !column.valueType &&
    new Set(levels.map((level) => plainNumber(level, column.mark))).size === levels.length;
  const typed = (level: string): Label => {
    if (numeric) return plainNumber(level, column.mark);
    return column.valueType === "boolean" && /^(true|false)$/.test(level) ? level === "true" : level;
  };
  const found = levels.map((level, k) => ({ label: typed(level), weight: totals[k] })).filter(({ weight }) => weight);
  if (found.length > 20 && found.length > table.rowCount / 2)
    throw new InputError(
      (option) =>
        `the label column ${describeValue(column.name)} has ${found.length} values in ${table.rowCount} rows, ` +
        `so they are not classes; name the column of classes with ${option("label")}`,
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
  return { ...labellingFrom(column.name, found, positive), ...(signed && { signed }) };
}

/** What may surprise a user about the classes that were found. */
export function labelNotices({ name, words }: Column, { classes }: Labelling): string[] {
  const where = `in the label column ${describeValue(name)}`;
  const blanks = classes.filter((label) => isUnknownWord(String(label)));
  const spellings = new Map(classes.map((label) => [labelKey(label), String(label)]));
  const variants = words.filter((word) => (spellings.get(labelKey(word)) ?? word) !== word);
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
        `${describeValue(levels[codes[row]])} is not one of the model's classes, ${listed(classes)}`,
      );
  }
  return result;
}

/** The class that each classifier tells from the rest: only the positive one, if there are two. */
export const targetsOf = ({ classes }: Labelling): number[] => (classes.length === 2 ? [1] : classes.map((_, k) => k));
