// Outliers are too few for a sample to find. A fine histogram of all rows represents the column instead.

import { extentOf, LEAST_GAP, limitsOf } from "../../encoders/outliers.js";
import { planColumn } from "../../encoders/plan.js";
import type { AmountPlan } from "../../encoders/values.js";
import { featureName } from "../../formats/sql/scoring.js";
import { lookUp, sqlDouble } from "../../formats/sql/syntax.js";
import { sum } from "../../linalg/arrays.js";
import { tableOfColumns } from "../../table/from-values.js";
import type { RemoteTable } from "../remote-table.js";
import type { AmountProfile } from "./profile.js";

const BINS_PER_OCTAVE = 32;
/** Whole numbers are also binned by their remainder, so that codes such as 9998 and 9999 stay apart. */
const REMAINDERS = 16;
/** A longer column is shrunk to this, though each bin keeps its two ends. */
const MOST_VALUES = 4e6;

/** Whether the sample's `values` have outliers, or the other rows reach far enough beyond them to be such. */
export function mayHaveOutliers({ low, high, median }: AmountProfile, values: Float64Array): boolean {
  const seen = extentOf(values);
  const reach = (from: number, to: number) => Math.max(median - from, to - median);
  return limitsOf(values) !== undefined || reach(low, high) > LEAST_GAP * Math.max(0, reach(seen.low, seen.high));
}

/** Each bin is its count, and its least and greatest value. The values in between are spread evenly. */
function valuesIn(bins: readonly (readonly number[])[]): Float64Array {
  const shrink = Math.min(1, MOST_VALUES / sum(bins.map(([count]) => count)));
  const counts = bins.map(([count]) => Math.max(Math.min(count, 2), Math.round(count * shrink)));
  const values = new Float64Array(sum(counts));
  let at = 0;
  for (const [k, [, low, high]] of bins.entries()) {
    for (let i = 1; i < counts[k]; i++) values[at++] = high - ((high - low) * i) / (counts[k] - 1);
    values[at++] = high;
  }
  return values;
}

function planWith(plan: AmountPlan, values: Float64Array): AmountPlan {
  if (plan.kind === "date") {
    const limits = limitsOf(values);
    return limits ? { ...plan, limits } : plan;
  }
  const table = { ...tableOfColumns([[plan.column, values]]), conventions: { missing: plan.format?.missing } };
  const { limits, indicator, format } = planColumn(table, table.columns[0], { kind: "number" }) as typeof plan;
  return {
    ...plan,
    ...(limits && { limits }),
    ...(indicator && { indicator, format: { ...plan.format, missing: format?.missing } }),
  };
}

export interface Suspect {
  readonly feature: number;
  readonly plan: AmountPlan;
  readonly median: number;
}

/** The plans of those suspects that have outliers, by feature. `rows` is a query of `readRows`. */
export async function outlierPlans(table: RemoteTable, rows: string, suspects: readonly Suspect[]) {
  const plans = new Map<number, AmountPlan>();
  if (suspects.length === 0) return plans;
  const values = suspects.map(({ feature }) => featureName(feature));
  const medians = suspects.map(({ median }) => sqlDouble(median));
  const offset = `(v - ${lookUp(medians, "j")})`;
  const bin = `sign${offset}, floor(${BINS_PER_OCTAVE} * log2(greatest(abs${offset}, 1e-300))), floor(v) % ${REMAINDERS}`;
  const found = await table.scan(
    `SELECT j, count(*), min(v), max(v) FROM (${table.engine.dialect.unpivot({ v: values }, ["weight"], rows)})
    WHERE v IS NOT NULL AND weight > 0 GROUP BY j, ${bin} ORDER BY 3`,
    (row) => row.map(Number),
  );
  for (const [j, { feature, plan }] of suspects.entries()) {
    const limited = planWith(plan, valuesIn(found.flatMap(([own, ...bin]) => (own === j ? [bin] : []))));
    if (limited.limits || "indicator" in limited) plans.set(feature, limited);
  }
  return plans;
}
