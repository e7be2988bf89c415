// How people spell dates. A date's value is its days since 1970-01-01 in UTC.

/** Which of day and month comes first in a date such as 01/02/2024. */
export type DateOrder = "dmy" | "mdy";

const MONTHS = "january february march april may june july august september october november december".split(" ");
const TIME = /(?:T|,?\s+)(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?\s?([ap]m)?\s?(?:Z|UTC|([+-])(\d\d):?(\d\d)?)?$/i;
const YEAR_FIRST = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)$/;
const YEAR_LAST = /^(\d\d?)(?:\/(\d\d?)\/(\d{4}|\d\d)|[-.] ?(\d\d?)[-.] ?(\d{4})|[-.](\d\d)[-.](\d\d))$/;
const DAY_THEN_NAME = /^(\d\d?)(?:st|nd|rd|th|\.)?[- ]?([a-z]{3,9})\.?,?[- ]?(\d{4}|\d\d)$/i;
const NAME_THEN_DAY = /^([a-z]{3,9})\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})$/i;
const DAY = 86_400_000;

const monthNamed = (name: string) => MONTHS.findIndex((month) => month.startsWith(name.toLowerCase())) + 1;

function days(year: string, month: number, day: number): number {
  // Two-digit years turn at 1969, as in POSIX.
  const fullYear = year.length > 2 ? +year : +year + (+year < 69 ? 2000 : 1900);
  const date = new Date(Date.UTC(fullYear, month - 1, day));
  return date.getUTCMonth() === month - 1 && date.getUTCDate() === day ? date.getTime() / DAY : Number.NaN;
}

function parseDay(text: string, order: DateOrder): number {
  const iso = YEAR_FIRST.exec(text);
  if (iso) return days(iso[1], +iso[2], +iso[3]);
  const [, first, second, year] = YEAR_LAST.exec(text)?.filter(Boolean) ?? [];
  if (year) return order === "dmy" ? days(year, +second, +first) : days(year, +first, +second);
  const british = DAY_THEN_NAME.exec(text);
  if (british) return days(british[3], monthNamed(british[2]), +british[1]);
  const american = NAME_THEN_DAY.exec(text);
  return american ? days(american[3], monthNamed(american[1]), +american[2]) : Number.NaN;
}

/** NaN if the word is no date. A time without a zone is taken as UTC. */
export function parseDate(word: string, order: DateOrder): number {
  if (word.length > 50) return Number.NaN;
  const time = TIME.exec(word);
  if (!time) return parseDay(word, order);
  const [, hour, minute, second = 0, half, sign, zoneHours = 0, zoneMinutes = 0] = time;
  if (+hour > 24 || +minute > 59 || +second >= 61) return Number.NaN;
  const hours = half ? (+hour % 12) + (half.toLowerCase() === "pm" ? 12 : 0) : +hour;
  const zone = (sign === "-" ? -1 : 1) * (60 * +zoneHours + +zoneMinutes);
  return parseDay(word.slice(0, time.index), order) + (60 * (60 * hours + +minute - zone) + +second) / 86_400;
}

export const isDate = (word: string) => !Number.isNaN(parseDate(word, "dmy")) || !Number.isNaN(parseDate(word, "mdy"));

/** The order that the words prove, or else the first word that could be read either way. */
export function findDateOrder(words: readonly string[]): { order?: DateOrder; ambiguous?: string } {
  let ambiguous: string | undefined;
  for (const word of words) {
    if (/^\d{4}/.test(word)) continue;
    const [dayFirst, monthFirst] = [parseDate(word, "dmy"), parseDate(word, "mdy")];
    if (Object.is(dayFirst, monthFirst)) continue;
    if (Number.isNaN(monthFirst)) return { order: "dmy" };
    if (Number.isNaN(dayFirst)) return { order: "mdy" };
    ambiguous ??= word;
  }
  return { ambiguous };
}
