// Gives a program's variables and rows their places in two flat vectors:
//   x:    w | shared variables | each block's locals
//   rows: linear rows of blocks | scalar linear rows | equations | scalar quadratics | quadratics of blocks | cones

import type { Affine, Block, Coefficient, Variable } from "../catalogue/form/affine.js";
import type { Program } from "../catalogue/form/program.js";
import { range } from "../linalg/arrays.js";
import type { Vector } from "../linalg/vector.js";
import { padded } from "../linalg/workspace.js";
import { withEquations } from "./presolve.js";

export interface PlacedRow {
  readonly expression: Affine;
  readonly offset: number;
}

export interface PlacedCone {
  readonly exponent: number;
  readonly size: number;
  readonly offset: number;
  readonly rows: readonly PlacedRow[];
}

export interface PlacedBlock {
  readonly block: Block;
  readonly locals: Variable[];
  /** The linear and the quadratic rows. */
  readonly rows: PlacedRow[];
  readonly cones: PlacedCone[];
}

export const sizeOf = (expression: Affine) => expression.block?.size ?? 1;
const holdsLocals = ({ terms }: Affine) => [...terms.keys()].some(({ kind }) => kind === "local");

export class Layout {
  readonly blocks = new Map<Block, PlacedBlock>();
  /** Where each shared and local variable begins in x. */
  readonly places = new Map<Variable, number>();
  readonly rows: PlacedRow[] = [];
  readonly cones: PlacedCone[] = [];
  /** The rows that hold one value, with the `tiedRows` that sum over locals first. */
  readonly scalarRows: PlacedRow[];
  readonly tiedRows: number;
  readonly scalarStart: number;
  /** The rows before this one are ≥ 0. */
  readonly equationStart: number;
  readonly equationCount: number;
  readonly quadraticStart: number;
  readonly coneStart: number;
  readonly quadratics: (PlacedRow & { weight: Coefficient })[];
  readonly sharedStart: number;
  /** The length of the core of x: w and the shared variables. */
  readonly coreSize: number;
  readonly variableCount: number;
  rowCount = 0;

  constructor(
    readonly program: Program,
    columns: number,
    /** The inputs that each element on the loss side has. */
    readonly outputs = 1,
  ) {
    const { quadratics, cones } = program;
    const { inequalities, equations } = withEquations(program.inequalities);
    const scalars = inequalities.filter((row) => !row.block);
    const tied = scalars.filter(holdsLocals);
    for (const row of inequalities) if (row.block) this.blockOf(row.block).rows.push(this.place(row, row.block.size));
    this.scalarStart = this.rowCount;
    this.tiedRows = tied.length;
    this.scalarRows = [...tied, ...scalars.filter((row) => !holdsLocals(row))].map((row) => this.place(row, 1));
    [this.equationStart, this.equationCount] = [this.rowCount, equations.length];
    this.scalarRows.push(...equations.map((row) => this.place(row, 1)));

    this.quadraticStart = this.rowCount;
    this.quadratics = quadratics
      .toSorted((a, b) => +!!a.base.block - +!!b.base.block)
      .map(({ base, weight }) => {
        const row = this.place(base, sizeOf(base));
        (base.block ? this.blockOf(base.block).rows : this.scalarRows).push(row);
        return { ...row, weight };
      });

    this.coneStart = this.rowCount;
    for (const { exponent, rows, block = { side: "loss", size: 1 } as const } of cones) {
      const cone = {
        exponent,
        size: block.size,
        offset: this.rowCount,
        rows: rows.map((row) => this.place(row, block.size)),
      };
      this.cones.push(cone);
      this.blockOf(block).cones.push(cone);
    }

    const variables = new Set(program.cost.terms.keys());
    for (const { expression } of this.rows) for (const variable of expression.terms.keys()) variables.add(variable);
    let next = padded(columns, 2);
    this.sharedStart = next;
    for (const variable of variables) if (variable.kind === "shared") this.places.set(variable, next++);
    this.coreSize = next;
    // The core is padded like a matrix's row, so that products with it touch no local.
    next = padded(next, 2);
    for (const variable of variables) {
      if (variable.kind !== "local") continue;
      this.places.set(variable, next);
      this.blockOf(variable.block).locals.push(variable);
      next += variable.block.size;
    }
    this.variableCount = next;
  }

  /** Of a vector with an entry for each row, those of the scalar rows. */
  scalarPart(rows: Vector): Vector {
    return rows.part(this.scalarStart, this.scalarRows.length);
  }

  equationPart(rows: Vector): Vector {
    return rows.part(this.equationStart, this.equationCount);
  }

  quadraticPart(rows: Vector): Vector {
    return rows.part(this.quadraticStart, this.coneStart - this.quadraticStart);
  }

  /** The value in x of a scalar that is one shared variable, or 0. One that no row or cost holds is 0. */
  valueIn(x: Vector, shared: Affine): number {
    const [variable] = shared.terms.keys();
    const place = this.places.get(variable);
    return place === undefined ? 0 : x.get(place);
  }

  placeOf(variable: Variable): number {
    return this.places.get(variable) as number;
  }

  /** Where a variable's entries lie on its side. A row's inputs lie together. */
  entriesOf(variable: Variable & { block: Block }): Pick<Block, "size" | "indices"> {
    const output = "output" in variable ? variable.output : undefined;
    return output === undefined ? variable.block : stridedEntries(variable.block, this.outputs, output);
  }

  private place(expression: Affine, size: number): PlacedRow {
    const row = { expression, offset: this.rowCount };
    this.rows.push(row);
    this.rowCount += size;
    return row;
  }

  private blockOf(block: Block): PlacedBlock {
    const placed = this.blocks.get(block) ?? { block, locals: [], rows: [], cones: [] };
    this.blocks.set(block, placed);
    return placed;
  }
}

/** Entry `place` of each element, on a side where every row has `stride` entries. */
export const stridedEntries = ({ size, indices }: Block, stride: number, place: number) => ({
  size,
  indices: (indices ?? range(0, size)).map((row) => row * stride + place),
});

/** target[offset + indices[i]] += factor·coefficient[i]·scales[i], over a block's elements. */
export function addCoefficient(
  target: Float64Array,
  offset: number,
  { size, indices }: Pick<Block, "size" | "indices">,
  coefficient: Coefficient,
  factor = 1,
  scales?: Float64Array,
): void {
  for (let i = 0; i < size; i++) {
    const value = typeof coefficient === "number" ? coefficient : coefficient[i];
    target[offset + (indices ? indices[i] : i)] += factor * value * (scales ? scales[i] : 1);
  }
}
