import { append, noEntries, type SparseEntries } from "../linalg/double-double.js";
import { Vector } from "../linalg/vector.js";
import type { Address, Workspace } from "../linalg/workspace.js";
import type { Layout, PlacedCone } from "./layout.js";
import type { Operator } from "./operator.js";

/** The vectors that assembly/cones.ts keeps for each cone. */
const CONE_STATE = 13;
/** A weight that changes nothing, but has a reciprocal. */
const NEGLIGIBLE = 1e-100;

/** What a step aims at: s·z = target·weights, less `correction` times the second-order term of (ds, dz). */
type Centring = Readonly<Record<"s" | "z" | "ds" | "dz" | "weights", Vector> & Record<"target" | "correction", number>>;

/** The primal-dual scaling H that linearises complementarity, dz = rest − H·ds, and all else that depends on a row's kind. */
export class Scaling {
  /** H outside the cones. On a quadratic it is the fixed curvature, and on an equation it is 1. */
  readonly diagonal: Vector;
  private readonly cones: readonly (PlacedCone & { state: Address })[];

  private readonly workspace: Workspace;
  private readonly layout: Layout;

  constructor({ workspace, layout, curvatures }: Operator) {
    [this.workspace, this.layout] = [workspace, layout];
    this.diagonal = Vector.zeros(workspace, layout.coneStart);
    layout.equationPart(this.diagonal).fill(1);
    layout.quadraticPart(this.diagonal).assign(curvatures);
    this.cones = layout.cones.map((cone) => ({ ...cone, state: workspace.allocate(8 * CONE_STATE * cone.size) }));
  }

  /** Entry (row, column) of the W, with H = WᵀW, of the cones at that offset. */
  coneFactor(offset: number, row: number, column: number): Address {
    const { state, size } = this.cones.find((cone) => cone.offset === offset) as Scaling["cones"][number];
    return state + 8 * size * (3 * row + column);
  }

  /** H on a row outside the cones, as the factors take it. They leave the equations out. */
  weightOf(row: number): number {
    const { equationStart, quadraticStart } = this.layout;
    return row >= equationStart && row < quadraticStart ? NEGLIGIBLE : this.diagonal.get(row);
  }

  /** The rows of a W with H = WᵀW. */
  roots(): SparseEntries[] {
    const rows = Array.from({ length: this.layout.rowCount }, noEntries);
    for (let i = 0; i < this.diagonal.length; i++) append(rows[i], i, Math.sqrt(this.weightOf(i)));
    for (const { offset, size } of this.cones)
      for (let r = 0; r < 3; r++)
        for (let c = 0; c < 3; c++)
          for (const [i, entry] of this.workspace.view(this.coneFactor(offset, r, c), size).entries())
            append(rows[offset + r * size + i], offset + c * size + i, entry);
    return rows;
  }

  update(s: Vector, z: Vector): void {
    const { simd } = this.workspace;
    simd.orthantScale(this.diagonal.address, s.address, z.address, this.layout.equationStart);
    for (const { state, offset, exponent, size } of this.cones)
      simd.coneScale(state, s.addressOf(offset), z.addressOf(offset), exponent, size);
  }

  /** out = α·from − H·v */
  subtractScaled(out: Vector, alpha: number, from: Vector, v: Vector): void {
    const { simd } = this.workspace;
    out.part(0, this.layout.coneStart).subtractProducts(alpha, from, this.diagonal, v);
    for (const { state, offset, size } of this.cones)
      simd.coneSubtractScaled(out.addressOf(offset), alpha, from.addressOf(offset), state, v.addressOf(offset), size);
  }

  /** Sets z = −H·s on the quadratics, where the multiplier is tied to the slack. */
  tieQuadratics(s: Vector, z: Vector): void {
    const { layout } = this;
    const tied = layout.quadraticPart(z);
    tied.subtractProducts(0, tied, layout.quadraticPart(this.diagonal), layout.quadraticPart(s));
  }

  /** The change of z that meets the aim, with Mehrotra's correction. */
  centre(out: Vector, { s, z, ds, dz, weights, target, correction }: Centring): void {
    const { workspace, layout } = this;
    workspace.scoped(() => {
      const step = workspace.record("Centring", { out, s, z, ds, dz, weights, target, correction });
      workspace.simd.orthantCentre(step, layout.equationStart);
      out.part(layout.equationStart, layout.coneStart - layout.equationStart).fill(0);
      for (const { state, offset, exponent, size } of this.cones)
        workspace.simd.coneCentre(step, offset, state, exponent, size);
    });
  }

  /** A step up to `limit` that keeps v + step·dv in the cones, or in their duals; at least 0.8 of the longest. */
  longestStep(v: Vector, dv: Vector, limit: number, dual: boolean): number {
    const { simd } = this.workspace;
    let step = simd.orthantStep(v.address, dv.address, limit, this.layout.equationStart);
    for (const { offset, exponent, size } of this.cones)
      step = simd.coneStep(v.addressOf(offset), dv.addressOf(offset), step, dual, exponent, size);
    return step;
  }

  /** Sets dz to 0 wherever z + dz would leave the dual cones. */
  dropExits(z: Vector, dz: Vector): void {
    const { simd } = this.workspace;
    simd.orthantDropExits(z.address, dz.address, this.layout.equationStart);
    for (const { offset, exponent, size } of this.cones)
      simd.coneDropExits(z.addressOf(offset), dz.addressOf(offset), exponent, size);
  }

  /** a·b over all rows but the quadratics. */
  conicDot(a: Vector, b: Vector): number {
    const { quadraticStart, coneStart } = this.layout;
    return a.part(0, quadraticStart).dot(b) + a.part(coneStart).dot(b.part(coneStart));
  }
}
