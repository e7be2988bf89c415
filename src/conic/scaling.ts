import { Vector } from "../linalg/vector.js";
import type { Address, Workspace } from "../linalg/workspace.js";
import type { Layout, PlacedCone } from "./layout.js";
import type { Operator } from "./operator.js";

/** The vectors that assembly/cones.ts keeps for each cone. */
const CONE_STATE = 13;

/** What a step aims at: s·z = target·weights, less `correction` times the second-order term of (ds, dz). */
type Centring = Readonly<Record<"s" | "z" | "ds" | "dz" | "weights", Vector> & Record<"target" | "correction", number>>;

/** The primal-dual scaling H that linearises complementarity, dz = rest − H·ds, and all else that depends on a row's kind. */
export class Scaling {
  /** H on the linear rows, and then on the quadratics, where it is their fixed curvature. */
  readonly diagonal: Vector;
  private readonly cones: readonly (PlacedCone & { state: Address })[];

  private readonly workspace: Workspace;
  private readonly layout: Layout;

  constructor({ workspace, layout, curvatures }: Operator) {
    [this.workspace, this.layout] = [workspace, layout];
    this.diagonal = Vector.zeros(workspace, layout.coneStart);
    layout.quadraticPart(this.diagonal).assign(curvatures);
    this.cones = layout.cones.map((cone) => ({ ...cone, state: workspace.allocate(8 * CONE_STATE * cone.size) }));
  }

  /** Entry (row, column) of the W, with H = WᵀW, of the cones at that offset. */
  coneFactor(offset: number, row: number, column: number): Address {
    const { state, size } = this.cones.find((cone) => cone.offset === offset) as Scaling["cones"][number];
    return state + 8 * size * (3 * row + column);
  }

  update(s: Vector, z: Vector): void {
    const { simd } = this.workspace;
    simd.orthantScale(this.diagonal.address, s.address, z.address, this.layout.quadraticStart);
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
      workspace.simd.orthantCentre(step, layout.quadraticStart);
      layout.quadraticPart(out).fill(0);
      for (const { state, offset, exponent, size } of this.cones)
        workspace.simd.coneCentre(step, offset, state, exponent, size);
    });
  }

  /** A step up to `limit` that keeps v + step·dv in the cones, or in their duals; at least 0.8 of the longest. */
  longestStep(v: Vector, dv: Vector, limit: number, dual: boolean): number {
    const { simd } = this.workspace;
    let step = simd.orthantStep(v.address, dv.address, limit, this.layout.quadraticStart);
    for (const { offset, exponent, size } of this.cones)
      step = simd.coneStep(v.addressOf(offset), dv.addressOf(offset), step, dual, exponent, size);
    return step;
  }

  /** Sets dz to 0 wherever z + dz would leave the dual cones. */
  dropExits(z: Vector, dz: Vector): void {
    const { simd } = this.workspace;
    simd.orthantDropExits(z.address, dz.address, this.layout.quadraticStart);
    for (const { offset, exponent, size } of this.cones)
      simd.coneDropExits(z.addressOf(offset), dz.addressOf(offset), exponent, size);
  }

  /** a·b over all rows but the quadratics. */
  conicDot(a: Vector, b: Vector): number {
    const { quadraticStart, coneStart } = this.layout;
    return a.part(0, quadraticStart).dot(b) + a.part(coneStart).dot(b.part(coneStart));
  }
}
