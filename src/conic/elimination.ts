import { DenseMatrix } from "../linalg/dense.js";
import { SymmetricMatrix } from "../linalg/symmetric.js";
import { Vector } from "../linalg/vector.js";
import { padded } from "../linalg/workspace.js";
import type { Collector, Elements } from "./elements.js";
import type { Operator } from "./operator.js";
import type { Scaling } from "./scaling.js";
import { broadcast, constant, inArgument, type Product, shifted, Tape, times, vector } from "./tape.js";

/** A row of the weighted matrix whose Gram matrix is an element's part of AᵀHA. */
interface WeightedRow {
  readonly weight: Product;
  readonly entries: Map<number, Product>;
}

/** Row j of the unit triangular factor of an element's AᵀHA, and the reciprocal of its pivot. */
interface Pivot {
  readonly inverse: Product;
  readonly multipliers: ReadonlyMap<number, Product>;
}

/** The arguments of the two solving tapes. */
const [F, H, DX, DZ, ROWS] = ([1, 2, 3, 4, 5] as const).map((argument) => inArgument(argument, 0));

/**
 * Removes the locals from the Newton system. What remains, in the core variables and the scalar rows' multipliers y, is
 *
 *     [ MᵀDM + E + (couplings of the shared variables)   Cᵀ ] [ core ]   [ right      ]
 *     [ C                                                −B ] [ y    ] = [ scalarRight ]
 *
 * Each shared variable's row of the top left block, and each row of C, is a row of `couplings` plus Mᵀ times a vector.
 */
export class Elimination {
  /** D and E. With several outputs, D has a square block for each row. */
  readonly lossCurvature: Vector;
  readonly weightCurvature: Vector;
  /** One row for each shared variable (up to its own place), and then one for each scalar row. */
  readonly couplings: DenseMatrix;
  readonly lossCouplings: (Vector | undefined)[] = [];
  /** B on the tied rows. On the other scalar rows it is the diagonal 1/H. */
  readonly tied: SymmetricMatrix;
  readonly right: { readonly loss: Vector; readonly core: Vector };
  readonly scalarRight: Vector;
  readonly sharedCount: number;
  private readonly factoring: Tape;
  private readonly reducing: Tape;
  private readonly expanding: Tape;

  constructor(
    readonly operator: Operator,
    readonly scaling: Scaling,
  ) {
    const { workspace, layout, matrix } = operator;
    this.sharedCount = layout.coreSize - layout.sharedStart;
    this.lossCurvature = Vector.zeros(workspace, matrix.rows * layout.outputs);
    this.weightCurvature = Vector.zeros(workspace, matrix.cols);
    this.couplings = DenseMatrix.zeros(workspace, this.sharedCount + layout.scalarRows.length, layout.coreSize);
    this.tied = new SymmetricMatrix(workspace, layout.tiedRows);
    this.right = { loss: operator.image, core: Vector.zeros(workspace, padded(layout.coreSize, 2)) };
    this.scalarRight = Vector.zeros(workspace, layout.scalarRows.length);

    [this.factoring, this.reducing, this.expanding] = [new Tape(workspace), new Tape(workspace), new Tape(workspace)];
    for (const block of operator.blocks) {
      const rows = this.weightedRows(block);
      const pivots = block.locals.map((_, j) => this.eliminate(block, rows, j));
      this.recordCurvature(block, rows);
      this.recordSolve(block, pivots, this.recordSums(block, pivots));
    }
    for (const tape of [this.factoring, this.reducing, this.expanding]) tape.seal();
  }

  /** H of scalar row k. */
  scalarWeight(k: number): number {
    return this.scaling.weightOf(this.operator.layout.scalarStart + k);
  }

  /** Computes the reduced system for the current scaling. */
  factor(): void {
    const { couplings, sharedCount, tied } = this;
    const { scalarRows } = this.operator;
    this.lossCurvature.fill(0);
    this.weightCurvature.fill(0);
    couplings.rowVector(0, sharedCount).fill(0);
    couplings.rowVector(sharedCount, scalarRows.rows).assign(scalarRows.rowVector(0, scalarRows.rows));
    for (const coupling of this.lossCouplings) coupling?.fill(0);
    tied.clear();
    for (let k = 0; k < tied.size; k++) tied.rowVector(k).set(k, 1 / this.scalarWeight(k));
    this.factoring.run();
  }

