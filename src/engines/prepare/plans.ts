// What each column is, by the code that decides it in memory. A uniform sample shows that code most of what it needs.
import { numberIdReason } from "../../encoders/ids.js";
import { type Ignored, type PlanOptions, planScalar } from "../../encoders/plan.js";
import type { ColumnPlan, Scalar } from "../../encoders/registry.js";
import { valuesOf } from "../../encoders/values.js";
import { isMissing } from "../../formats/sql/cells.js";
import { balanced } from "../../formats/sql/syntax.js";
import { columnOf, type Table } from "../../table/table.js";
import type { RemoteTable } from "../remote-table.js";
import { fetchRows, headOf, SAMPLE_ROWS } from "../sample.js";
import type { Preview } from "./preview.js";

type Plans = Map<string, Scalar<ColumnPlan> | Ignored>;

/** An id shows in the steps from one row to the next, which a sample does not keep. */
async function findIds(table: RemoteTable, sample: Table, plans: Plans, names: readonly string[]): Promise<void> {
  const whole = names.flatMap((name) => {
    const plan = plans.get(name) as Scalar<ColumnPlan>;
    const isWhole = plan.kind === "number" && !plan.binary && !valuesOf(sample, plan).some((value) => value % 1);
    return isWhole ? [plan] : [];
  });
  if (whole.length === 0) return;
  const head = await headOf(
    table,
    whole.map(({ column }) => column),
  );
  for (const plan of whole) {
    const reason = numberIdReason(columnOf(head, plan.column), valuesOf(head, plan));
    if (reason) plans.set(plan.column, { column: plan.column, reason });
  }
}

/** Some rows in which one of the named columns has a value. */
function filledRows(table: RemoteTable, names: readonly string[]): Promise<Table> {
  const { trimmed } = table.engine.dialect;
  const filled = names.map((name) => `NOT ${isMissing(trimmed(table.column(name).sql), table.conventions.missing)}`);
  return fetchRows(table, names, `WHERE ${balanced(filled, " OR ")} LIMIT ${SAMPLE_ROWS}`);
}

/**
 * `kinds` has each column's name, with the kind that the user gave it. Unless the sample is the whole table, outliers
 * are left to `outlierPlans`.
 */
export async function plansOf(
  table: RemoteTable,
  { sample, rows }: Preview,
  kinds: ReadonlyMap<string, PlanOptions["kind"]>,
  options: PlanOptions,
): Promise<(Scalar<ColumnPlan> | Ignored)[]> {
  const isWhole = sample.rowCount === rows;
  const planIn = (shown: Table, name: string) =>
    planScalar(shown, columnOf(shown, name), { ...options, kind: kinds.get(name), ...(!isWhole && { scale: "none" }) });
  const plans: Plans = new Map(Array.from(kinds.keys(), (name) => [name, planIn(sample, name)]));
  if (isWhole) return [...plans.values()];
  const open = [...kinds.keys()].filter((name) => !kinds.get(name));
  await findIds(table, sample, plans, open);

  // The rows outside the sample may have values. Those of one column can crowd out another's, so this may repeat.
  const isEmpty = (name: string) => (plans.get(name) as Ignored).reason === "empty";
  for (let empty = open.filter(isEmpty); empty.length > 0; empty = empty.filter(isEmpty)) {
    const filled = await filledRows(table, empty);
    for (const name of empty) plans.set(name, planIn(filled, name));
    if (filled.rowCount < SAMPLE_ROWS || empty.every(isEmpty)) break;
  }
  return [...plans.values()];
}
