import type { Address, Workspace } from "../linalg/workspace.js";
import type { Layout, PlacedCone } from "./layout.js";
import type { Operator } from "./operator.js";

/** The vectors that assembly/cones.ts keeps for each cone. */
const CONE_STATE = 13;

/** The metric H that linearises complementarity, dz = rest − H·ds, and all else that depends on a row's kind. */
export class Scaling {
  /** H on the linear rows, and then on the quadratics, where it is their fixed curvature. */
  readonly diagonal: Address;
  private readonly cones: readonly (PlacedCone & { state: Address })[];

  private readonly workspace: Workspace;
  private readonly layout: Layout;

  constructor({ workspace, layout, curvatures }: Operator) {
    [this.workspace, this.layout] = [workspace, layout];
    this.diagonal = workspace.vector(layout.coneStart);
    workspace.simd.copy(
      this.diagonal + 8 * layout.quadraticStart,
      curvatures,
      layout.coneStart - layout.quadraticStart,
    );
    this.cones = layout.cones.map((cone) => ({ ...cone, state: workspace.allocate(8 * CONE_STATE * cone.size) }));
  }

  /** Entry (row, column) of the W, with H = WᵀW, of the cones at that offset. */
  coneFactor(offset: number, row: number, column: number): Address {
    const { state, size } = this.cones.find((cone) => cone.offset === offset) as Scaling["cones"][number];
    return state + 8 * size * (3 * row + column);
  }

  update(s: Address, z: Address): void {
    const { simd } = this.workspace;
    simd.orthantScale(this.diagonal, s, z, this.layout.quadraticStart);
    for (const { state, offset, exponent, size } of this.cones)
      simd.coneScale(state, s + 8 * offset, z + 8 * offset, exponent, size);
  }

  /** out = keep·from − H·v */
  pull(out: Address, keep: number, from: Address, v: Address): void {
    const { simd } = this.workspace;
    simd.orthantPull(out, keep, from, this.diagonal, v, this.layout.coneStart);
    for (const { state, offset, size } of this.cones)
      simd.conePull(out + 8 * offset, keep, from + 8 * offset, state, v + 8 * offset, size);
  }

  /** The change of z that aims each row's s·z at target·weight, with Mehrotra's correction for the step (ds, dz). */
  centre(
    out: Address,
    s: Address,
    z: Address,
    ds: Address,
    dz: Address,
    weights: Address,
    target: number,
    correction: number,
  ) {
    const { simd } = this.workspace;
    const { quadraticStart, coneStart } = this.layout;
    simd.orthantCentre(out, s, z, ds, dz, weights, target, correction, quadraticStart);
    simd.clear(out + 8 * quadraticStart, coneStart - quadraticStart);
    for (const { state, offset, exponent, size } of this.cones) {
      const at = 8 * offset;
      simd.coneCentre(
        out + at,
        s + at,
        z + at,
        ds + at,
        dz + at,
        weights + at,
        target,
        correction,
        state,
        exponent,
        size,
      );
    }
  }

  /** A step up to `limit` that keeps v + step·dv in the cones, or in their duals; at least 0.8 of the longest. */
  longestStep(v: Address, dv: Address, limit: number, dual: boolean): number {
    const { simd } = this.workspace;
    let step = simd.orthantStep(v, dv, limit, this.layout.quadraticStart);
    for (const { offset, exponent, size } of this.cones)
      step = simd.coneStep(v + 8 * offset, dv + 8 * offset, step, dual, exponent, size);
    return step;
  }

  /** Sets dz to 0 wherever z + dz would leave the dual cones. */
  dropExits(z: Address, dz: Address): void {
    const { simd } = this.workspace;
    simd.orthantDropExits(z, dz, this.layout.quadraticStart);
    for (const { offset, exponent, size } of this.cones)
      simd.coneDropExits(z + 8 * offset, dz + 8 * offset, exponent, size);
  }

  /** a·b over all rows but the quadratics. */
  conicDot(a: Address, b: Address): number {
    const { simd } = this.workspace;
    const { quadraticStart, coneStart, rowCount } = this.layout;
    return simd.dot(a, b, quadraticStart) + simd.dot(a + 8 * coneStart, b + 8 * coneStart, rowCount - coneStart);
  }
}