  /** Sets `right` and `scalarRight` for Aᵀ(h − H·A·dx) = f. Leaves partial results in dx. */
  reduce(f: Vector, h: Vector, dx: Vector): void {
    const { scalarRight } = this;
    const { scalarStart } = this.operator.layout;
    this.right.core.scale(-1, f);
    this.right.loss.fill(0);
    for (let k = 0; k < scalarRight.length; k++) scalarRight.set(k, h.get(scalarStart + k) / this.scalarWeight(k));
    this.reducing.run(f, h, dx);
  }

  /** Completes dx from its core, its image and the scalar rows of dz, and sets rows = A·dx. */
  expand(dx: Vector, dz: Vector, rows: Vector): void {
    this.operator.layout.scalarPart(rows).setProduct(this.operator.scalarRows, dx);
    this.expanding.run(undefined, undefined, dx, dz, rows);
  }

  private collector(index: number, block: Elements): Collector {
    const { workspace, matrix } = this.operator;
    if (block.side === "loss" && block.outputs.length > 0)
      this.lossCouplings[index] ??= Vector.zeros(workspace, matrix.rows);
    return { loss: this.lossCouplings[index]?.address ?? 0, core: this.couplings.row(index) };
  }

  private weightedRows({ rows, cones, size }: Elements): WeightedRow[] {
    const { scaling } = this;
    const weighted = rows.map(({ offset, entries }) => ({
      weight: vector(scaling.diagonal.addressOf(offset)),
      entries: new Map(entries),
    }));
    for (const cone of cones)
      for (let r = 0; r < 3; r++) {
        const terms = new Map<number, Product[]>();
        for (const [i, { entries }] of cone.rows.entries())
          for (const [column, entry] of entries)
            append(terms, column, times(entry, vector(scaling.coneFactor(cone.offset, r, i))));
        const entries = new Map([...terms].map(([column, parts]) => [column, this.factoring.sum(size, parts)]));
        weighted.push({ weight: constant(1), entries });
      }
    return weighted;
  }

  /** One step of Gram–Schmidt. Unlike Cholesky's, it does not cancel when one row's weight dwarfs the others. */
  private eliminate({ size }: Elements, rows: readonly WeightedRow[], j: number): Pivot {
    const tape = this.factoring;
    const products = new Map<number, Product[]>();
    const holders = rows.flatMap(({ weight, entries }) => {
      const own = entries.get(j);
      if (own) for (const [column, entry] of entries) append(products, column, times(times(weight, own), entry));
      return own ? [{ own, entries }] : [];
    });
    const inverse = tape.inverse(size, products.get(j) ?? []);
    products.delete(j);

    const multipliers = new Map<number, Product>();
    for (const [column, terms] of products) {
      const fused = terms.length <= 2 && terms.every(({ vectors }) => vectors.length <= 2);
      const scaled = (fused ? terms : [tape.sum(size, terms)]).map((term) => times(term, inverse));
      multipliers.set(column, tape.sum(size, scaled));
    }
    for (const { own, entries } of holders) {
      entries.delete(j);
      // A local that stands in one row only takes up all of that row.
      if (holders.length === 1) entries.clear();
      else
        for (const [column, multiplier] of multipliers) {
          const [entry, change] = [entries.get(column), times(own, multiplier, -1)];
          entries.set(column, tape.sum(size, entry ? [entry, change] : [change]));
        }
    }
    return { inverse, multipliers };
  }

