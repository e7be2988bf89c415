import { uniform } from "../exports/models.js";

export const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

/** Repeatable draws. */
export function draws(seed) {
  const random = uniform(seed);
  const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  return {
    random,
    normal,
    pick: (values) => values[Math.floor(random() * values.length)],
    /** A label with the given log-odds. */
    label: (logOdds) => (random() < 1 / (1 + Math.exp(-logOdds)) ? "yes" : "no"),
  };
}

/** The rows with one column changed. */
export const changed = (rows, column, change) => rows.map((row, i) => ({ ...row, [column]: change(row[column], i) }));
