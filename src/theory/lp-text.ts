// Linear programs in the LP file format of CPLEX, which HiGHS, Gurobi, GLPK and SCIP read.

export type Terms = [name: string, coefficient: number][];

/** Σ terms + constant ≥ 0, or = 0 if `exact`. */
export interface Row {
  readonly name: string;
  readonly terms: Terms;
  readonly constant: number;
  readonly exact: boolean;
}

export interface LinearProgram {
  readonly sense: "Minimize" | "Maximize";
  readonly cost: Terms;
  readonly constant: number;
  readonly rows: readonly Row[];
  /** The other variables are ≥ 0. */
  readonly free: readonly string[];
}

/** The dual of a minimisation over free variables. Each row names its multiplier, and each variable its condition. */
export function dualOf({ cost, constant, rows, free }: LinearProgram): LinearProgram {
  const columns = new Map(free.map((name) => [name, { name, terms: [] as Terms, constant: 0, exact: true }]));
  for (const [name, coefficient] of cost) Object.assign(columns.get(name) ?? {}, { constant: -coefficient });
  for (const row of rows)
    for (const [name, coefficient] of row.terms) columns.get(name)?.terms.push([row.name, coefficient]);
  return {
    sense: "Maximize",
    cost: rows.filter((row) => row.constant !== 0).map((row) => [row.name, -row.constant]),
    constant,
    rows: [...columns.values()],
    free: rows.filter((row) => row.exact).map((row) => row.name),
  };
}

/** Some readers take no constant in the objective, no empty row and no long line. */
const ONE = "one";
const TERMS_PER_LINE = 5;

function sumText(terms: Terms): string {
  const spelt = terms.map(([name, value], k) => {
    const term = `${value < 0 ? "-" : "+"} ${Math.abs(value) === 1 ? "" : `${Math.abs(value)} `}${name}`;
    return k > 0 && k % TERMS_PER_LINE === 0 ? `\n  ${term}` : term;
  });
  return spelt.join(" ") || `0 ${ONE}`;
}

export function lpText({ sense, cost, constant, rows, free }: LinearProgram, comments: readonly string[]): string {
  return [
    ...comments.map((comment) => `\\ ${comment}`),
    sense,
    ` objective: ${sumText([...cost, [ONE, constant]])}`,
    "Subject To",
    ...rows.map((row) => ` ${row.name}: ${sumText(row.terms)} ${row.exact ? "=" : ">="} ${0 - row.constant}`),
    "Bounds",
    ` ${ONE} = 1`,
    ...free.map((name) => ` ${name} free`),
    "End\n",
  ].join("\n");
}
