import type { Coefficient, Variable } from "../../catalogue/form/affine.js";
import type { Address, Workspace } from "../../linalg/workspace.js";
import type { Layout, PlacedBlock, PlacedRow } from "./layout.js";
import { broadcast, constant, type Operand, type Product, type Tape, times, vector } from "./tape.js";

/**
 * A combination of the input and the shared variables that rows use as a whole, such as L − c. An element sees the rest
 * of the problem only through its few ports, however many variables they hold.
 */
export interface Port {
  readonly input?: Product;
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
  private readonly indices?: Address;
  private readonly portTerms: Terms[] = [];

  constructor(
    private readonly workspace: Workspace,
    private readonly layout: Layout,
    private readonly placed: PlacedBlock,
  ) {
    const { block, locals } = placed;
    this.size = block.size;
    this.side = block.side;
    this.indices = block.indices && workspace.storeIntegers(block.indices);
    this.locals = locals.map((local) => layout.placeOf(local));
    this.rows = placed.rows.map((row) => this.elementRow(row));
    this.cones = placed.cones.map(({ offset, rows }) => ({ offset, rows: rows.map((row) => this.elementRow(row)) }));
    this.allRows = [...this.rows, ...this.cones.flatMap((cone) => cone.rows)];
    this.sums = layout.scalarRows
      .slice(0, layout.tiedRows)
      .map((row) => ({ offset: row.offset, entries: this.localEntries(row) }))
      .filter(({ entries }) => entries.size > 0);
  }

  /** The elements' entries of a vector that covers this block's side. */
  ofSide(tape: Tape, whole: Operand): Product {
    return this.indices === undefined ? vector(whole) : tape.gather(whole, this.indices, this.size);
  }

  /** The value of each port, given x and the image M·w. */
  portValues(tape: Tape, x: Operand, image: Operand): Product[] {
    const input = this.ofSide(tape, this.side === "loss" ? image : x);
    return this.ports.map((port) => {
      const terms = port.shared.map(({ place, coefficient }) => times(coefficient, broadcast(x + 8 * place)));
      return tape.sum(this.size, port.input ? [times(port.input, input), ...terms] : terms);
    });
  }

  /** Writes this block's rows of A·x to `out`, and adds its part to the scalar rows there. */
  writeRows(tape: Tape, x: Operand, ports: readonly Product[], out: Operand): void {
    const values = [...this.locals.map((place) => vector(x + 8 * place)), ...ports];
    const termsOf = ({ entries }: ElementRow) => [...entries].map(([column, entry]) => times(entry, values[column]));
    for (const row of this.allRows) tape.assign(out + 8 * row.offset, this.size, termsOf(row));
    for (const row of this.sums) for (const term of termsOf(row)) tape.reduce(out + 8 * row.offset, this.size, term);
  }

  /** For each column, the terms of Aᵀ·z that come from this block's own rows. */
  transposedTerms(z: Operand): Product[][] {
    const columns = Array.from({ length: this.locals.length + this.ports.length }, (): Product[] => []);
    for (const { offset, entries } of this.allRows)
      for (const [column, entry] of entries) columns[column].push(times(entry, vector(z + 8 * offset)));
    return columns;
  }

  /** Adds Σ_p amounts[p]·(port p) to the collector, leaving out the shared variables past `lastPlace`. */
  collect(tape: Tape, amounts: readonly (Product | undefined)[], into: Collector, lastPlace = Infinity): void {
    const inputTerms: Product[] = [];
    for (const [p, { input, shared }] of this.ports.entries()) {
      const amount = amounts[p];
      if (!amount) continue;
      if (input) inputTerms.push(times(input, amount));
      for (const { place, coefficient } of shared)
        if (place <= lastPlace) tape.reduce(into.core + 8 * place, this.size, times(coefficient, amount));
    }
    this.addToSide(tape, this.side === "loss" ? into.loss : into.core, inputTerms);
  }

  /** Adds the terms to a vector that covers this block's side. */
  addToSide(tape: Tape, out: Operand, terms: readonly Product[]): void {
    if (this.indices === undefined) tape.add(out, this.size, terms);
    else if (terms.length > 0) tape.scatter(out, this.indices, this.size, terms);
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
    const input = terms.find(([{ kind }]) => kind === "input");
    const shared = terms
      .filter((term) => term !== input)
      .map(([variable, coefficient]) => ({
        place: this.layout.placeOf(variable),
        coefficient: this.productOf(coefficient),
      }));
    this.portTerms.push(terms);
    return [
      this.locals.length + this.ports.push({ input: input && this.productOf(input[1]), shared }) - 1,
      constant(1),
    ];
  }
}
