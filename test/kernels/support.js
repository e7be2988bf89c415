// Kernels from their definitions, and data to try them on.
import { randomFrom } from "../support/problems.js";

const dot = (a, b) => a.reduce((sum, value, j) => sum + value * b[j], 0);

export function kernelValue({ type, gamma, degree, coef0 }, x, z) {
  if (type === "rbf") return Math.exp(-gamma * x.reduce((sum, value, j) => sum + (value - z[j]) ** 2, 0));
  return type === "linear" ? dot(x, z) : (gamma * dot(x, z) + coef0) ** degree;
}

export const gramOf = (kernel, rows, others = rows) => rows.map((x) => others.map((z) => kernelValue(kernel, x, z)));

/** Classes on either side of a noisy curved boundary. A share `density` of the entries is not 0. */
export function curved(rows, cols, { seed = 1, density = 1 } = {}) {
  const { normal, chance } = randomFrom(seed);
  const x = Array.from({ length: rows }, () => Array.from({ length: cols }, () => (chance(density) ? normal() : 0)));
  const side = (row) => row[0] * row.at(-1) + Math.sin(2 * row[cols >> 1]) + 0.3 * normal();
  return { x, y: x.map((row, i) => (i < 2 ? 2 * i - 1 : Math.sign(side(row)))) };
}

export function compressed(x) {
  const entries = x.map((row) => row.flatMap((value, j) => (value === 0 ? [] : [[j, value]])));
  const indptr = [0];
  for (const row of entries) indptr.push(indptr.at(-1) + row.length);
  const flat = entries.flat();
  return { rows: x.length, cols: x[0].length, indptr, indices: flat.map(([j]) => j), values: flat.map(([, v]) => v) };
}
