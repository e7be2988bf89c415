// Prints a scoring expression as SQL.
import type { Expression, Line, Read } from "../../encoders/expression.js";
import type { Dialect } from "./dialects/dialect.js";
import { balanced, sqlDouble } from "./syntax.js";

export interface Scope {
  readonly dialect: Dialect;
  /** The column that holds a cell once it has been read. */
  readonly nameOf: (read: Read) => string;
  /** Columns that already hold the values of some nodes. */
  readonly named?: ReadonlyMap<Expression, string>;
  /** What stands between the terms of the outermost sum. */
  readonly plus?: string;
}

/** A binary search for the number of `edges` that are at most x, with the given result for each number. */
function search(
  x: string,
  edges: readonly number[],
  result: (bin: number) => string,
  from = 0,
  to = edges.length,
): string {
  if (from === to) return result(from);
  const middle = (from + to) >> 1;
  const [below, above] = [search(x, edges, result, from, middle), search(x, edges, result, middle + 1, to)];
  return `CASE WHEN ${x} < ${sqlDouble(edges[middle])} THEN ${below} ELSE ${above} END`;
}

function curve(x: string, knots: readonly number[], values: readonly number[]): string {
  return search(x, knots, (bin) => {
    if (bin === 0 || bin === knots.length) return sqlDouble(values[Math.max(0, bin - 1)]);
    const slope = (values[bin] - values[bin - 1]) / (knots[bin] - knots[bin - 1]);
    return `${sqlDouble(values[bin - 1])} + ${sqlDouble(slope)} * (${x} - ${sqlDouble(knots[bin - 1])})`;
  });
}

function line({ of, fill, limits, centre, slope }: Line, { dialect, nameOf }: Scope): string {
  const filled = dialect.orElse(nameOf(of), sqlDouble(fill));
  const [low, high] = limits?.map(sqlDouble) ?? [];
  const clipped = limits ? dialect.extreme("max", [low, dialect.extreme("min", [high, filled])]) : filled;
  return `${sqlDouble(slope)} * (${clipped} - ${sqlDouble(centre)})`;
}

/** The score of classifier k is the column sk. */
export function sqlOf(node: Expression, scope: Scope): string {
  const print = (child: Expression) => sqlOf(child, { ...scope, plus: undefined });
  const { dialect, named } = scope;
  const name = named?.get(node);
  if (name) return name;
  switch (node.op) {
    case "constant":
      return sqlDouble(node.value);
    case "score":
      return `s${node.k}`;
    case "line":
      return line(node, scope);
    case "ifMissing":
      return `CASE WHEN ${print(node.of)} IS NULL THEN ${print(node.missing)} ELSE ${print(node.present)} END`;
    case "lookup":
      return dialect.lookUp(node.values.map(sqlDouble), `CAST(${print(node.of)} AS INTEGER)`);
    case "bin":
      return search(print(node.of), node.edges, String);
    case "curve":
      return dialect.isolated(curve(print(node.of), node.knots, node.values));
    case "sum":
      return balanced(node.of.map(print), scope.plus);
    case "product":
      return balanced(node.of.map(print), " * ");
    case "max":
    case "min":
      return dialect.extreme(node.op, node.of.map(print));
    case "argmax":
      return `CASE ${print({ op: "max", of: node.of })} ${node.of.map((one, k) => `WHEN ${print(one)} THEN ${k}`).join(" ")} END`;
    case "floor":
      return `floor(${print(node.of)})`;
    case "exp":
      return dialect.exp(print(node.of));
    case "reciprocal":
      return `(1e0 / ${print(node.of)})`;
    default:
      return scope.nameOf(node);
  }
}
