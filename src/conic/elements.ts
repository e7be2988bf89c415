import type { Coefficient, Variable } from "../catalogue/form/affine.js";
import type { Address, Workspace } from "../linalg/workspace.js";
import type { Layout, PlacedBlock, PlacedRow } from "./layout.js";
import { stridedEntries } from "./layout.js";
import { broadcast, constant, type Operand, type Product, shifted, type Tape, times, vector } from "./tape.js";

/**
 * A combination of the inputs and the shared variables that rows use as a whole, such as L − c. An element sees the rest
 * of the problem only through its few ports, however many variables they hold.
 */
export interface Port {
  /** By output. */
  readonly inputs: ReadonlyMap<number, Product>;
  readonly shared: readonly { readonly place: number; readonly coefficient: Product }[];
}

/** A row's coefficients by column. The block's locals are the first columns, and its ports the rest. */
export interface ElementRow {
  readonly offset: number;
  readonly entries: ReadonlyMap<number, Product>;
}

/** Where a linear form in the inputs and shared variables is collected. It stands for core + Mᵀ·loss. */
export interface Collector {
  readonly loss: Operand;
  readonly core: Operand;
}

type Terms = readonly (readonly [Variable, Coefficient])[];

/** The number r with a = r·b, if there is one. */
function ratioOf(a: Terms, b: Terms): number | undefined {
  if (a.length !== b.length) return;
  let ratio: number | undefined;
  for (const [k, [variable, mine]] of a.entries()) {
    const [other, theirs] = b[k];
    if (variable !== other || typeof mine !== typeof theirs) return;
    const [left, right] = typeof mine === "number" ? [[mine], [theirs as number]] : [mine, theirs as Float64Array];
    for (let i = 0; i < left.length; i++) {
      if (right[i] !== 0) ratio ??= left[i] / right[i];
      if (Math.abs(left[i] - (ratio ?? 0) * right[i]) > 4e-16 * Math.abs(left[i])) return;
    }
  }
  return ratio;
}

/** One block's rows as a small matrix, the same for every element, and the passes that apply it. */
export class Elements {
  readonly size: number;
  readonly side: "loss" | "weight";
  /** Where each local begins in x. */
  readonly locals: readonly number[];
  readonly ports: Port[] = [];
  readonly rows: readonly ElementRow[];
  readonly cones: readonly { readonly offset: number; readonly rows: readonly ElementRow[] }[];
  /** The coefficients of the scalar rows that sum over this block's locals. */
  readonly sums: readonly ElementRow[];
  readonly allRows: readonly ElementRow[];
  /** The outputs whose inputs the ports hold, in increasing order. */
  readonly outputs: readonly number[];
  private readonly indices = new Map<string, Address>();
  private readonly portTerms: Terms[] = [];

  constructor(
    private readonly workspace: Workspace,
    private readonly layout: Layout,
    private readonly placed: PlacedBlock,
  ) {
    const { block, locals } = placed;
    this.size = block.size;
    this.side = block.side;

    this.locals = locals.map((local) => layout.placeOf(local));
    this.rows = placed.rows.map((row) => this.elementRow(row));
    this.cones = placed.cones.map(({ offset, rows }) => ({ offset, rows: rows.map((row) => this.elementRow(row)) }));
    this.allRows = [...this.rows, ...this.cones.flatMap((cone) => cone.rows)];
    this.outputs = [...new Set(this.ports.flatMap(({ inputs }) => [...inputs.keys()]))].sort((a, b) => a - b);
    this.sums = layout.scalarRows
      .slice(0, layout.tiedRows)
      .map((row) => ({ offset: row.offset, entries: this.localEntries(row) }))
      .filter(({ entries }) => entries.size > 0);
  }

  /** The elements' entries of a vector that covers this block's side, for one output. */
  ofSide(tape: Tape, whole: Operand, output = 0): Product {
    const indices = this.indicesOf([output]);
    return indices === undefined ? vector(whole) : tape.gather(whole, indices, this.size);
  }

  /** The value of each port, given x and the image M·w. */
  portValues(tape: Tape, x: Operand, image: Operand): Product[] {
    const inputs = new Map(this.outputs.map((k) => [k, this.ofSide(tape, this.side === "loss" ? image : x, k)]));
    return this.ports.map((port) => {
      const terms = port.shared.map(({ place, coefficient }) => times(coefficient, broadcast(shifted(x, place))));
      const own = [...port.inputs].map(([k, coefficient]) => times(coefficient, inputs.get(k) as Product));
      return tape.sum(this.size, [...own, ...terms]);
    });
  }

