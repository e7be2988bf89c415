import { fit } from "../../src/index.js";

/** Repeatable numbers in [0, 1). */
export function uniform(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

/** Three numeric columns on different scales, and a label from `classes` that depends on them. */
export function numericRows(classes, count = 150) {
  const random = uniform(classes.length);
  return Array.from({ length: count }, () => {
    const [a, b, c] = [random(), random(), random()];
    const mixed = (a + b + 0.4 * c * c + 0.6 * random()) / 3;
    const place = Math.max(0, Math.min(classes.length - 1, Math.floor((2 * mixed - 0.5) * classes.length)));
    return { a: 1000 * a + 5000, b: b - 3, c, label: classes[place] };
  });
}

/** A model with probabilities, from a calibration that is set by hand. */
export const calibratedFit = async (rows, options) =>
  (await fit(rows, options)).with({ calibration: { slope: 1.7, offset: -0.4 } });
