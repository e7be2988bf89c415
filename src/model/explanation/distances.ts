// Why an RBF model finds a row unusual. Its score falls towards each support row z_i, so column j answers for the share
// Σ_i p_i·(x_j − z_ij)² of the row's distance, where p_i ∝ |coefficient_i|·k(x, z_i) (Kauffmann, Müller and Montavon, 2020).
import { type DenseRows, eachEntry } from "../../linalg/rows.js";
import type { KernelData } from "../kernel-data.js";

/** For each prepared column, its share in how far a row of `x` lies from the support rows near it. */
export function distanceShares({ supportRows, coefficients }: KernelData, gamma: number, x: DenseRows, row: number) {
  const own = new Float64Array(x.cols);
  eachEntry(x, row, (j, value) => {
    own[j] = value;
  });
  // ‖x − z‖² is ‖x‖², which all support rows share, plus a sum over the entries of z.
  const logs = coefficients.map((coefficient, i) => {
    let log = Math.log(Math.abs(coefficient));
    eachEntry(supportRows, i, (j, z) => {
      log -= gamma * z * (z - 2 * own[j]);
    });
    return log;
  });
  const top = logs.reduce((a, b) => Math.max(a, b));
  const parts = new Float64Array(x.cols);
  for (const [i, log] of logs.entries()) {
    const p = Math.exp(log - top);
    eachEntry(supportRows, i, (j, z) => {
      parts[j] += p * z * (z - 2 * own[j]);
    });
  }
  const mass = logs.reduce((total, log) => total + Math.exp(log - top), 0);
  const squares = parts.map((part, j) => Math.max(0, own[j] ** 2 + part / mass));
  const distance = squares.reduce((a, b) => a + b) || 1;
  return squares.map((square) => square / distance);
}
