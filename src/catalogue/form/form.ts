import { Affine, type Block, type Operand, type Variable } from "./affine.js";

/** u, v ≥ 0 and t ≤ u^exponent · v^(1 − exponent); with exponent 0, t ≤ v·ln(u/v). */
export interface Cone {
  readonly exponent: number;
  readonly rows: readonly [u: Affine, v: Affine, t: Affine];
  readonly block?: Block;
}

/** `bound` ≥ base², or its positive part squared. */
export interface Square {
  readonly bound: Variable;
  readonly base: Affine;
  readonly positivePart: boolean;
}

/** A convex function known only by its values and subgradients. */
export interface Oracle {
  /** Names the function in errors. */
  readonly name: string;
  /** A number that the function never falls below. */
  readonly floor: number;
  /** It is known to be convex and homogeneous, so its planes need no check, and pass through the origin. */
  readonly sublinear?: boolean;
  evaluate(z: Float64Array): { value: number; subgradient: Float64Array };
}

/** `bound` ≥ oracle(argument), to be enforced by cutting planes. */
export interface OracleUse {
  readonly oracle: Oracle;
  readonly argument: Affine;
  readonly bound: Affine;
}

/**
 * Collects the constraints of an epigraph form. Each catalogue entry adds its own and returns an affine upper bound on
 * its value that is tight at the minimum. An entry must leave no variable that can grow at no cost.
 */
export class Form {
  /** Each is ≥ 0. */
  readonly inequalities: Affine[] = [];
  readonly cones: Cone[] = [];
  readonly squares: Square[] = [];
  readonly oracles: OracleUse[] = [];
  private readonly magnitudes = new Map<Affine, Affine>();

  /** A new variable: one for each element of the block, or a scalar. */
  variable(block?: Block): Affine {
    return Affine.variable(newVariable(block));
  }

  /** An expression on a block of `size` losses that can be restricted, although it has local variables. */
  deferred(size: number, expand: (block: Block) => Affine): Affine {
    return Affine.variable({ kind: "deferred", block: { side: "loss", size }, expand });
  }

  /** Replaces each deferred variable by its expression, here and in the cost, which it returns. */
  expand(cost: Affine): Affine {
    const made = new Map<Variable, Affine>();
    const expanded = (row: Affine) => {
      let result = row;
      for (const [variable, coefficient] of row.terms) {
        if (variable.kind !== "deferred") continue;
        const expression = made.get(variable) ?? variable.expand(variable.block);
        made.set(variable, expression);
        const rest = new Affine(
          new Map([...result.terms].filter(([own]) => own !== variable)),
          result.constant,
          row.block,
        );
        result = rest.plus(row.block ? expression.times(coefficient) : expression.sum(coefficient));
      }
      return result;
    };
    const replace = <Item>(items: Item[], next: (item: Item) => Item) => {
      for (const [k, item] of items.entries()) items[k] = next(item);
    };
    replace(this.inequalities, expanded);
    replace(this.cones, ({ rows: [u, v, t], ...cone }) => ({
      ...cone,
      rows: [expanded(u), expanded(v), expanded(t)] as const,
    }));
    replace(this.squares, (square) => ({ ...square, base: expanded(square.base) }));
    replace(this.oracles, (use) => ({ ...use, argument: expanded(use.argument) }));
    return expanded(cost);
  }

  /** A new scalar that is ≥ 0. */
  nonnegative(): Affine {
    return this.upperBound(0);
  }

  /** larger ≥ smaller */
  require(larger: Operand, smaller: Operand = 0): void {
    this.inequalities.push(Affine.of(larger).minus(smaller));
  }

  cone(exponent: number, u: Operand, v: Operand, t: Operand): void {
    const rows = [Affine.of(u), Affine.of(v), Affine.of(t)] as const;
    this.cones.push({ exponent, rows, block: blockOf(rows) });
  }

  /** A new variable that is at least each part, element by element. */
  max(...parts: Operand[]): Affine {
    const bound = this.variable(blockOf(parts));
    for (const part of parts) this.require(bound, part);
    return bound;
  }

  /** A new scalar that is at least every element of each part. */
  upperBound(...parts: Operand[]): Affine {
    const bound = this.variable();
    for (const part of parts) this.require(bound, part);
    return bound;
  }

  /** A bound on |z|, shared by all who ask about the same z. */
  abs(z: Affine): Affine {
    return this.magnitudes.get(z) ?? this.declareAbs(z, this.max(z, z.times(-1)));
  }

  /** Records that the constraints already make `bound` ≥ |z|. */
  declareAbs(z: Affine, bound: Affine): Affine {
    this.magnitudes.set(z, bound);
    return bound;
  }

  square(base: Affine, positivePart = false): Affine {
    const bound = newVariable(base.block);
    this.squares.push({ bound, base, positivePart });
    return Affine.variable(bound);
  }

  /** A bound on (Σ weights·z₊^power)^(1/power), for weights that add up to 1. */
  powerMean(power: number, z: Affine, weights: Float64Array | number): Affine {
    if (power === 1) return this.max(z, 0).sum(weights);
    const [mean, share] = [this.variable(), this.variable(z.block)];
    this.cone(1 / power, share, mean, z);
    this.require(mean, share.sum(weights));
    return mean;
  }

  /** Zeros, one for each element of z. The optimum's slope in them is reported as the worst-case distribution. */
  probe(z: Affine): Affine {
    return z.block ? Affine.variable({ kind: "probe", block: z.block }) : Affine.of(0);
  }

  /** A scalar bound on oracle(argument).  */
  byCuts(oracle: Oracle, argument: Affine): Affine {
    const bound = oracle.floor > -Infinity ? this.upperBound(oracle.floor) : this.variable();
    this.oracles.push({ oracle, argument, bound });
    return bound;
  }
}

const newVariable = (block?: Block): Variable => (block ? { kind: "local", block } : { kind: "shared" });

function blockOf(parts: readonly Operand[]): Block | undefined {
  for (const part of parts) if (part instanceof Affine && part.block) return part.block;
}
