import { byCodePoint, categoriesOf, levelKey } from "../../table/cells.js";
import { tableOfColumns } from "../../table/from-values.js";

/** Merges cells into levels by the rules for a table in memory. Each cell comes with its rows, and may come again. */
export function levelsOf(counted: readonly (readonly [cell: string, rows: number])[]) {
  const rows = new Map<string, number>();
  for (const [cell, count] of counted) rows.set(cell, (rows.get(cell) ?? 0) + count);
  const rarestFirst = [...rows].sort(([a, few], [b, many]) => few - many || byCodePoint(a, b));
  const commonest = new Map(rarestFirst.map(([cell]) => [levelKey(cell), cell]));
  const cells = [...rows.keys()];
  const spellings = cells.map((cell) => commonest.get(levelKey(cell)));
  const { levels, codes } = categoriesOf(tableOfColumns([["cells", spellings]]), "cells");
  const counts = levels.map(() => 0);
  for (const [k, count] of [...rows.values()].entries()) counts[codes[k]] += count;
  return { levels, counts, codeOf: new Map(cells.map((cell, k) => [cell, codes[k]])) };
}
