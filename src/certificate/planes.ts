import type { Affine } from "../catalogue/form/affine.js";
import type { OracleUse } from "../catalogue/form/form.js";
import { InputError } from "../errors.js";
import { dot, largestMagnitude, sumOfMagnitudes } from "../linalg/arrays.js";

/** A cut is lowered by this share of its size, or one made far away could pass above the function near the optimum. */
const ROUNDING = 1e-14;

/** oracle(z) ≥ slope·z + offset */
interface Cut {
  readonly row: Affine;
  readonly slope: Float64Array;
  readonly offset: number;
  /** The magnitude of the terms that the offset is the difference of. */
  readonly size: number;
  idle: number;
}

/** The tangent planes of one oracle, checked against its values. */
export class Planes {
  #cuts: Cut[] = [];
  /** The function's size near 0. Far below that, its values may be all rounding, as with ln(1 + exp z). */
  private unit?: number;
  private last?: { z: Float64Array; value: number };

  constructor(readonly use: OracleUse) {}

  /** The cuts, as inequalities. */
  get rows(): Affine[] {
    return this.#cuts.map(({ row }) => row);
  }

  /** Drops the cuts that have been slack in so many programs in a row. */
  retire(isSlack: (row: Affine) => boolean, after: number): void {
    for (const cut of this.#cuts) cut.idle = isSlack(cut.row) ? cut.idle + 1 : 0;
    this.#cuts = this.#cuts.filter((cut) => cut.idle < after);
  }

  /** Adds the tangent plane at z, and returns it. */
  cutAt(z: Float64Array): Pick<Cut, "slope" | "offset"> {
    const { oracle, argument, bound } = this.use;
    const { value, subgradient: slope } = oracle.evaluate(z);
    this.unit ??= Math.abs(value) + sumOfMagnitudes(slope) + 1e-80;
    const size = Math.abs(value) + sumOfMagnitudes(slope) * largestMagnitude(z);
    const offset = oracle.sublinear ? 0 : value - dot(slope, z) - ROUNDING * size;
    const cut = { slope, offset, size, idle: 0 };
    // The bound rests on convexity, so every value is held against every plane, and the new plane against the last value.
    for (const known of oracle.sublinear ? [] : this.#cuts) this.checkBelow(known, z, value);
    if (this.last && !oracle.sublinear) this.checkBelow(cut, this.last.z, this.last.value);
    this.last = { z, value };
    this.#cuts.push({ ...cut, row: bound.minus(argument.sum(slope)).minus(cut.offset) });
    return cut;
  }

  private checkBelow({ slope, offset, size }: Omit<Cut, "row">, z: Float64Array, value: number): void {
    const excess = dot(slope, z) + offset - value;
    const magnitude = Math.abs(value) + size + sumOfMagnitudes(slope) * largestMagnitude(z);
    if (excess > 1e-8 * magnitude + ROUNDING * (this.unit ?? 0))
      throw new InputError(
        `${this.use.oracle.name} is not convex, or its subgradient is wrong: a tangent plane lies ` +
          `${excess.toPrecision(3)} above one of its values; check both functions`,
      );
  }
}
