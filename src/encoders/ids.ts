// Tells ids from measurements and categories. An id says nothing about a new row, yet it can seem to: in a file that is
// sorted by its label, the row number separates the classes.
import type { Categories } from "../table/cells.js";
import type { Column } from "../table/table.js";

/** Fewer distinct values prove nothing. */
const FEWEST_IDS = 10;

/** "LoanID" and "loan_id" both give "loan id". */
export const wordsOfName = (name: string) =>
  name
    .replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ")
    .replace(/[\s_.-]+/g, " ")
    .trim()
    .toLowerCase();

/** With what row numbers are called once pandas or R has saved them. */
const ID_NAME = /(^| )(id|uid|uuid)$|^id |^(index|idx|row ?(names?|num(ber)?)?|unnamed: \d+|level 0|index level \d+)$/;
/** These may also name a count or a grade. */
const NUMBER_NAME = /(^| )(no|nr|num|number|key|ref|seq|serial|code)$|#$|^$/;
const CODE_NAME = /zip|post ?code|postal|phone|account|iban|ssn|sku|card/;
const TIME_NAME = /(^| )(date|time|timestamp|year|yr|month|week|day|hour|period|epoch|ts)s?( |$)/;

/** Years, 202401, 20240131, and seconds or milliseconds since 1970 at steps of a minute or more. */
function areDates(name: string, first: number, last: number, step: number): boolean {
  const both = (test: (value: number) => boolean) => test(first) && test(last);
  if (TIME_NAME.test(name)) return true;
  if (both((value) => /^(19|20)\d\d((0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])?)?$/.test(String(value)))) return true;
  return [1, 1000].some((unit) => step >= 60 * unit && both((value) => value > 6e8 * unit && value < 25e8 * unit));
}

/** How the cells go from each row to the next, or nothing if they are not integers that mostly move in `direction`. */
function stepsOf(values: Float64Array, direction: 1 | -1, mostRepeats: number) {
  let [first, last, repeats, rises, sum, squares] = [Number.NaN, Number.NaN, 0, 0, 0, 0];
  const peaks: number[] = [];
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (Number.isNaN(value)) continue;
    if (!Number.isInteger(value)) return undefined;
    const step = direction * (value - last);
    if (step < 0 && peaks.push(last) > Math.min(values.length, 200 + row) / 20) return undefined;
    if (step === 0 && ++repeats > mostRepeats * (rises + 50)) return undefined;
    if (step > 0) [rises, sum, squares] = [rises + 1, sum + step, squares + step * step];
    if (Number.isNaN(first)) first = value;
    last = value;
  }
  return rises + 1 < FEWEST_IDS ? undefined : { first, last, repeats, rises, sum, squares, peaks };
}

/**
 * The steps of a sorted measurement are about exponential, so they vary by as much as their mean, give or take 1/√n.
 * A counter's vary far less. One that repeats must step by the same amount each time, and too often for chance.
 */
function areEven({ repeats, rises, sum, squares }: NonNullable<ReturnType<typeof stepsOf>>): boolean {
  const variation = (count: number) => Math.sqrt(Math.max(0, (squares * count) / sum ** 2 - 1));
  const steps = repeats + rises;
  if (variation(steps) <= Math.min(0.8, Math.max(0.01, 1 - 3 / Math.sqrt(steps)))) return true;
  return rises >= Math.max(50, steps / 3) && variation(rises) < 0.01;
}

function countsRows(name: string, values: Float64Array): boolean {
  const mostRepeats = ID_NAME.test(name) ? Infinity : 10;
  const steps = stepsOf(values, 1, mostRepeats) ?? stepsOf(values, -1, mostRepeats);
  if (!steps) return false;
  const { first, last, rises, sum, peaks } = steps;
  if (ID_NAME.test(name)) return true;
  if (areDates(name, first, last, sum / rises)) return false;
  if (NUMBER_NAME.test(name) && rises >= values.length / 10) return true;
  // A count that ends at the same value again is a cycle, such as the hours or a grid.
  const isCycle = peaks.length > values.length / 100 || new Set([...peaks, last]).size <= peaks.length;
  return !isCycle && areEven(steps);
}

/** More codes than months, hours or districts have. */
export const MOST_CODES = 100;

const areWhole = (values: Float64Array) => values.every((value) => !(value % 1));

/** Whether integers stand for things, as those of `store_id` do, so that their size means nothing. */
export const areKeys = (name: string, values: Float64Array) => /(^| )id$/.test(wordsOfName(name)) && areWhole(values);

/** Why a column of numbers is an id, if it is one. Being distinct, or in order, is not enough. */
export function numberIdReason({ name, rowNames }: Column, values: Float64Array): string | undefined {
  if (values.length < FEWEST_IDS) return undefined;
  const words = wordsOfName(name);
  if (rowNames && values.every(Number.isInteger)) return "an id: the file's index";
  if (ID_NAME.test(words) && areWhole(values)) {
    const filled = values.filter((value) => !Number.isNaN(value));
    const most = areKeys(name, values) ? Math.min(MOST_CODES, filled.length / 4) : 0.9 * filled.length;
    if (new Set(filled).size >= Math.max(FEWEST_IDS, most)) return "an id: integers, named as one";
  }
  return countsRows(words, values) ? "an id: integers that count the rows" : undefined;
}

/** The filled cells, their distinct values, and the cells whose value has at most three rows. */
export function distinctness({ levels, codes }: Categories) {
  const counts = new Int32Array(levels.length);
  for (let row = 0; row < codes.length; row++) counts[codes[row]]++;
  const own = counts.subarray(+(levels[0] === ""));
  const cells = (most: number) => own.reduce((total, count) => total + (count <= most ? count : 0), 0);
  return { filled: cells(Infinity), distinct: own.length, rare: cells(3) };
}

/** As many levels as there are states may each be rare in a small table, and still be worth learning. */
const MOST_RARE_LEVELS = 60;

export const isNamedAsCode = (name: string) =>
  [ID_NAME, NUMBER_NAME, CODE_NAME].some((pattern) => pattern.test(wordsOfName(name)));

/** Why a column of words is an id, if it is one. */
export function textIdReason(name: string, categories: Categories): string | undefined {
  const { filled, distinct, rare } = distinctness(categories);
  if (distinct < FEWEST_IDS) return undefined;
  if (distinct > 0.9 * filled) return "an id: unique text";
  const isPersonal = ID_NAME.test(wordsOfName(name)) || categories.levels.at(-1)?.includes("@");
  const isId =
    rare >= filled / 2 &&
    (isPersonal || (distinct > Math.max(MOST_RARE_LEVELS, 0.4 * filled) && rare >= (2 / 3) * filled));
  return isId ? "an id: each value has only a few rows" : undefined;
}
