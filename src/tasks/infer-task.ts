// Which task a label is for, where the options do not say.
import { describeValue, InputError } from "../errors.js";
import { kindOf } from "../table/kinds.js";
import { numberFormatOf, numbersOf } from "../table/number-column.js";
import type { Column, Table } from "../table/table.js";
import { FEW_VALUES, MAX_CLASSES } from "./labels.js";
import { isLabelGuessed, type TableOptions } from "./options.js";
import type { TaskName } from "./predictions.js";

/** Counts with fewer values than this cannot be told from codes, and lose little as classes. */
const FEWEST_COUNTS = 5;
/** The largest of some counts is at least this many times rarer than the commonest. */
const THIN_TAIL = 10;

const CLASS_NAME = /(^|[\W_])(class|category|code|digit|type|kind|cluster|id)$/i;

/** Whether the frequencies fall from a peak to a thin tail, as those of counts do, and rise nowhere beyond chance. */
function tailsOff(frequencies: readonly number[]): boolean {
  const peak = frequencies.reduce((best, count, k) => (count > frequencies[best] ? k : best), 0);
  const tail = frequencies.slice(peak);
  const rises = (count: number, k: number) => k > 0 && count - tail[k - 1] > 3 * Math.sqrt(count + tail[k - 1]);
  return tail.length >= 3 && THIN_TAIL * tail[tail.length - 1] <= tail[0] && !tail.some(rises);
}

/** Words and codes are classes, and many fractions or prices are an amount. Numbers that could be either are asked about. */
export function inferTask(table: Table, column: Column, options: TableOptions): TaskName {
  if (kindOf(table, column.name) !== "number") return "classification";
  const counts = new Map<number, number>();
  for (const value of column.words.length > FEW_VALUES ? numbersOf(table, column.name) : column.numbers)
    if (!Number.isNaN(value)) counts.set(value, (counts.get(value) ?? 0) + 1);
  const values = Float64Array.from(counts.keys()).sort();
  const few = values.length <= FEW_VALUES;
  if (values.length <= 2 || (few && column.words.length > 0)) return "classification";

  if (column.words.length > FEW_VALUES && numberFormatOf(table, column.name).unit) return "regression";

  const whole = values.every(Number.isInteger);
  if (!whole && (!few || values.length > Math.max(FEWEST_COUNTS, table.rowCount / 2))) return "regression";
  const numbered = [0, 1].includes(values[0]) && values[values.length - 1] - values[0] === values.length - 1;
  const couldBeCodes = few || (numbered && !isLabelGuessed(column, options) && 2 * values.length <= table.rowCount);
  const couldBeCounts =
    values.length >= FEWEST_COUNTS && tailsOff(Array.from(values, (value) => Number(counts.get(value))));
  if (whole && (CLASS_NAME.test(column.name) || (couldBeCodes && !couldBeCounts))) return "classification";
  const isGuessed = isLabelGuessed(column, options);
  const tooMany = !few && (values.length > MAX_CLASSES || 2 * values.length > table.rowCount);
  throw new InputError(
    (option) =>
      `${table.source}: the ${isGuessed ? "last column" : "label"}, ${describeValue(column.name)}, has ` +
      `${values.length} different numbers, from ${values[0]} to ${values[values.length - 1]}, ` +
      (tooMany
        ? `which are not classes; if they are amounts and no ids, give ${option("task", "regression")}`
        : `which may be amounts or may be classes; give ${option("task", "regression")} or ${option("task", "classification")}`) +
      (isGuessed ? `, or name the label with ${option("label")}` : ""),
    { code: "ambiguous", field: "task", column: column.name },
  );
}
