// Refuses a batch of rows that is plainly broken, and tells of the odd cells in one that is not.
import { encode } from "../../encoders/apply.js";
import type { OnNotice } from "../../encoders/encoder.js";
import { describeValue, InputError } from "../../errors.js";
import { columnOf, placeOf, type Table, textAt } from "../../table/table.js";
import type { ModelData } from "../model-data.js";
import { type Counts, countCells, type Flag, noCounts, type Watched, watchedBy } from "./cells.js";

/** Fewer rows may be odd by chance. */
const FEWEST_ROWS = 20;
/** For each column of a batch. */
const MOST_NOTICES = 3;

function faultOf({ reference }: Watched, { missing, unseen, nonzero, large, small }: Counts, rows: number) {
  if (!reference) return undefined;
  const most = (count: number, of: number) => count > of / 2 && count >= FEWEST_ROWS / 2;
  if (missing >= 0.9 * rows && reference.missing <= 0.1)
    return `is empty in ${missing} of ${rows} rows, though it was ${reference.missing ? "seldom" : "never"} so in training`;
  if (most(unseen, rows - missing) && Number(reference.unseen) < 0.2)
    return `has a level that was unseen in training in ${unseen} of ${rows} rows`;
  if (!most(large, nonzero) && !most(small, nonzero)) return undefined;
  const usual = reference.sizes?.join(" to ");
  return `seems to be in other units: most values are far ${large > small ? "larger" : "smaller"} than the usual ${usual}`;
}

function noticeOf(table: Table, row: number, { column, reason }: Flag): string {
  const cell = describeValue(textAt(columnOf(table, column), row));
  const oddity = {
    missing: "is empty, which it never was in training",
    unseen: `has ${cell}, unseen in training`,
    "out of range": `has ${cell}, far outside the training range`,
  };
  return `${placeOf(table, row)}: column ${describeValue(column)} ${oddity[reason]}`;
}

/** Judges the rows of one batch, which may come as several tables. */
export class BatchCheck {
  private rows = 0;
  private source = "";
  private readonly columns;

  constructor(
    private readonly data: ModelData,
    private readonly onNotice?: OnNotice,
  ) {
    this.columns = watchedBy(data).flatMap((one) => (one.used ? [{ one, counts: noCounts(), flagged: 0 }] : []));
  }

  add(table: Table): this {
    this.rows += table.rowCount;
    this.source = table.source;
    if (table.indexed && this.onNotice) encode(this.data.preparation, table, this.onNotice);
    for (const own of table.rowCount > 0 ? this.columns : []) {
      const { column } = own.one.input;
      countCells(own.one, table, own.counts, (row, reason) => {
        if (++own.flagged <= MOST_NOTICES) this.onNotice?.(noticeOf(table, row, { column, reason }));
        if (own.flagged === MOST_NOTICES + 1) this.onNotice?.(`column ${describeValue(column)} has further odd cells`);
      });
    }
    return this;
  }

  /** The error for the rows so far, if they are plainly broken. */
  fault(): InputError | undefined {
    for (const { one, counts } of this.rows >= FEWEST_ROWS ? this.columns : []) {
      const [fault, { column }] = [faultOf(one, counts, this.rows), one.input];
      if (fault)
        return new InputError(
          (option) =>
            `${this.source}: column ${describeValue(column)} ${fault}; ` +
            `correct the rows, or score them as they are with ${option("allowDrift", true)}`,
          { code: "drift", column },
        );
    }
    return undefined;
  }
}
