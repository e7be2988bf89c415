// Finds the cells of new rows that are unlike any in training.
import type { Input } from "../../encoders/encoder.js";
import { placesOf } from "../../encoders/levels.js";
import { inputsOf, layoutOf } from "../../encoders/preparation.js";
import { encoderOf } from "../../encoders/registry.js";
import { isAmount, valuesOf } from "../../encoders/values.js";
import { categoriesOf } from "../../table/cells.js";
import { columnOf, isEmpty, once, type Table } from "../../table/table.js";
import type { ModelData } from "../model-data.js";
import type { ColumnReference } from "./reference.js";

/** A cell that is empty where none was, a level that is new, or a value far beyond the training range. */
export interface Flag {
  readonly column: string;
  readonly reason: "missing" | "unseen" | "out of range";
}

export interface Watched {
  readonly input: Input;
  /** A model of version 1 has none. */
  readonly reference?: ColumnReference;
  /** Whether it has a say in any score. */
  readonly used: boolean;
}

/** The columns that a model reads. */
export const watchedBy = once(({ preparation, classifiers, reference }: ModelData): Watched[] => {
  const references = new Map(reference?.columns.map((one) => [one.column, one]));
  const used = new Set(
    layoutOf(preparation)
      .filter(({ start, width }) =>
        classifiers.some((one) => !("w" in one) || one.w.slice(start, start + width).some(Boolean)),
      )
      .flatMap(({ feature }) => encoderOf(feature).inputs(feature))
      .map(({ column }) => column),
  );
  return inputsOf(preparation).map((input) => ({
    input,
    reference: references.get(input.column),
    used: used.has(input.column),
  }));
});

/** Cells of one column. `large` and `small` are those of the `nonzero` that seem to be in other units. */
export const noCounts = () => ({ missing: 0, unseen: 0, nonzero: 0, large: 0, small: 0 });
export type Counts = ReturnType<typeof noCounts>;

/** How far beyond the last and the first decile of its sizes a number seems to be in other units. */
export const [TOO_LARGE, TOO_SMALL] = [30, 100];

type OnFlag = (row: number, reason: Flag["reason"]) => void;

function countAmounts(values: Float64Array, reference: ColumnReference | undefined, counts: Counts, onFlag: OnFlag) {
  const [low, high] = reference?.range ?? [-Infinity, Infinity];
  const [small, large] = reference?.sizes ?? [0, Infinity];
  // A new extreme is to be expected now and then, but not one that doubles the range.
  const [floor, ceiling] = [low - (high - low), high + (high - low)];
  for (let row = 0; row < values.length; row++) {
    const size = Math.abs(values[row]);
    if (Number.isNaN(size)) {
      counts.missing++;
      if (reference?.missing === 0) onFlag(row, "missing");
    } else if (values[row] < floor || values[row] > ceiling) onFlag(row, "out of range");
    counts.nonzero += +(size > 0);
    counts.large += +(size > large * TOO_LARGE);
    counts.small += +(size > 0 && size < small / TOO_SMALL);
  }
}

/** Adds the table's cells of one column to `counts`, and reports the odd ones. */
export function countCells({ input, reference }: Watched, table: Table, counts: Counts, onFlag: OnFlag): void {
  if (isAmount(input)) countAmounts(valuesOf(table, input), reference, counts, onFlag);
  else if (input.kind === "category") countLevels(input, table, counts, onFlag);
  else {
    const column = columnOf(table, input.column);
    for (let row = 0; row < table.rowCount; row++) {
      if (!isEmpty(column, row)) continue;
      counts.missing++;
      if (reference?.missing === 0) onFlag(row, "missing");
    }
  }
}

function countLevels(input: Extract<Input, { kind: "category" }>, table: Table, counts: Counts, onFlag: OnFlag) {
  const { levels, codes } = categoriesOf(table, input.column);
  const places = placesOf(table, input.column, input.levels);
  const empty = levels[0] === "" ? 0 : -1;
  for (let row = 0; row < places.length; row++) {
    const isNew = places[row] === input.levels.length;
    if (codes[row] === empty) counts.missing++;
    else if (isNew) counts.unseen++;
    if (isNew) onFlag(row, codes[row] === empty ? "missing" : "unseen");
  }
}

/** The flags of each row, in the columns that have a say in the score. */
export function flagsOf(data: ModelData, table: Table): Flag[][] {
  const flags = Array.from({ length: table.rowCount }, (): Flag[] => []);
  for (const one of table.rowCount > 0 ? watchedBy(data) : [])
    if (one.used)
      countCells(one, table, noCounts(), (row, reason) => flags[row].push({ column: one.input.column, reason }));
  return flags;
}
