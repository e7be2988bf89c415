import { gather, plusScaled, scaled, scatter, sum } from "../../linalg/arrays.js";

/** One number for all elements, or one for each. */
export type Coefficient = number | Float64Array;

/** The elements that a constraint ranges over: the losses, some of them, or the weights. */
export interface Block {
  readonly side: "loss" | "weight";
  readonly size: number;
  /** The elements' places on their side, unless the block covers it. */
  readonly indices?: Int32Array;
}

/**
 * A `shared` variable is a scalar; the others have one entry for each element of their block. An `input` is the part
 * of the losses that depends on w, or w itself. A `probe` is fixed at zero: only the optimum's slope in it is read. A
 * `deferred` one stands for an expression that is made when the form is closed, on just the rows that use it.
 */
export type Variable =
  | { readonly kind: "shared"; readonly block?: undefined }
  | { readonly kind: "local" | "input" | "probe"; readonly block: Block; readonly output?: number }
  | { readonly kind: "deferred"; readonly block: Block; expand(block: Block): Affine };

/** The entries of a block's elements, from a vector that covers its side. */
export const onBlock = (values: Float64Array, block?: Block) =>
  block?.indices ? gather(values, block.indices) : values;

export function addCoefficients(a: Coefficient, b: Coefficient): Coefficient {
  if (typeof a !== "number") return typeof b !== "number" ? plusScaled(a, 1, b) : b === 0 ? a : scaled(a, 1, b);
  return typeof b === "number" ? a + b : addCoefficients(b, a);
}

export function multiplyCoefficients(a: Coefficient, b: Coefficient): Coefficient {
  if (typeof a === "number") return typeof b === "number" ? a * b : a === 1 ? b : a === 0 ? 0 : scaled(b, a);
  if (typeof b === "number") return multiplyCoefficients(b, a);
  const product = new Float64Array(a.length);
  for (let i = 0; i < a.length; i++) product[i] = a[i] * b[i];
  return product;
}

/**
 * An affine expression. With a `block` it stands for one value for each element. Without, it is a scalar, and the
 * coefficients of a block's variable are the weights of a sum over that block.
 */
export class Affine {
  constructor(
    readonly terms: ReadonlyMap<Variable, Coefficient>,
    readonly constant: Coefficient = 0,
    readonly block?: Block,
  ) {}

  static of(value: Operand): Affine {
    return value instanceof Affine ? value : new Affine(new Map(), value);
  }

  static variable(variable: Variable): Affine {
    return new Affine(new Map<Variable, Coefficient>().set(variable, 1), 0, variable.block);
  }

  /** Σ weights_k · parts_k */
  static combination(parts: readonly Affine[], weights: ArrayLike<Coefficient>): Affine {
    const terms = new Map<Variable, Coefficient>();
    let constant: Coefficient = 0;
    let block: Block | undefined;
    for (let k = 0; k < parts.length; k++) {
      const part = parts[k];
      for (const [variable, coefficient] of part.terms) {
        const total = addCoefficients(terms.get(variable) ?? 0, multiplyCoefficients(weights[k], coefficient));
        if (total === 0) terms.delete(variable);
        else terms.set(variable, total);
      }
      constant = addCoefficients(constant, multiplyCoefficients(weights[k], part.constant));
      block ??= part.block;
    }
    return new Affine(terms, constant, block);
  }

  plus(other: Operand, factor: Coefficient = 1): Affine {
    return Affine.combination([this, Affine.of(other)], [1, factor]);
  }

  minus(other: Operand): Affine {
    return this.plus(other, -1);
  }

  times(factor: Coefficient): Affine {
    return Affine.combination([this], [factor]);
  }

  /** The weighted sum over the elements. */
  sum(weights: Coefficient = 1): Affine {
    const size = this.block?.size ?? 1;
    const total = (weighted: Coefficient) => (typeof weighted === "number" ? weighted * size : sum(weighted));
    const terms = new Map<Variable, Coefficient>();
    for (const [variable, coefficient] of this.terms) {
      const weighted = multiplyCoefficients(weights, coefficient);
      terms.set(variable, variable.block ? weighted : total(weighted));
    }
    return new Affine(terms, total(multiplyCoefficients(weights, this.constant)));
  }

  /** Some of the elements: on a block of their own if they can be, and else with the others set to 0. */
  part(indices: Int32Array): Affine {
    if (![...this.terms.keys()].some(({ kind }) => kind === "local")) return this.restrictTo(indices);
    return this.times(scatter(new Float64Array(indices.length).fill(1), indices, this.block?.size ?? 1));
  }

  /** The same expression on some of the elements. It must hold no local variable. */
  restrictTo(indices: Int32Array): Affine {
    const outer = this.block?.indices;
    const block: Block = {
      side: this.block?.side ?? "loss",
      size: indices.length,
      indices: outer ? indices.map((k) => outer[k]) : indices,
    };
    const restrict = (value: Coefficient) => (typeof value === "number" ? value : gather(value, indices));
    const terms = new Map<Variable, Coefficient>();
    for (const [variable, coefficient] of this.terms)
      terms.set(variable.block ? { ...variable, block } : variable, restrict(coefficient));
    return new Affine(terms, restrict(this.constant), block);
  }
}

export type Operand = Affine | Coefficient;
