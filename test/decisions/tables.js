import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseTable } from "../../dist/index.js";
import { randomNumbers } from "./random.js";

export const fixturePath = (name) => fileURLToPath(new URL(`../fixtures/${name}`, import.meta.url));
export const fixture = (name) => parseTable(readFileSync(fixturePath(name)), { name });

/** Loans whose risk rises with debt and falls with income. `age` and `region` tell nothing. */
export function loans(count, seed = 1) {
  const { uniform, normal } = randomNumbers(seed);
  return Array.from({ length: count }, () => {
    const [income, debt] = [normal(), normal()];
    return {
      income: Math.round(40_000 + 9000 * income),
      debt: 0.4 + 0.1 * debt,
      age: 40 + 10 * normal(),
      region: ["north", "south", "west"][Math.floor(3 * uniform())],
      outcome: uniform() < 1 / (1 + Math.exp(1.5 + 1.2 * income - 1.5 * debt)) ? "bad" : "good",
    };
  });
}

export const mean = (values) => values.reduce((a, b) => a + b, 0) / values.length;
