import { describeValue, InputError } from "../errors.js";
import { isList } from "../linalg/rows.js";
import type { Cell } from "./from-values.js";

type Columns = Record<string, Cell[]>;

/** A list of rows as an object of columns. These are column1, column2 and so on unless named, and then `label`. */
export function fromMatrix(rows: ArrayLike<ArrayLike<Cell>>, labels?: undefined, names?: readonly string[]): Columns;
export function fromMatrix<L extends Cell>(
  rows: ArrayLike<ArrayLike<Cell>>,
  labels: ArrayLike<L>,
  names?: readonly string[],
): Columns & { label: L[] };
export function fromMatrix(rows: ArrayLike<ArrayLike<Cell>>, labels?: ArrayLike<Cell>, names?: readonly string[]) {
  if (!isList(rows) || (labels !== undefined && !(isList(labels) && labels.length === rows.length)))
    throw new InputError("give a list of rows, and a list with one label for each");
  const list = Array.from(rows);
  const width = names?.length ?? list[0]?.length;
  const row = list.findIndex((cells) => !isList(cells) || cells.length !== width);
  if (row >= 0)
    throw new InputError(`row ${row} (counted from 0) is not a list of ${width ?? "its"} cells`, { code: "data", row });
  const columns = Array.from(
    { length: width },
    (_, j) => [names?.[j] ?? `column${j + 1}`, list.map((cells) => cells[j])] as const,
  );
  const twice = [...(names ?? []), ...(labels ? ["label"] : [])].find((name, j, all) => all.indexOf(name) < j);
  if (twice !== undefined) throw new InputError(`two columns would be named ${describeValue(twice)}; rename one`);
  return Object.fromEntries(labels ? [...columns, ["label", Array.from(labels)]] : columns);
}
