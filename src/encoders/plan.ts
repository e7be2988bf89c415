// Decides what each column is: numbers, dates, categories, or nothing to learn from.
import { categoriesOf } from "../table/cells.js";
import { dateFormatOf } from "../table/date-column.js";
import type { DateOrder } from "../table/dates.js";
import { kindOf } from "../table/kinds.js";
import { numberFormatOf } from "../table/number-column.js";
import type { Column, Table } from "../table/table.js";
import { checkLevelCount } from "./category.js";
import type { ColumnPlan } from "./registry.js";

export interface Ignored {
  readonly column: string;
  readonly reason: string;
}

/** What tells an id from a measurement or a category. */
export interface Distinctness {
  readonly kind: "integers" | "zero-padded" | "text";
  /** The cells that are not empty, and the distinct values among them. */
  readonly filled: number;
  readonly distinct: number;
  /** For integers, the largest less the smallest. */
  readonly range?: number;
  /** The column's name, since distinct integers under a name such as customer_id are no amounts. */
  readonly name?: string;
}

/** In fewer rows, distinct values prove nothing. */
const FEWEST_ID_ROWS = 10;
/** More zero-padded codes than months, hours or districts have. */
const MOST_CODES = 100;

/** "id", "loan_id", "LoanID", and what row numbers are called once pandas or R has saved them. */
const isIdName = (name: string) =>
  /(^|[\s_.-])id$|^id[\s_.-]|^(index|unnamed: 0)$/i.test(name) || /[a-z]I[dD]$/.test(name);

/** Why a column is an id, if it is one. */
export function idReason({ kind, filled, distinct, range = Infinity, name = "" }: Distinctness): string | undefined {
  if (filled < FEWEST_ID_ROWS) return undefined;
  if (kind === "integers" && distinct === filled && isIdName(name)) return "an id: distinct integers, named as one";
  // Row numbers keep a few gaps after rows are dropped, whereas amounts that dense would repeat.
  if (kind === "integers")
    return distinct === filled && range < (filled < 100 ? 1 : 2) * filled ? "an id: consecutive integers" : undefined;
  if (kind === "text") return distinct > 0.9 * filled ? "an id: unique text" : undefined;
  return distinct > Math.min(MOST_CODES, filled / 2) ? "an id: zero-padded numbers" : undefined;
}

function integerIdReason({ name, numbers, rowNames }: Column): string | undefined {
  let [low, high] = [Infinity, -Infinity];
  for (let row = 0; row < numbers.length; row++) {
    if (!Number.isInteger(numbers[row]) || (row > 0 && numbers[row] === numbers[row - 1])) return undefined;
    low = Math.min(low, numbers[row]);
    high = Math.max(high, numbers[row]);
  }
  const filled = numbers.length;
  const reason = idReason({
    kind: "integers",
    filled,
    distinct: filled,
    range: high - low,
    name: rowNames ? "index" : name,
  });
  return reason && numbers.toSorted().every((value, k, sorted) => value !== sorted[k + 1]) ? reason : undefined;
}

export function planColumn(table: Table, column: Column, dateOrder?: DateOrder): ColumnPlan | Ignored {
  const { name, numbers, codes } = column;
  const kind = kindOf(table, name);
  if (kind === "empty") return { column: name, reason: "empty" };
  if (kind === "number") {
    const format = numberFormatOf(
      table,
      name,
      (option) =>
        `correct the cell or leave it empty, or name the column in ${option("categorical")} or ${option("ignore")}`,
    );
    const reason = integerIdReason(column);
    return reason ? { column: name, reason } : { column: name, kind, format };
  }
  if (kind === "date") {
    const format = dateFormatOf(table, name, dateOrder);
    return { column: name, kind, format, ...(format.order && { order: format.order }) };
  }
  const { levels } = categoriesOf(table, name);
  const reason = idReason({
    kind: kind === "digits" ? "zero-padded" : "text",
    filled: numbers.reduce((count, value, row) => count + +(!Number.isNaN(value) || (codes?.[row] ?? -1) >= 0), 0),
    distinct: levels.length - +(levels[0] === ""),
  });
  if (reason) return { column: name, reason };
  checkLevelCount(name, levels.length);
  return { column: name, kind: "category" };
}
