// How people spell numbers. The patterns keep to what RE2 also accepts, so that SQL can be written from them.

export type DecimalMark = "." | ",";

/** These stand for a missing value anywhere but among categories. */
const UNKNOWN_WORDS = ["na", "n/a", "#n/a", "<na>", "nan", "null", "\\n", "?"];
/** Among numbers and dates, these do too. */
export const MISSING_WORDS = [...UNKNOWN_WORDS, ".", "none", "nat"];

/** Whether a word stands for a missing value in a column of numbers or dates. */
export const isMissingWord = (word: string) => word.length <= 4 && MISSING_WORDS.includes(word.toLowerCase());

/** Whether a word stands for a missing value even as a label. */
export const isUnknownWord = (word: string) => UNKNOWN_WORDS.includes(word.toLowerCase());

/** Digits with a leading zero, which may be a code and not an amount. */
export const isZeroPadded = (word: string) => /^0\d+$/.test(word);

/** Whether the mark in a plain number could also part thousands, as in 1.234. */
export const readsBothWays = (text: string) => /^[+-]?[1-9]\d{0,2}[.,]\d{3}$/.test(text);

const PLAIN = /^[+-]?(?:(?:0|[1-9]\d*)(?:\.\d*)?|\d*\.\d+)(?:e[+-]?\d+)?$/i;

/**
 * The value of a text that a double can stand in for, or NaN. That rules out what may be a code: 007, 12E3, and a whole
 * number past 2⁵³.
 */
export function plainNumber(text: string, mark: DecimalMark = "."): number {
  const pointed = mark === "." ? text : text.includes(".") ? "" : text.replace(",", ".");
  if (!PLAIN.test(pointed) || /^\d+e\d+$/i.test(text)) return Number.NaN;
  const value = Number(pointed);
  return Math.abs(value) > Number.MAX_SAFE_INTEGER && (!/[.e]/i.test(pointed) || !Number.isFinite(value))
    ? Number.NaN
    : value;
}

const SPACE = "[ \u00a0\u202f\u2009]";
const CODES = "USD|EUR|GBP|JPY|CNY|RMB|CHF|CAD|AUD|NZD|INR|BRL|MXN|SEK|NOK|DKK|PLN|CZK|HUF|ZAR|KRW|SGD|HKD|AED|TRY|RUB";
export const CURRENCY = `[A-Z]{0,3}[$€£¥₹₩₽₺₪₫₱₦฿]|${CODES}|(?:[Kk]r|Rs|Rp|Fr)\\.?|zł|Kč`;

/** The digits of a number under each decimal mark, with or without marks between thousands. */
const DIGITS = {
  ".": `(?:[1-9]\\d{0,2}(?:(?:,\\d{2})*(?:,\\d{3})+|(?:(?:${SPACE}|['’])\\d{3})+)|\\d+)(?:\\.\\d*)?|\\.\\d+`,
  ",": `(?:[1-9]\\d{0,2}(?:(?:\\.\\d{3})+|(?:(?:${SPACE}|['’])\\d{3})+)|\\d+)(?:,\\d*)?|,\\d+`,
};

const UNIT_BEFORE = `${CURRENCY}|[<>≤≥~]=?`;
const UNIT_AFTER = "[^-+−().,:/'’0-9 \u00a0\u202f\u2009][^-()0-9]{0,11}";

/**
 * A trimmed cell such as -1.5e3, 1,234.50, US$ 12, 7%, 21 kg, <5, (300) or 300.50-. Its seven groups are an opening
 * sign or bracket, a unit in front, a sign after that, the digits, the exponent, a unit behind, and a closing sign or
 * bracket.
 */
export function numberPattern(mark: DecimalMark, withUnits = true): string {
  const [before, after] = withUnits ? [`(?:(${UNIT_BEFORE})${SPACE}?)?`, `${SPACE}?(${UNIT_AFTER})?`] : ["()", "()"];
  return `^([-+−(]?)${before}([-+−(]?)(${DIGITS[mark]})([eE][-+]?\\d+)?${after}([-)]?)$`;
}

/** What the signs and brackets of a cell may spell, when they are joined. */
export const SIGNS = { positive: ["", "+"], negative: ["-", "−", "()"] };

const AMOUNT = { ".": new RegExp(numberPattern(".")), ",": new RegExp(numberPattern(",")) };
const IS_CURRENCY = new RegExp(`^(?:${CURRENCY})$`);
const LONGEST_NUMBER = 400;

export const isCurrency = (unit: string) => IS_CURRENCY.test(unit);

export interface Amount {
  /** A percentage is its fraction. */
  readonly value: number;
  /** Or "". */
  readonly unit: string;
}

export function parseAmount(text: string, mark: DecimalMark): Amount | undefined {
  const parts = text.length > LONGEST_NUMBER ? null : AMOUNT[mark].exec(text);
  if (!parts) return undefined;
  const [, opening, before = "", inner, digits, exponent = "", after = "", closing] = parts;
  const sign = opening + inner + closing;
  const isNegative = SIGNS.negative.includes(sign);
  // A whole number before a dash is left alone, since it may be a grade or an age band.
  if (!(isNegative || SIGNS.positive.includes(sign)) || (closing === "-" && !/[.,]/.test(digits))) return undefined;
  const unit = before + after;
  const plain = mark === "." ? digits.replace(/[^\d.]/g, "") : digits.replace(/[^\d,]/g, "").replace(",", ".");
  // Moving the exponent gives the double nearest to 0.07 for 7%, which a division need not.
  const size = Number(unit === "%" ? `${plain}e${Number(exponent.slice(1)) - 2}` : plain + exponent);
  return Number.isFinite(size) ? { value: isNegative ? -size : size, unit } : undefined;
}

/** Whether a unit leaves no doubt that its cell is a number. */
export const isUsualUnit = (unit: string) => unit === "" || unit === "%" || isCurrency(unit);

/** The value of a trimmed cell such as 1.5, 1,234.50, $12, 7% or (300), or NaN. */
export function parseNumber(text: string, mark: DecimalMark = "."): number {
  const amount = isZeroPadded(text) ? undefined : parseAmount(text, mark);
  return amount && isUsualUnit(amount.unit) ? amount.value : Number.NaN;
}
