import type { Barriers } from "./barriers.js";
import type { Operator } from "./operator.js";
import type { Scaling } from "./scaling.js";
import type { Solution } from "./step-solver.js";

/** Where the method starts. */
export interface InitialPoint {
  /** The slacks of the rows on the losses and on the weights. */
  readonly lossUnit: number;
  readonly weightUnit?: number;
  /** A weight for each loss's barrier, with mean about 1. */
  readonly emphasis?: Float64Array;
}

/**
 * Weighs the rows' barriers and places a point on that weighted central path, with x = 0. The few rows beside the
 * losses get more weight than the many, so that they are not driven to their boundaries early. Returns κ.
 */
export function placeStart(
  operator: Operator,
  scaling: Scaling,
  { s, z }: Solution,
  barriers: Barriers,
  { lossUnit, weightUnit = 1, emphasis }: InitialPoint,
): number {
  const { workspace, layout, matrix, constants } = operator;
  const weights = barriers.even;
  const light = 1 / matrix.rows;
  const heavy = light * Math.max(1, Math.sqrt(matrix.rows / Math.max(1, matrix.cols)));
  const weight = weights.values.fill(heavy);
  const slacks = s.values.fill(weightUnit);
  for (const { expression, offset } of layout.scalarRows)
    if ([...expression.terms.keys()].some(({ block }) => block?.side === "loss")) slacks[offset] = lossUnit;
  for (const { block, rows, cones } of layout.blocks.values()) {
    if (block.side === "weight") continue;
    for (const { offset } of [...rows, ...cones.flatMap((cone) => cone.rows)]) {
      slacks.fill(lossUnit, offset, offset + block.size);
      weight.fill(light, offset, offset + block.size);
      if (emphasis) for (let i = 0; i < block.size; i++) weight[offset + i] *= emphasis[block.indices?.[i] ?? i];
    }
  }
  weight.fill(0, layout.equationStart, layout.coneStart);

  const [given, multipliers] = [constants.values, z.values];
  for (let i = 0; i < layout.rowCount; i++) {
    slacks[i] = Math.max(slacks[i], Math.abs(given[i]));
    multipliers[i] = (lossUnit * weight[i]) / slacks[i];
  }
  layout.equationPart(s).fill(0);
  layout.quadraticPart(s).assign(layout.quadraticPart(constants));
  scaling.tieQuadratics(s, z);
  for (const { offset, size, exponent } of layout.cones)
    workspace.simd.coneStart(
      s.addressOf(offset),
      z.addressOf(offset),
      weights.addressOf(offset),
      lossUnit,
      exponent,
      size,
    );
  barriers.reset(heavy);
  return lossUnit * heavy;
}
