// Decimal text to the nearest double. It is quicker than `Number`, and needs no string of its own.

import { shapeOf } from "../../table/builder.js";

const [PLUS, MINUS, ZERO, LOWER_E] = [43, 45, 48, 101];
/** The powers of ten that are exact doubles. */
const POWERS = Float64Array.from({ length: 23 }, (_, k) => Number(`1e${k}`));
const SPLITTER = 2 ** 27 + 1;

/** a·b − product exactly, where product is a·b rounded (Dekker). */
function productError(a: number, b: number, product: number): number {
  const aHigh = SPLITTER * a - (SPLITTER * a - a);
  const bHigh = SPLITTER * b - (SPLITTER * b - b);
  return aHigh * bHigh - product + aHigh * (b - bHigh) + (a - aHigh) * bHigh + (a - aHigh) * (b - bHigh);
}

/** (head·shift + tail)/divisor in twice the precision, or NaN if it lies too near a tie to round for sure. */
function longQuotient(head: number, shift: number, tail: number, divisor: number): number {
  const top = head * shift;
  const high = top + tail;
  const low = top - high + tail + productError(head, shift, top);
  const quotient = high / divisor;
  const back = quotient * divisor;
  const rest = (high - back - productError(quotient, divisor, back) + low) / divisor;
  const value = quotient + rest * (1 + 1e-9);
  return value === quotient + rest * (1 - 1e-9) ? value : Number.NaN;
}

const codeAt = (text: string, at: number) => (at < text.length ? text.charCodeAt(at) : 0);

/**
 * Reads a number such as -12.5e3 into `out[slot]`, and returns where it ends. Writes NaN for what the caller must read
 * as text: what `plainNumber` might decline, or a number beyond the exact methods here. Its `shapeOf` goes to `shapes`.
 */
export function scanNumber(
  text: string,
  from: number,
  mark: number,
  out: Float64Array,
  slot: number,
  shapes?: Uint8Array,
): number {
  let at = from;
  let code = codeAt(text, at);
  // Signs come at random, so they are handled without a branch.
  const negative = +(code === MINUS);
  at += negative | +(code === PLUS);
  const start = at;
  // The first nine significant digits fit an integer; the others go to `tail`.
  let head = 0;
  let tail = 0;
  let tailDigits = 0;
  let point = -1;
  for (code = codeAt(text, at); ; code = codeAt(text, ++at)) {
    const digit = code - ZERO;
    if (digit >>> 0 > 9) {
      if (code !== mark || point >= 0) break;
      point = at;
    } else if (head < 1e8) head = (Math.imul(head, 10) + digit) | 0;
    else {
      tail = tail * 10 + digit;
      tailDigits++;
    }
  }
  let valid = point < 0 ? at > start && (at === start + 1 || codeAt(text, start) !== ZERO) : at > start + 1;
  let exponent = point < 0 ? 0 : point + 1 - at;
  const hasExponent = (code | 32) === LOWER_E && valid;
  if (shapes) shapes[slot] = hasExponent ? 0 : shapeOf(-exponent | 0, codeAt(text, at - 1) === ZERO);
  if (hasExponent) {
    const sign = codeAt(text, ++at);
    const signed = sign === MINUS || sign === PLUS;
    if (signed) at++;
    const first = at;
    let power = 0;
    for (; (codeAt(text, at) - ZERO) >>> 0 < 10 && power < 1000; at++) power = 10 * power + codeAt(text, at) - ZERO;
    exponent += sign === MINUS ? -power : power;
    valid = at > first && (signed || point >= 0);
  }

  let value = Number.NaN;
  if (valid && exponent >= -22 && exponent <= 22) {
    // Up to 15 digits are exact, so one operation rounds correctly.
    if (tailDigits <= 6) {
      const digits = head * POWERS[tailDigits] + tail;
      value = exponent > 0 ? digits * POWERS[exponent] : digits / POWERS[-exponent | 0];
    } else if (tailDigits <= 15 && exponent < 0)
      value = longQuotient(head, POWERS[tailDigits], tail, POWERS[-exponent | 0]);
  }
  out[slot] = value * (1 - 2 * negative);
  return at;
}
