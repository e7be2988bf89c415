// What a column's own cells prove about its decimal mark, and about the order of day and month.
import { type DateOrder, dateParts } from "./dates.js";
import { type DecimalMark, isMissingWord, isUsualUnit, parseAmount, readsBothWays } from "./numbers.js";
import { type Column, type Earlier, once, type Table, textAt } from "./table.js";

export interface Evidence<Choice> {
  readonly proven?: Choice;
  /** The first cell that reads both ways, such as 1,234 or 01/02/2024. */
  readonly open?: string;
}

const amountsUnder = (mark: DecimalMark) => once(({ words }) => words.map((word) => parseAmount(word, mark)));

/** Each word of a column as an amount under either mark, if it is one. */
export const AMOUNTS = { ".": amountsUnder("."), ",": amountsUnder(",") };

/** More different words than this are no markers of missing values. */
const MOST_MARKERS = 32;

/** A column of texts or keys proves nothing, which its first words show. */
const isWordy = (words: readonly string[]) =>
  words.length > MOST_MARKERS &&
  words.slice(0, MOST_MARKERS).every((word) => !parseAmount(word, ".") && !parseAmount(word, ",") && !dateParts(word));

const markInCells = once((column): Evidence<DecimalMark> & { readonly numeric: boolean } => {
  if (isWordy(column.words)) return { numeric: false };
  const { numbers, words, mark, places } = column;
  const plainVotes = Math.max(1.5, numbers.length - words.length);
  const votes = { ".": column.pointInText ? plainVotes : 0, ",": 0 };
  let open: string | undefined;
  // These cells share one mark, so the first that tells speaks for all.
  for (let row = 0; mark && row < numbers.length && !votes[mark]; row++) {
    const padded = typeof places === "object" ? places[row] : places;
    if (Number.isNaN(numbers[row]) || (!padded && Number.isInteger(numbers[row]))) continue;
    const text = textAt(column, row);
    if (readsBothWays(text)) open ??= text;
    else votes[mark] = plainVotes;
  }
  let others = 0;
  for (const [k, point] of AMOUNTS["."](column).entries()) {
    const word = words[k];
    const comma = /[.,]/.test(word) ? parseAmount(word, ",") : point;
    const amount = point ?? comma;
    if (!(amount && isUsualUnit(amount.unit)) && !isMissingWord(word)) others++;
    if (!point !== !comma) votes[point ? "." : ","]++;
    else if (point?.value !== comma?.value) open ??= word;
  }
  const proven = votes[","] > votes["."] ? "," : votes["."] ? "." : undefined;
  return { proven, open, numeric: others === 0 };
});

export function markEvidence(column: Column): Evidence<DecimalMark> {
  return column.earlier?.decimal ? { proven: column.earlier.decimal } : markInCells(column);
}

/** The mark that the table's columns of numbers agree on, if any of them proves one. */
export const commonMark = once(({ columns }: Table) => {
  const marks = new Set(columns.map((column) => markInCells(column).numeric && markEvidence(column).proven));
  return marks.has(".") === marks.has(",") ? undefined : marks.has(".") ? "." : ",";
});

export const orderEvidence = once(({ words, earlier }): Evidence<DateOrder> => {
  if (earlier?.dateOrder) return { proven: earlier.dateOrder };
  if (isWordy(words)) return {};
  let open: string | undefined;
  for (const word of words) {
    const { first = 0, second = 0 } = (/^\D*\d\d?[-/.] ?\d/.test(word) && dateParts(word)) || {};
    if (+first > 12 !== +second > 12) return { proven: +first > 12 ? "dmy" : "mdy", open };
    if (+first !== +second && +first <= 12) open ??= word;
  }
  return { open };
});

/** Between commas, a bare 1.234 is in no doubt. */
function hasOpenMark({ conventions }: Table, column: Column): boolean {
  if (conventions?.decimal || (!conventions?.anyMark && column.words.length === 0)) return false;
  const { proven, open } = markEvidence(column);
  return (
    !proven &&
    open !== undefined &&
    (conventions?.anyMark || column.words.includes(open)) &&
    markInCells(column).numeric
  );
}

function hasOpenOrder({ conventions }: Table, column: Column): boolean {
  const { proven, open } = orderEvidence(column);
  return !conventions?.dateOrder && !proven && open !== undefined;
}

/** Whether a batch has cells that read both ways, in a column that no batch has yet given up on. */
export const isUnsettled = (table: Table) =>
  table.columns.some(
    (column) =>
      (!column.earlier?.openDecimal && hasOpenMark(table, column)) ||
      (!column.earlier?.openOrder && hasOpenOrder(table, column)),
  );

/** What the batches after this one must keep to. */
export function settledBy(table: Table, column: Column): Earlier {
  const { earlier } = column;
  const isOpen = hasOpenMark(table, column);
  const decimal = earlier?.openDecimal ? undefined : isOpen ? commonMark(table) : markEvidence(column).proven;
  const openOrder = earlier?.openOrder || hasOpenOrder(table, column);
  const dateOrder = openOrder ? undefined : orderEvidence(column).proven;
  return { decimal, openDecimal: earlier?.openDecimal || (isOpen && !decimal), dateOrder, openOrder };
}