  /** Writes this block's rows of A·x to `out`, and adds its part to the scalar rows there. */
  writeRows(tape: Tape, x: Operand, ports: readonly Product[], out: Operand): void {
    const values = [...this.locals.map((place) => vector(shifted(x, place))), ...ports];
    const termsOf = ({ entries }: ElementRow) => [...entries].map(([column, entry]) => times(entry, values[column]));
    for (const row of this.allRows) tape.assign(shifted(out, row.offset), this.size, termsOf(row));
    for (const row of this.sums)
      for (const term of termsOf(row)) tape.reduce(shifted(out, row.offset), this.size, term);
  }

  /** For each column, the terms of Aᵀ·z that come from this block's own rows. */
  transposedTerms(z: Operand): Product[][] {
    const columns = Array.from({ length: this.locals.length + this.ports.length }, (): Product[] => []);
    for (const { offset, entries } of this.allRows)
      for (const [column, entry] of entries) columns[column].push(times(entry, vector(shifted(z, offset))));
    return columns;
  }

  /** Adds Σ_p amounts[p]·(port p) to the collector, leaving out the shared variables past `lastPlace`. */
  collect(tape: Tape, amounts: readonly (Product | undefined)[], into: Collector, lastPlace = Infinity): void {
    const inputTerms = new Map(this.outputs.map((k): [number, Product[]] => [k, []]));
    for (const [p, { inputs, shared }] of this.ports.entries()) {
      const amount = amounts[p];
      if (!amount) continue;
      for (const [k, coefficient] of inputs) inputTerms.get(k)?.push(times(coefficient, amount));
      for (const { place, coefficient } of shared)
        if (place <= lastPlace) tape.reduce(shifted(into.core, place), this.size, times(coefficient, amount));
    }
    for (const [k, terms] of inputTerms) this.addToSide(tape, this.side === "loss" ? into.loss : into.core, terms, [k]);
  }

  /** Adds the terms to a vector that covers this block's side: at one output of each row, or at a pair of them. */
  addToSide(tape: Tape, out: Operand, terms: readonly Product[], at: readonly number[]): void {
    if (terms.length === 0) return;
    const indices = this.indicesOf(at);
    if (indices === undefined) tape.add(out, this.size, terms);
    else tape.scatter(out, indices, this.size, terms);
  }

  /** Undefined if the entries are all of the vector. */
  private indicesOf(at: readonly number[]): Address | undefined {
    const { block } = this.placed;
    const outputs = this.side === "loss" ? this.layout.outputs : 1;
    if (outputs === 1 && !block.indices) return undefined;
    const [stride, place] = [outputs ** at.length, at.reduce((total, k) => total * outputs + k, 0)];
    const key = `${stride} ${place}`;
    if (!this.indices.has(key))
      this.indices.set(key, this.workspace.storeIntegers(stridedEntries(block, stride, place).indices));
    return this.indices.get(key);
  }

  private productOf(coefficient: Coefficient): Product {
    return typeof coefficient === "number" ? constant(coefficient) : vector(this.workspace.store(coefficient));
  }

  private localEntries({ expression }: PlacedRow): Map<number, Product> {
    const entries = new Map<number, Product>();
    for (const [column, local] of this.placed.locals.entries()) {
      const coefficient = expression.terms.get(local);
      if (coefficient !== undefined) entries.set(column, this.productOf(coefficient));
    }
    return entries;
  }

  private elementRow(row: PlacedRow): ElementRow {
    const entries = this.localEntries(row);
    const terms = [...row.expression.terms].filter(([{ kind }]) => kind === "input" || kind === "shared");
    if (terms.length > 0) entries.set(...this.portEntry(terms));
    return { offset: row.offset, entries };
  }

  private portEntry(terms: Terms): [column: number, entry: Product] {
    for (const [p, known] of this.portTerms.entries()) {
      const ratio = ratioOf(terms, known);
      if (ratio !== undefined) return [this.locals.length + p, constant(ratio)];
    }
    const inputs = new Map<number, Product>();
    for (const [variable, coefficient] of terms)
      if (variable.kind === "input") inputs.set(variable.output ?? 0, this.productOf(coefficient));
    const shared = terms
      .filter(([{ kind }]) => kind === "shared")
      .map(([variable, coefficient]) => ({
        place: this.layout.placeOf(variable),
        coefficient: this.productOf(coefficient),
      }));
    this.portTerms.push(terms);
    return [this.locals.length + this.ports.push({ inputs, shared }) - 1, constant(1)];
  }
}
