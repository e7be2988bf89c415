// From the plans of a table's columns to its preparation.
import type { Steps } from "../linalg/steps.js";
import type { Table } from "../table/table.js";
import type { Input, Sample, Scaling } from "./encoder.js";
import { extentOf } from "./outliers.js";
import type { Preparation } from "./preparation.js";
import { type ColumnPlan, type ColumnSummary, encoderOf, fitterOf, statisticFor } from "./registry.js";
import { isAmount, valuesOf } from "./values.js";

export const summarise = <Plan extends ColumnPlan>(plan: Plan, sample: Sample) =>
  fitterOf(plan).summarise(plan, sample) as Extract<ColumnSummary, Pick<Plan, "kind">>;

/** A number for each row, or NaN for an empty cell, by which a column other than categories is watched for drift. */
export const statisticOf = (table: Table, input: Exclude<Input, { kind: "category" }>) =>
  isAmount(input) ? valuesOf(table, input) : statisticFor(input).statistic(input, table);

export const preparationFrom = (summaries: readonly ColumnSummary[], scaling: Scaling): Preparation => ({
  features: summaries.map((summary) => fitterOf(summary).fit(summary, scaling)),
});

/** For each feature, the missing values that its `fill` replaces. */
export const filledCounts = ({ features }: Preparation, table: Table) =>
  features.map((feature) => {
    const [input] = "fill" in feature ? encoderOf(feature).inputs(feature) : [];
    return input && isAmount(input) ? extentOf(valuesOf(table, input)).missing : 0;
  });

export function* fitInSteps(plans: readonly ColumnPlan[], sample: Sample, scaling: Scaling): Steps<Preparation> {
  const summaries: ColumnSummary[] = [];
  for (const plan of plans) {
    summaries.push(summarise(plan, sample));
    yield;
  }
  return preparationFrom(summaries, scaling);
}
