import { polyhedralMap } from "../../../catalogue/norms/proximal-maps.js";
import type { ProximalMap, Separable } from "../../../catalogue/types.js";
import { dot, gather, positiveIndices, scaled, scatter } from "../../../linalg/arrays.js";
import { findRoot } from "../../../linalg/line-search.js";
import type { Matrix } from "../../../linalg/matrix.js";
import { Vector } from "../../../linalg/vector.js";
import { argumentsAt } from "../../../problem/evaluate.js";
import type { Problem } from "../../../problem/problem.js";
import { sampled, separableOf } from "../../../problem/problem.js";
import { SeparableLosses } from "./row-losses.js";
import type { Distances } from "./step-lengths.js";
import type { Iterate } from "./working-set.js";
import { levelOf } from "./working-set.js";

/** column·λ = total. Its multiplier adds that multiple of the column to z. No two columns share a row. */
export interface Equation {
  readonly column: Float64Array;
  readonly total: number;
  multiplier: number;
}

/** w, λ, and the gradient in w that this λ gives. */
export type Pair = Record<"w" | "dual" | "gradient", Vector>;

/**
 * The two halves of a primal-dual step, on a working set. One last entry of w stands for all the tied weights, as their
 * level, so that the steps are those of the whole problem for as long as the working set is right.
 */
export class Restriction {
  readonly start: Pair;
  /** The multiplications in a step. */
  readonly work: number;
  private readonly rows: Int32Array;
  private readonly columns: Int32Array;
  private readonly matrix: Matrix;
  private readonly losses: SeparableLosses;
  private readonly shrink: ProximalMap;
  /** The tied weights as multiples of their level, and their product with the matrix. */
  private readonly tied: Float64Array;
  private readonly tiedColumn: Vector;
  private readonly offset?: Vector;
  private readonly rates: Vector;
  private readonly metric: Vector;
  private readonly inverseMasses: Vector;
  private readonly sums: { readonly column: Vector; readonly total: number; readonly equation: Equation }[];

  constructor(
    problem: Problem,
    private readonly from: Iterate,
    equations: readonly Equation[],
    /** How long the steps of each weight are. */
    rates: Float64Array,
    /** These are positive on the working set. */
    readonly hasRow: Uint8Array,
    readonly hasWeight: Uint8Array,
  ) {
    const { workspace, regularizer, p, offset } = problem;
    const [rows, columns] = [positiveIndices(hasRow), positiveIndices(hasWeight)];
    const onRows = (values: Float64Array) => Vector.of(workspace, gather(values, rows));
    const masses = gather(p, rows);
    const some = rows.length < p.length ? sampled(problem, rows, masses).matrix : problem.matrix;
    [this.rows, this.columns] = [rows, columns];
    this.matrix = columns.length < some.cols ? some.select(columns) : some;
    this.work = 2 * this.matrix.entries + 20 * (rows.length + columns.length);
    this.losses = new SeparableLosses(workspace, separableOf(problem) as Separable, masses);
    this.inverseMasses = onRows(p.map((mass) => 1 / mass));
    this.offset = offset && onRows(offset);
    this.sums = equations.map((equation) => {
      const column = onRows(equation.column);
      const resting = dot(equation.column, from.dual) - dot(column.values, gather(from.dual, rows));
      return { column, total: equation.total - resting, equation };
    });

    const level = levelOf(problem, from.w);
    const tied = scaled(from.w, level > 0 ? 1 / level : 0);
    for (const j of columns) tied[j] = 0;
    const [copies, metric] = [dot(tied, tied), tied.reduce((total, own, j) => total + own ** 2 / rates[j], 0)];
    const followedBy = (values: Float64Array, last: number) => {
      const own = new Float64Array(columns.length + 1).fill(last);
      own.set(gather(values, columns));
      return own;
    };
    this.tied = tied;
    this.tiedColumn = onRows(argumentsAt({ ...problem, offset: undefined }, { w: tied, b: Float64Array.of(0) }));
    this.rates = Vector.of(workspace, followedBy(rates, 1 / (metric || 1)));
    this.metric = Vector.of(
      workspace,
      this.rates.values.map((rate) => 1 / rate),
    );
    const term = regularizer.only;
    this.shrink = term?.norm.sums
      ? polyhedralMap(workspace, term, columns.length + 1, {
          copies: followedBy(rates.slice().fill(1), copies),
          rates: followedBy(rates, copies / metric || 1),
        })
      : regularizer.proximalMap(workspace, columns.length);
    this.start = {
      w: Vector.of(workspace, followedBy(from.w, copies > 0 ? level : 0)),
      dual: onRows(from.dual),
      gradient: Vector.of(workspace, followedBy(from.gradient, dot(tied, from.gradient))),
    };
  }

  /** Takes the proximal step of λ from `here`, exactly onto its equations. */
  stepDual(here: Pair, step: number, next: Pair): void {
    const { losses, matrix, tiedColumn, start, offset } = this;
    const { z, change } = losses;
    losses.smoothAround(here.dual, 1 / step);
    z.setProduct(matrix, here.w).add(here.w.get(matrix.cols), tiedColumn);
    if (offset) z.add(1, offset);
    for (const { column, equation } of this.sums) z.add(equation.multiplier, column);
    for (const { column, total, equation } of this.sums) {
      change.assign(column);
      const shortfall = (t: number): [number, number, number] => [
        total - losses.differentiate(t),
        -losses.secondDerivative(),
        1e-12 * losses.dual.sumOfMagnitudes(),
      ];
      const rise = findRoot(shortfall, 0, { width: 1 / step });
      equation.multiplier += rise;
      z.add(rise, column);
    }
    if (this.sums.length === 0) losses.differentiate(0);
    // Rows whose λ has not moved are skipped.
    change.combine(1, next.dual.assign(losses.dual), -1, start.dual);
    next.gradient.assign(start.gradient).addTransposedProduct(matrix, change);
    next.gradient.set(matrix.cols, start.gradient.get(matrix.cols) + tiedColumn.dot(change));
  }

  /** Takes the proximal step of w from `here`, along the gradient extrapolated past `next`. */
  stepWeights(here: Pair, step: number, next: Pair): void {
    next.w
      .combine(step, here.gradient, -2 * step, next.gradient)
      .multiply(this.rates)
      .add(1, here.w);
    this.shrink(next.w.address, step);
  }

  /** How far two pairs lie apart, in the metrics of the steps. `scratch` is written over. */
  distances(one: Pair, other: Pair, scratch: Pair): Distances {
    const along = (part: "w" | "dual", { address }: Vector) => {
      const change = scratch[part].combine(1, one[part], -1, other[part]);
      return Math.sqrt(change.workspace.simd.weightedSquares(change.address, address, change.length));
    };
    return [along("w", this.metric), along("dual", this.inverseMasses)];
  }

  /** On the whole problem. */
  lifted({ w, dual }: Pair): Pick<Iterate, "w" | "dual"> {
    const { columns, rows, tied } = this;
    const [own, shares, all] = [scatter(w.values, columns, tied.length), dual.values, this.from.dual.slice()];
    for (let j = 0, length = w.get(columns.length); j < own.length; j++) own[j] += length * tied[j];
    for (let k = 0; k < rows.length; k++) all[rows[k]] = shares[k];
    return { w: own, dual: all };
  }
}
