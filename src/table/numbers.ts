// How people spell numbers.

export type DecimalMark = "." | ",";

export const MISSING_WORDS = ["na", "n/a", "#n/a", "nan", "null", "?"];
const PLAIN = /^[+-]?(?:(?:0|[1-9]\d*)(?:\.\d*)?|\.\d+|\d+\.\d+)(?:e[+-]?\d+)?$/i;
const DECORATED = /^([+-]?)(?:[$€£¥]\s?)?([+-]?)(.+?)\s?([$€£¥%]?)$/;
/** (300), or 300.50-. A whole number before a dash is left alone, since it may be a grade or an age band. */
const LEDGER_NEGATIVE = /^(?:\((.*)\)|(.*[.,]\d+)-)$/;
const GROUPED = {
  ".": /^[1-9]\d{0,2}(?:(?:,\d{2})*(?:,\d{3})+|(?:[\s'’]\d{3})+)(?:\.\d*)?$/,
  ",": /^[1-9]\d{0,2}(?:(?:\.\d{3})+|(?:[\s'’]\d{3})+)(?:,\d*)?$/,
};
const LONGEST_NUMBER = 400;

/** Whether a word stands for a missing value in a column of numbers or dates. */
export const isMissingWord = (word: string) => word.length <= 4 && MISSING_WORDS.includes(word.toLowerCase());

/** Digits with a leading zero, which are a code and not an amount. */
export const isZeroPadded = (word: string) => /^0\d+$/.test(word);

/** The value of a trimmed cell such as 1.5, 1,234.50, $12, 7% or (300), or NaN. */
export function parseNumber(text: string, mark: DecimalMark = "."): number {
  if (mark === "." && PLAIN.test(text)) return Number(text);
  if (text.length > LONGEST_NUMBER || !/\d/.test(text)) return Number.NaN;
  const parts = DECORATED.exec(text.replace("−", "-").replace(LEDGER_NEGATIVE, "-$1$2"));
  if (!parts) return Number.NaN;
  let digits = parts[3];
  if (GROUPED[mark].test(digits)) digits = digits.replace(mark === "." ? /[^\d.]/g : /[^\d,]/g, "");
  if (mark === ",") digits = digits.includes(".") ? "" : digits.replace(",", ".");
  const plain = parts[1] + parts[2] + digits;
  if (!PLAIN.test(plain)) return Number.NaN;
  // Moving the exponent gives the double nearest to 0.07 for 7%, which a division need not.
  return Number(parts[4] === "%" ? `${plain}e-2` : plain);
}
