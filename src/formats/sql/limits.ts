// Refuses a query that its engine would reject, or would take for another.

import { describeValue, InputError } from "../../errors.js";
import { withCommas } from "../../wording.js";
import type { Dialect } from "./dialects/dialect.js";

export function refuseIn(
  { title }: Dialect,
  problem: string,
  remedy: string,
  code: "limit" | "unsupported" = "limit",
): never {
  throw new InputError(`${title} ${problem}; ${remedy}`, { code });
}

/** `used` are the names in the query, and `others` those of further columns that its table is likely to have. */
export function checkNames(used: readonly string[], others: readonly string[], dialect: Dialect): void {
  const { nameBytes = Infinity } = dialect.limits;
  const long = used.find((name) => new TextEncoder().encode(name).length > nameBytes);
  if (long)
    refuseIn(dialect, `cuts ${describeValue(long)} off at ${nameBytes} bytes`, "shorten the name, and train again");
  if (dialect.caseSensitive) return;
  const byLowerCase = new Map(used.map((name) => [name.toLowerCase(), name]));
  const twin = [...used, ...others].find((name) => (byLowerCase.get(name.toLowerCase()) ?? name) !== name);
  if (twin === undefined) return;
  const both = [twin, byLowerCase.get(twin.toLowerCase())].map(describeValue).join(" from ");
  refuseIn(dialect, `cannot tell the column ${both}`, "rename one of them, and train again", "unsupported");
}

export function checkColumnCount(count: number, dialect: Dialect): void {
  const { columns = Infinity } = dialect.limits;
  if (count > columns)
    refuseIn(
      dialect,
      `takes ${withCommas(columns)} columns, and this query needs ${withCommas(count)}`,
      "use fewer features or classes",
    );
}

export function checkLength(query: string, dialect: Dialect): string {
  const { queryLength = Infinity } = dialect.limits;
  if (query.length <= queryLength) return query;
  const problem = `takes a query of ${withCommas(queryLength)} characters, and this one has ${withCommas(query.length)}`;
  return refuseIn(dialect, problem, "use fewer levels, features or classes");
}
