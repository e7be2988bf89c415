import type { Affine } from "../catalogue/form/affine.js";
import type { Program } from "../catalogue/form/program.js";
import { DenseMatrix } from "../linalg/dense.js";
import type { Matrix } from "../linalg/matrix.js";
import { Vector } from "../linalg/vector.js";
import { padded, type Workspace } from "../linalg/workspace.js";
import { Elements } from "./elements.js";
import { addCoefficient, Layout, sizeOf } from "./layout.js";
import { broadcast, inArgument, shifted, Tape, times } from "./tape.js";

/** What a program's inputs stand on: M, and the root mean square of its columns. */
export interface Inputs {
  readonly workspace: Workspace;
  readonly matrix: Matrix;
  readonly columnNorms: Float64Array;
}

/** The coefficients on w of the scalar rows that have been seen before. Each costs a pass over the data. */
export type KnownRows = WeakMap<Affine, Float64Array>;

/** A program as numbers: the rows A·x + A₀ and the cost c·x + c₀. The loss side's input is M·w. */
export class Operator {
  readonly workspace: Workspace;
  readonly matrix: Matrix;
  readonly columnNorms: Float64Array;
  readonly layout: Layout;
  readonly blocks: readonly Elements[];
  /** The second derivative of the cost in each quadratic's row. */
  readonly curvatures: Vector;
  readonly cost: Vector;
  readonly costConstant: number;
  readonly constants: Vector;
  /** The scalar rows' coefficients on the core of x. */
  readonly scalarRows: DenseMatrix;
  /** A vector on the loss side, for anyone's passing use. */
  readonly image: Vector;
  private readonly forward: Tape;
  private readonly backward: Tape;

  constructor(
    program: Program,
    { workspace, matrix, columnNorms }: Inputs,
    private readonly knownRows?: KnownRows,
  ) {
    const layout = new Layout(program, matrix.cols, matrix.outputs);
    [this.workspace, this.matrix, this.columnNorms, this.layout] = [workspace, matrix, columnNorms, layout];
    this.curvatures = Vector.zeros(workspace, layout.coneStart - layout.quadraticStart);
    for (const { expression, offset, weight } of layout.quadratics)
      addCoefficient(this.curvatures.values, offset - layout.quadraticStart, { size: sizeOf(expression) }, weight, 2);
    this.image = Vector.zeros(workspace, matrix.rows);
    this.cost = Vector.zeros(workspace, layout.variableCount);
    this.costConstant = layout.program.cost.constant as number;
    this.writeScalar(layout.program.cost, this.cost, true);
    this.scalarRows = DenseMatrix.zeros(workspace, layout.scalarRows.length, layout.coreSize);
    for (const [k, { expression }] of layout.scalarRows.entries())
      this.writeScalar(expression, this.scalarRows.rowVector(k), false);

    this.constants = Vector.zeros(workspace, layout.rowCount);
    for (const [k, { expression, offset }] of layout.rows.entries()) {
      const size = (layout.rows[k + 1]?.offset ?? layout.rowCount) - offset;
      if (expression.constant !== 0) addCoefficient(this.constants.values, offset, { size }, expression.constant);
    }

    this.blocks = [...layout.blocks.values()].map((placed) => new Elements(workspace, layout, placed));
    [this.forward, this.backward] = [new Tape(workspace), new Tape(workspace)];
    const [source, out] = [inArgument(1, 0), inArgument(2, 0)];
    for (const block of this.blocks) {
      block.writeRows(this.forward, source, block.portValues(this.forward, source, this.image.address), out);

      const columns = block.transposedTerms(source);
      for (const { offset, entries } of block.sums)
        for (const [column, entry] of entries) columns[column].push(times(entry, broadcast(shifted(source, offset))));
      for (const [j, place] of block.locals.entries())
        this.backward.assign(shifted(out, place), block.size, columns[j]);
      const amounts = columns.slice(block.locals.length).map((terms) => this.backward.sum(block.size, terms));
      block.collect(this.backward, amounts, { loss: this.image.address, core: out });
    }
    this.forward.seal();
    this.backward.seal();
  }

  /** Whether any element's row depends on M·w. */
  get usesImage(): boolean {
    return this.blocks.some(({ side, outputs }) => side === "loss" && outputs.length > 0);
  }

  /** out = A·x */
  apply(x: Vector, out: Vector): void {
    if (this.usesImage) this.image.setProduct(this.matrix, x);
    this.layout.scalarPart(out).setProduct(this.scalarRows, x);
    this.forward.run(x, out);
  }

  /** out = Aᵀ·z */
  applyTransposed(z: Vector, out: Vector): void {
    out.part(0, padded(this.layout.coreSize, 2)).fill(0);
    this.image.fill(0);
    this.backward.run(z, out);
    if (this.usesImage) out.addTransposedProduct(this.matrix, this.image);
    out.addTransposedProduct(this.scalarRows, this.layout.scalarPart(z));
  }

  /** ½·Σ curvature^power·v² over the quadratics: their cost at v for power 1, and its conjugate for −1. */
  quadraticCost(v: Vector, power: 1 | -1): number {
    const [values, curvatures] = [this.layout.quadraticPart(v).values, this.curvatures.values];
    let sum = 0;
    for (let i = 0; i < values.length; i++) sum += values[i] ** 2 * (power === 1 ? curvatures[i] : 1 / curvatures[i]);
    return sum / 2;
  }

  /** The Lagrangian's slope, at the multipliers z, in the loss side's inputs (that is λ) or in the probes. */
  slopes(z: Float64Array, kind: "input" | "probe"): Float64Array | undefined {
    let slopes: Float64Array | undefined;
    const add = (expression: Affine, factor: number, scales?: Float64Array) => {
      for (const [variable, coefficient] of expression.terms) {
        if (variable.kind !== kind || variable.block.side !== "loss") continue;
        slopes ??= new Float64Array(this.matrix.rows);
        addCoefficient(slopes, 0, this.layout.entriesOf(variable), coefficient, factor, scales);
      }
    };
    add(this.layout.program.cost, 1);
    for (const { expression, offset } of this.layout.rows)
      if (expression.block) add(expression, -1, z.subarray(offset, offset + sizeOf(expression)));
      else add(expression, -z[offset]);
    return slopes;
  }

  /** Writes a scalar expression's coefficients on x, which are zero so far. */
  private writeScalar(expression: Affine, out: Vector, withLocals: boolean): void {
    const { values } = out;
    const known = this.knownRows?.get(expression);
    if (known) values.set(known);
    for (const [variable, coefficient] of expression.terms) {
      if (variable.kind === "shared") values[this.layout.placeOf(variable)] = coefficient as number;
      else if (variable.kind === "local" && withLocals)
        addCoefficient(values, this.layout.placeOf(variable), { size: variable.block.size }, coefficient);
      else if (variable.kind !== "input" || known) continue;
      else if (variable.block.side === "weight") addCoefficient(values, 0, variable.block, coefficient);
      else {
        addCoefficient(this.image.fill(0).values, 0, this.layout.entriesOf(variable), coefficient);
        out.addTransposedProduct(this.matrix, this.image);
      }
    }
    if (!known) this.knownRows?.set(expression, values.slice(0, this.matrix.cols));
  }
}
