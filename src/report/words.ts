// Numbers and names, as a page spells them.
import { rounded } from "../linalg/rounding.js";
import { DAY } from "../table/dates.js";
import type { Origin } from "../table/table.js";

export const percent = (share: number, digits = 1) =>
  Number.isFinite(share) ? `${(100 * share).toFixed(digits)}%` : "-";

/** A share that the user chose, such as 97.5%. */
export const exactPercent = (share: number) => `${rounded(100 * share, 12)}%`;

/** With a true minus sign, and an exponent only for the very small and the very large. `padded` keeps the last zeros. */
export function number(value: number, digits = 3, { padded = false } = {}): string {
  const size = Math.abs(value);
  const text =
    size !== 0 && (size < 1e-4 || size >= 1e9)
      ? value.toExponential(digits - 1)
      : value.toLocaleString("en", { maximumSignificantDigits: digits, minimumSignificantDigits: padded ? digits : 1 });
  return text.replaceAll("-", "−").replace("Infinity", "∞");
}

export const count = (value: number) => value.toLocaleString("en", { maximumFractionDigits: 1 });

/** Cut in the middle, since long names tend to differ at their ends. */
export function shortened(name: unknown, most = 24): string {
  const letters = [...String(name)];
  if (letters.length <= most) return letters.join("");
  const head = Math.ceil((most - 1) / 2);
  return `${letters.slice(0, head).join("")}…${letters.slice(head + 1 - most).join("")}`;
}

const SYMBOLS = new Map(Object.entries({ c: "C", nu: "ν", alpha: "α", tau: "τ" }));

export const symbolOf = (parameter: string) => SYMBOLS.get(parameter) ?? parameter;

/** The letters of right-to-left scripts, and the marks that override a direction. */
const RIGHT_TO_LEFT =
  "[\\u0590-\\u08ff\\ufb1d-\\ufdff\\ufe70-\\ufefc\\u{10800}-\\u{10fff}\\u{1e800}-\\u{1efff}\\u202b\\u202e]";
const HAS_RIGHT_TO_LEFT = new RegExp(RIGHT_TO_LEFT, "u");
const QUOTE_OR_RUN = new RegExp(`"[^"]*"|${RIGHT_TO_LEFT}(?:[ _\\d]*${RIGHT_TO_LEFT})*`, "gu");

/** Sets each right-to-left name apart, as `bdi` does, so that it cannot reorder the words and numbers around it. */
export const isolated = (text: string) =>
  text.replace(QUOTE_OR_RUN, (part) => (HAS_RIGHT_TO_LEFT.test(part) ? `\u2068${part}\u2069` : part));

/** The folders on the way to a file are no business of the reader's. */
export const fileName = (source: string) => source.replace(/.*[/\\]/, "");

/** A number of days since 1970, as a date. */
export const dayName = (days: number) => new Date(DAY * days).toISOString().slice(0, 10);

const SHARES = [
  "accuracy",
  "balancedAccuracy",
  "recall",
  "precision",
  "rate",
  "meanProbability",
  "coverage",
  "alarmRate",
];
const AMOUNTS = ["cost", "rmse", "mae", "deviance", "pinball", "width"];

/** A share, an amount in the user's own units, or a plain figure. */
export function metricText(name: string, value: unknown): string {
  if (typeof value !== "number" || !Number.isFinite(value)) return "-";
  if (SHARES.includes(name)) return percent(value);
  return AMOUNTS.includes(name) ? number(value, 4) : value.toFixed(3).replace("-", "−");
}

/** A row's number as its file has it, or else counted from 1, and the heading that says which. */
export const rowNumber = (origin: Origin | undefined, row: number) => origin?.lines?.numbers[row] ?? row + 1;
export const rowHeading = (origin?: Origin) =>
  origin?.lines
    ? `${origin.lines.unit === "line" ? "Line" : "Row"} of ${fileName(origin.source)}`
    : "Row, the first being 1";
