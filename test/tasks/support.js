import { randomNumbers } from "../decisions/random.js";

export { mean } from "../decisions/tables.js";
export const threads = 1;

export function rowsOf(count, seed, row) {
  const random = randomNumbers(seed);
  return Array.from({ length: count }, (_, i) => row(random, i));
}

/** A price of 50 + 10·a − 5·b, whose noise grows with a. `c` tells nothing. */
export const prices = (count, seed = 1) =>
  rowsOf(count, seed, ({ normal, uniform }) => {
    const [a, b, c] = [3 * uniform(), normal(), normal()];
    return { a, b, c, price: 50 + 10 * a - 5 * b + (1 + a) * normal() };
  });

/** Claims at a yearly rate of exp(a/2 − 1). */
export const policies = (count, seed = 1) =>
  rowsOf(count, seed, ({ normal, uniform }) => {
    const [a, b, c, years] = [normal(), normal(), normal(), 0.2 + 5 * uniform()];
    let claims = -1;
    for (let product = 1; product > Math.exp(-years * Math.exp(a / 2 - 1)); product *= uniform()) claims++;
    return { a, b, c, years, claims };
  });

/** Usual readings, in which b follows a. */
export const readings = (count, seed = 1) =>
  rowsOf(count, seed, ({ normal }) => {
    const a = normal();
    return { a, b: 100 + 10 * a + 5 * normal(), c: normal() };
  });

/** Three classes along a line, so that the middle one cannot be told from the rest by a line. */
export const grades = (count, seed = 1) =>
  rowsOf(count, seed, ({ normal }, i) => ({
    a: 3 * (i % 3) + normal(),
    b: normal(),
    c: normal(),
    grade: ["low", "middle", "top"][i % 3],
  }));
