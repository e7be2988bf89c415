import { Vector } from "../../linalg/vector.js";
import type { Workspace } from "../../linalg/workspace.js";
import type { ScalarLoss } from "../types.js";
import type { SmoothingError } from "./types.js";

/** A scalar loss on many arguments, by the loops of assembly/losses.ts. A kinked one is rounded around a centre for each. */
export class ScalarLoops {
  private readonly parameters: Vector;
  private readonly centres: Vector;
  private readonly sums: Vector;

  constructor(workspace: Workspace, loss: ScalarLoss, count: number) {
    this.parameters = Vector.of(workspace, loss.simd);
    // Only a quadratic loss reads the centres.
    this.centres = Vector.zeros(workspace, loss.quadratic ? count : 0).fill(loss.quadratic?.centre ?? 0);
    this.sums = Vector.zeros(workspace, 2);
  }

  get stiffness(): number {
    return 1 / this.parameters.get(1);
  }

  /** Adds stiffness·(s − centre)²/2 to the conjugate of a kinked loss. */
  smoothAround(slopes: Vector, stiffness: number): void {
    this.centres.assign(slopes);
    this.parameters.set(1, 1 / stiffness);
  }

  /** Σ weights·v(z). Each v(z) also goes to `values`, if given. */
  total(weights: Vector, z: Vector, values?: Vector): number {
    const { parameters, centres } = this;
    return z.workspace.simd.lossMean(
      parameters.address,
      centres.address,
      weights.address,
      z.address,
      values?.address ?? 0,
      z.length,
    );
  }

  /**
   * At z + step·change, on `count` arguments from an even one on: slopes = weights·v′ and curvatures = weights·v″. Returns the
   * two derivatives of Σ weights·v by the step.
   */
  differentiate(
    { weights, z, change, slopes, curvatures }: Record<"weights" | "z" | "change" | "slopes" | "curvatures", Vector>,
    step: number,
    from = 0,
    count = z.length,
  ): [number, number] {
    const { parameters, centres, sums } = this;
    const at = ({ address }: Vector) => address + 8 * from;
    // biome-ignore format: one call
    z.workspace.simd.lossDerivatives(sums.address, parameters.address, at(centres), at(weights), at(z), at(change), step, at(slopes), at(curvatures), count);
    return [sums.get(0), sums.get(1)];
  }

  /** For a kinked loss. */
  error(weights: Vector, z: Vector): SmoothingError {
    const { parameters, centres, sums } = this;
    z.workspace.simd.smoothingError(
      sums.address,
      parameters.address,
      centres.address,
      weights.address,
      z.address,
      z.length,
    );
    return { proximal: sums.get(0), gap: sums.get(1) };
  }
}

/** Whether the loss is the logistic one, whose exact value and conjugate are several times quicker by these loops. */
export const isLogistic = ({ entropyRate, slopes }: ScalarLoss) => entropyRate !== undefined && slopes[1] < Infinity;
