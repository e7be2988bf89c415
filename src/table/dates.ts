// How people spell dates. A date's value is its days since 1970-01-01 in UTC. The patterns keep to what RE2 also
// accepts, so that SQL can be written from them.

/** Which of day and month comes first in a date such as 01/02/2024. */
export type DateOrder = "dmy" | "mdy";

/** `first` and `second` are the day and the month in either order, and `half` is the a or p of am and pm. */
export type DateField = (typeof TIME_FIELDS)[number] | "year" | "month" | "monthName" | "day" | "first" | "second";

export interface DatePattern {
  /** Matches a whole cell, trimmed and in lower case. */
  readonly source: string;
  /** What each group holds. A day that is left out is the 1st, and a time alone falls on 1970-01-01. */
  readonly fields: readonly DateField[];
}

/** A month is told by its first three letters. */
export const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/** Hours ahead of UTC: the names of RFC 5322, and others that have one meaning. */
export const ZONES: Readonly<Record<string, number>> = {
  ...{ z: 0, utc: 0, gmt: 0, est: -5, edt: -4, cst: -6, cdt: -5, mst: -7, mdt: -6, pst: -8, pdt: -7 },
  ...{ wet: 0, west: 1, bst: 1, cet: 1, cest: 2, eet: 2, eest: 3, jst: 9, kst: 9, aest: 10, aedt: 11 },
};

const SPACE = "[ \u00a0\u202f]";
const TIME_FIELDS = ["hour", "minute", "seconds", "half", "zone", "zoneSign", "zoneHours", "zoneMinutes"] as const;
const TIME =
  `(\\d\\d?):(\\d\\d)(?::(\\d\\d(?:\\.\\d+)?))?${SPACE}?(?:([ap])\\.?m\\.?)?` +
  ` ?(${Object.keys(ZONES).join("|")})?(?:([+-])(\\d\\d):?(\\d\\d)?)?`;
const WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\\.?,? )?";
const NAME =
  "(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|" +
  "nov(?:ember)?|dec(?:ember)?)\\.?";
const [N, NTH, YEAR] = ["(\\d\\d?)", "(\\d\\d?)(?:st|nd|rd|th|\\.)?", "(\\d{4}|\\d\\d)"];

const whole = (source: string, ...fields: DateField[]): DatePattern => ({ source: `^${source}$`, fields });
const timed = (day: string, ...fields: DateField[]) =>
  whole(`${WEEKDAY}${day}(?:(?:t|:|,?${SPACE}+)${TIME})?`, ...fields, ...TIME_FIELDS);

/** By a name that the model file records. No cell matches two of them. */
export const DATE_PATTERNS = {
  "y-m-d": timed(`(\\d{4})[-/.年]${N}[-/.月]${N}日?`, "year", "month", "day"),
  "n/n/y": timed(`${N}/${N}/${YEAR}`, "first", "second", "year"),
  "n.n.yyyy": timed(`${N}[-.] ?${N}[-.] ?(\\d{4})`, "first", "second", "year"),
  // With fewer digits, this would take in version numbers.
  "n.nn.yy": timed(`${N}[-.](\\d\\d)[-.](\\d\\d)`, "first", "second", "year"),
  "d mon y": timed(`${NTH}[-/ ]?${NAME},?[-/ ]?${YEAR}`, "day", "monthName", "year"),
  "mon d y": timed(`${NAME}[-/ ]${NTH},?[-/ ]${YEAR}`, "monthName", "day", "year"),
  "y mon d": timed(`(\\d{4})[-/ ]${NAME}[-/ ]${N}`, "year", "monthName", "day"),
  "mon y": whole(`${NAME}[-/ ]?${YEAR}`, "monthName", "year"),
  "y-m": whole("((?:19|20)\\d\\d)[-/m](\\d\\d)", "year", "month"),
  "m/y": whole(`${N}[-/]((?:19|20)\\d\\d)`, "month", "year"),
  time: whole(TIME, ...TIME_FIELDS),
} satisfies Record<string, DatePattern>;

export type DatePatternName = keyof typeof DATE_PATTERNS;

/** The fields of a cell, as it spells them. */
export type DateParts = { readonly pattern: DatePatternName } & { readonly [field in DateField]?: string };

/** The first year that two digits stand for in POSIX. */
export const POSIX_FIRST_YEAR = 1969;
/** In milliseconds. */
export const DAY = 86_400_000;
const LONGEST_DATE = 60;

const MATCHERS = Object.entries(DATE_PATTERNS).map(([pattern, { source, fields }]) => ({
  pattern,
  fields,
  regex: new RegExp(source),
}));

export function dateParts(word: string): DateParts | undefined {
  if (word.length > LONGEST_DATE || !/\d/.test(word)) return undefined;
  const text = word.toLowerCase();
  for (const { pattern, fields, regex } of MATCHERS) {
    const groups = regex.exec(text);
    if (!groups) continue;
    const parts: Record<string, string> = { pattern };
    for (let k = 0; k < fields.length; k++) if (groups[k + 1]) parts[fields[k]] = groups[k + 1];
    return parts as DateParts;
  }
  return undefined;
}

/** The one among the hundred years from `firstYear` that ends in these two digits. */
export const yearFrom = (firstYear: number, digits: number) => firstYear + ((digits + 100 - (firstYear % 100)) % 100);

function secondsOf(parts: DateParts): number {
  const { hour, minute = "", seconds = "", half, zone = "z", zoneSign, zoneHours = 0, zoneMinutes = 0 } = parts;
  if (hour === undefined) return 0;
  if (+hour > 24 || +minute > 59 || +seconds >= 61) return Number.NaN;
  const hours = half ? (+hour % 12) + (half === "p" ? 12 : 0) : +hour;
  const ahead = 60 * ZONES[zone] + (zoneSign === "-" ? -1 : 1) * (60 * +zoneHours + +zoneMinutes);
  return 60 * (60 * hours + +minute - ahead) + +seconds;
}

/** NaN if there is no such day or time. A time without a zone is taken as UTC. */
export function daysOf(parts: DateParts, order: DateOrder, firstYear = POSIX_FIRST_YEAR): number {
  const { year = "1970", monthName, first, second } = parts;
  const day = +(parts.day ?? (order === "dmy" ? first : second) ?? 1);
  const month = monthName
    ? MONTHS.indexOf(monthName.slice(0, 3))
    : +(parts.month ?? (order === "dmy" ? second : first) ?? 1) - 1;
  const date = new Date(0);
  date.setUTCFullYear(year.length > 2 ? +year : yearFrom(firstYear, +year), month, day);
  if (date.getUTCMonth() !== month || date.getUTCDate() !== day) return Number.NaN;
  return date.getTime() / DAY + secondsOf(parts) / 86_400;
}

/** NaN if the word is no date. */
export function parseDate(word: string, order: DateOrder, firstYear?: number): number {
  const parts = dateParts(word);
  return parts ? daysOf(parts, order, firstYear) : Number.NaN;
}

/** Whether there is such a day and time, in either order of day and month. */
export const exists = (parts: DateParts) => !(Number.isNaN(daysOf(parts, "dmy")) && Number.isNaN(daysOf(parts, "mdy")));

export function isDate(word: string): boolean {
  const parts = dateParts(word);
  return parts !== undefined && exists(parts);
}
