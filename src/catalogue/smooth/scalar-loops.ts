import { dot, sum } from "../../linalg/arrays.js";
import { Vector } from "../../linalg/vector.js";
import type { Workspace } from "../../linalg/workspace.js";
import { conjugatesAt } from "../scalar/targets.js";
import type { RowLoss, ScalarLoss } from "../types.js";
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

  /** Σ weights·v(z). Each v(z) also goes to `values`. */
  total(weights: Vector, z: Vector, values?: Vector): number {
    const { workspace } = z;
    return workspace.scoped(() => {
      const out = values?.address ?? workspace.allocate(8 * z.length);
      return workspace.simd.lossMean(
        this.parameters.address,
        this.centres.address,
        weights.address,
        z.address,
        out,
        z.length,
      );
    });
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

/** Exponentials and logarithms are several times quicker by these loops, once there are enough rows to repay the copying. */
const suitsLoops = ({ entropyRate, value }: ScalarLoss, rows: number) =>
  // Near 0, exp z − 1 would lose its digits.
  entropyRate !== undefined && value(0) > 0 && rows >= 64;

/** The mean of the rows' own losses, if the loops are the quicker way to it. */
export function meanByLoops(workspace: Workspace, { loss, targets }: RowLoss, z: Float64Array, p: Float64Array) {
  if (!suitsLoops(loss, p.length)) return undefined;
  return workspace.scoped(() => {
    const [masses, own] = [p, z].map((values) => Vector.of(workspace, values));
    const values = Vector.zeros(workspace, p.length);
    const mean = new ScalarLoops(workspace, loss, 0).total(masses, own, values);
    // The loops cut an exponential off where it would overflow.
    if (!(values.largestMagnitude() < 1e300)) return undefined;
    if (!targets) return mean;
    values.add(1, Vector.of(workspace, conjugatesAt(loss, targets)));
    return masses.dot(values.subtractProducts(1, values, own, Vector.of(workspace, targets)));
  });
}

/** E v*(λ/p + targets), for a feasible λ. */
export function conjugateMean(workspace: Workspace, { loss, targets }: RowLoss, dual: Float64Array, p: Float64Array) {
  if (!suitsLoops(loss, p.length)) {
    let total = 0;
    for (let i = 0; i < dual.length; i++) total += p[i] * loss.conjugate(dual[i] / p[i] + (targets ? targets[i] : 0));
    return total;
  }
  return workspace.scoped(() => {
    const [masses, own, shifts] = [p, dual, targets].map((values) => (values ? workspace.store(values) : 0));
    const entropy = (shift: number, scale: number) =>
      workspace.simd.entropyMean(shift, scale, masses, own, shifts, p.length);
    const rate = Number(loss.entropyRate);
    if (loss.slopes[1] < Infinity) return entropy(0, 1 / rate) + entropy(1, -1 / rate);
    return (entropy(0, 1) - sum(dual) - (targets ? dot(p, targets) : 0)) / rate;
  });
}
