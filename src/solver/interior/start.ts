import type { Address } from "../../linalg/workspace.js";
import type { Solution } from "./newton.js";
import type { Operator } from "./operator.js";
import type { Scaling } from "./scaling.js";

const TUNE = (globalThis as unknown as { TUNE: Record<string, number> }).TUNE ?? {};

/**
 * Weighs the rows' barriers and places a point on that weighted central path, with x = 0. The few rows beside the
 * losses get more weight than the many, so that they are not driven to their boundaries early.
 */
export function placeStart(
  operator: Operator,
  scaling: Scaling,
  { s, z }: Solution,
  weights: Address,
  p?: Float64Array,
) {
  const { workspace, layout, matrix, constants } = operator;
  const { f64, simd } = workspace;
  const light = 1 / matrix.rows;
  const heavy = light * Math.max(1, Math.sqrt(matrix.rows / Math.max(1, matrix.cols))) * (TUNE.heavy ?? 1);
  const weight = workspace.view(weights, layout.rowCount).fill(heavy);
  for (const { block, rows, cones } of layout.blocks.values())
    if (block.side === "loss")
      for (const { offset } of [...rows, ...cones.flatMap((cone) => cone.rows)])
        weight.fill(light, offset, offset + block.size);
  weight.fill(0, layout.quadraticStart, layout.coneStart);
  void p;

  const level = TUNE.level ?? 1;
  let totalWeight = heavy;
  for (let i = 0; i < layout.rowCount; i++) {
    const slack = Math.max(1, Math.abs(f64[constants / 8 + i]));
    f64[s / 8 + i] = slack;
    f64[z / 8 + i] = (level * weight[i]) / slack;
    totalWeight += weight[i];
  }
  const [at, quadratics] = [8 * layout.quadraticStart, layout.coneStart - layout.quadraticStart];
  simd.copy(s + at, constants + at, quadratics);
  simd.orthantPull(z + at, 0, z + at, scaling.diagonal + at, s + at, quadratics);
  for (const { offset, size, exponent } of layout.cones)
    simd.coneStart(s + 8 * offset, z + 8 * offset, weights + 8 * offset, level, exponent, size);
  return { tauWeight: heavy, totalWeight, kappa: level * heavy };
}