  /** Spreads the Gram matrix of what is left of the rows, which is on the ports, over D or E and the couplings. */
  private recordCurvature(block: Elements, rows: readonly WeightedRow[]): void {
    const tape = this.factoring;
    const { size, ports, locals } = block;
    const gram = ports.map((): (Product | undefined)[] => []);
    for (let p = 0; p < ports.length; p++)
      for (let q = 0; q <= p; q++) {
        const terms = rows.flatMap(({ weight, entries }) => {
          const [a, b] = [entries.get(locals.length + p), entries.get(locals.length + q)];
          return a && b ? [times(times(weight, a), b)] : [];
        });
        gram[p][q] = gram[q][p] = terms.length > 0 ? tape.sum(size, terms) : undefined;
      }
    const timesGram = (coefficients: readonly (Product | undefined)[]) =>
      gram.map((row) => {
        const terms = row.flatMap((entry, p) => (entry && coefficients[p] ? [times(entry, coefficients[p])] : []));
        return terms.length > 1 ? tape.sum(size, terms) : terms[0];
      });

    for (const k of block.outputs) {
      const amounts = timesGram(ports.map(({ inputs }) => inputs.get(k)));
      for (const l of block.outputs.filter((other) => other <= k)) {
        const terms = amounts.flatMap((amount, p) => {
          const input = ports[p].inputs.get(l);
          return amount && input ? [times(amount, input)] : [];
        });
        block.addToSide(tape, (block.side === "loss" ? this.lossCurvature : this.weightCurvature).address, terms, [
          k,
          l,
        ]);
      }
    }

    const byPlace = new Map<number, Product[]>();
    for (const [p, { shared }] of ports.entries())
      for (const { place, coefficient } of shared) {
        const coefficients = byPlace.get(place) ?? [];
        coefficients[p] = coefficient;
        byPlace.set(place, coefficients);
      }
    for (const [place, coefficients] of byPlace)
      block.collect(
        tape,
        timesGram(coefficients),
        this.collector(place - this.operator.layout.sharedStart, block),
        place,
      );
  }

  /** Carries each sum over locals through the elimination, into C and B. Returns what each leaves on the locals. */
  private recordSums(block: Elements, pivots: readonly Pivot[]) {
    const tape = this.factoring;
    const { size, locals, ports } = block;
    const sums = block.sums.map(({ offset, entries }) => {
      const columns = Array.from({ length: locals.length + ports.length }, (_, column): Product[] => {
        const entry = entries.get(column);
        return entry ? [entry] : [];
      });
      const amounts = substitute(columns, pivots, (terms) => (terms.length > 0 ? tape.sum(size, terms) : undefined));
      const index = offset - this.operator.layout.scalarStart;
      block.collect(tape, amounts.slice(locals.length), this.collector(this.sharedCount + index, block));
      return { offset, index, amounts };
    });
    for (const row of sums)
      for (const other of sums.filter(({ index }) => index <= row.index))
        for (const [j, { inverse }] of pivots.entries()) {
          const [a, b] = [row.amounts[j], other.amounts[j]];
          if (a && b) tape.reduce(this.tied.at(row.index, other.index), size, times(times(a, b), inverse));
        }
    return sums;
  }

  private recordSolve(block: Elements, pivots: readonly Pivot[], sums: ReturnType<Elimination["recordSums"]>): void {
    const { reducing, expanding } = this;
    const { size, locals } = block;
    const columns = block.transposedTerms(H);
    for (const [j, place] of locals.entries()) columns[j].push(times(vector(shifted(F, place)), constant(-1)));
    const amounts = substitute(columns, pivots, (terms, column) => {
      if (column >= locals.length) return reducing.sum(size, terms);
      reducing.assign(shifted(DX, locals[column]), size, terms);
      return vector(shifted(DX, locals[column]));
    });
    block.collect(reducing, amounts.slice(locals.length), {
      loss: this.right.loss.address,
      core: this.right.core.address,
    });

    const ports = block.portValues(expanding, DX, this.operator.image.address);
    const values = [...locals.map((place) => vector(shifted(DX, place))), ...ports];
    for (let j = locals.length - 1; j >= 0; j--) {
      const { inverse, multipliers } = pivots[j];
      const terms = [times(values[j], inverse)];
      for (const { offset, index, amounts } of sums) {
        const amount = amounts[j];
        if (!amount) continue;
        reducing.reduce(this.scalarRight.addressOf(index), size, times(times(amount, inverse), values[j], -1));
        terms.push(times(times(amount, inverse), broadcast(shifted(DZ, offset))));
      }
      for (const [column, multiplier] of multipliers) terms.push(times(multiplier, values[column], -1));
      expanding.assign(shifted(DX, locals[j]), size, terms);
    }
    block.writeRows(expanding, DX, ports, ROWS);
  }
}

function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

/** Forward substitution on the terms of each column. `settle` adds up a column once all of its terms are known. */
function substitute(
  columns: Product[][],
  pivots: readonly Pivot[],
  settle: (terms: Product[], column: number) => Product | undefined,
): (Product | undefined)[] {
  return columns.map((terms, j) => {
    const amount = settle(terms, j);
    if (amount && j < pivots.length)
      for (const [column, multiplier] of pivots[j].multipliers) columns[column].push(times(multiplier, amount, -1));
    return amount;
  });
}
