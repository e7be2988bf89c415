import type { Vector } from "../linalg/vector.js";
import type { Address, Workspace } from "../linalg/workspace.js";

/** A vector or a cell: an address, or an offset from one of the addresses that `run` is given (see `inArgument`). */
export type Operand = number;

export const inArgument = (argument: 1 | 2 | 3 | 4 | 5, index: number): Operand => 8 * index + argument;
/** The operand that begins `index` entries later. */
export const shifted = (operand: Operand, index: number): Operand => operand + 8 * index;
const ONE: Operand = 7;

/** scale × cell × the product of the vectors, element by element. */
export interface Product {
  readonly scale: number;
  readonly vectors: readonly Operand[];
  readonly cell?: Operand;
}

export const constant = (scale: number): Product => ({ scale, vectors: [], cell: undefined });
export const vector = (operand: Operand): Product => ({ scale: 1, vectors: [operand], cell: undefined });
export const broadcast = (cell: Operand): Product => ({ scale: 1, vectors: [], cell });

/** scale·a·b, of which at most one has a cell. */
export const times = (a: Product, b: Product, scale = 1): Product => ({
  scale: scale * a.scale * b.scale,
  vectors: a.vectors.length === 0 ? b.vectors : b.vectors.length === 0 ? a.vectors : [...a.vectors, ...b.vectors],
  cell: a.cell ?? b.cell,
});

/** As in assembly/tape.ts. */
const [ASSIGN, ADD, REDUCE, INVERT, GATHER, SCATTER] = [0, 1, 2, 3, 4, 5];
const MOST_FACTORS = 3;

const baseOf = (argument?: Vector) => (argument ? argument.address : 0);

interface Instruction {
  readonly operation: number;
  readonly length: number;
  readonly out: Operand;
  readonly first: Product;
  readonly second?: Product;
}

/**
 * Records passes over vectors once, and then runs them all in one call into WebAssembly. A form's structure is thus
 * interpreted once for each solve, and its elements are only ever touched by SIMD loops.
 */
export class Tape {
  private readonly instructions: Instruction[] = [];
  private address: Address = 0;

  constructor(private readonly workspace: Workspace) {}

  /** out = Σ terms. Only the first term may read `out`. */
  assign(out: Operand, length: number, terms: readonly Product[]): void {
    this.passes(ASSIGN, out, length, terms.length > 0 ? terms : [constant(0)]);
  }

  /** out += Σ terms */
  add(out: Operand, length: number, terms: readonly Product[]): void {
    this.passes(ADD, out, length, terms);
  }

  /** cell += the sum of the term over the elements */
  reduce(cell: Operand, length: number, term: Product): void {
    this.push(REDUCE, length, cell, this.shortened(term, length));
  }

  /** Σ terms as one factor, stored in a new vector unless it is that simple already. */
  sum(length: number, terms: readonly Product[]): Product {
    if (terms.length === 1 && terms[0].vectors.length <= 1 && terms[0].cell === undefined) return terms[0];
    return vector(this.stored(length, terms));
  }

  /** 1/Σ terms, in a new vector. */
  inverse(length: number, terms: readonly Product[]): Product {
    const out = this.stored(length, terms);
    this.push(INVERT, length, out, vector(out));
    return vector(out);
  }

  /** source[indices], in a new vector. */
  gather(source: Operand, indices: Address, length: number): Product {
    const out = this.workspace.allocate(8 * length);
    this.push(GATHER, length, out, times(vector(source), vector(indices)));
    return vector(out);
  }

  /** out[indices] += Σ terms */
  scatter(out: Operand, indices: Address, length: number, terms: readonly Product[]): void {
    this.push(SCATTER, length, out, times(vector(this.stored(length, terms)), vector(indices)));
  }

  /** Ends the recording. An instruction is 64 bytes: counts, the output, a cell and three vectors twice, two scales. */
  seal(): this {
    const { workspace, instructions } = this;
    this.address = workspace.allocate(64 * instructions.length);
    const words = workspace.integers(this.address, 16 * instructions.length);
    const write = (k: number, slot: 0 | 1, product: Product) => {
      const at = 16 * k + 4 + 4 * slot;
      words[at] = product.cell ?? ONE;
      for (let f = 0; f < MOST_FACTORS; f++) words[at + 1 + f] = f < product.vectors.length ? product.vectors[f] : 0;
      workspace.f64[this.address / 8 + 8 * k + 6 + slot] = product.scale;
    };
    for (let k = 0; k < instructions.length; k++) {
      const { operation, length, out, first, second } = instructions[k];
      words[16 * k] = operation | (first.vectors.length << 8) | ((second ? second.vectors.length : 255) << 16);
      words[16 * k + 1] = length;
      words[16 * k + 2] = out;
      write(k, 0, first);
      write(k, 1, second ?? first);
    }
    return this;
  }

  run(first?: Vector, second?: Vector, third?: Vector, fourth?: Vector, fifth?: Vector): void {
    const { workspace, address, instructions } = this;
    workspace.simd.runTape(
      address,
      instructions.length,
      baseOf(first),
      baseOf(second),
      baseOf(third),
      baseOf(fourth),
      baseOf(fifth),
    );
  }

  private stored(length: number, terms: readonly Product[]): Operand {
    const out = this.workspace.allocate(8 * length);
    this.assign(out, length, terms);
    return out;
  }

  private shortened(term: Product, length: number): Product {
    if (term.vectors.length <= MOST_FACTORS) return term;
    const head = this.stored(length, [{ scale: 1, vectors: term.vectors.slice(0, MOST_FACTORS) }]);
    return this.shortened({ ...term, vectors: [head, ...term.vectors.slice(MOST_FACTORS)] }, length);
  }

  /** One pass takes two terms, the one with more factors first. */
  private passes(operation: number, out: Operand, length: number, terms: readonly Product[]): void {
    for (let k = 0; k < terms.length; k += 2) {
      const a = this.shortened(terms[k], length);
      const b = k + 1 < terms.length ? this.shortened(terms[k + 1], length) : undefined;
      const swap = b !== undefined && b.vectors.length > a.vectors.length;
      this.push(k === 0 ? operation : ADD, length, out, swap ? b : a, swap ? a : b);
    }
  }

  private push(operation: number, length: number, out: Operand, first: Product, second?: Product): void {
    this.instructions.push({ operation, length, out, first, second });
  }
}
