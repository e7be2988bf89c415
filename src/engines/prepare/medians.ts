// Exact weighted medians in one scan. The engine sorts only the values that a sample shows to be near the middle.
import { featureName } from "../../formats/sql/scoring.js";
import { sqlDouble } from "../../formats/sql/syntax.js";
import { dot, sum } from "../../linalg/arrays.js";
import { upperQuantile } from "../../linalg/order.js";
import type { RemoteTable } from "../remote-table.js";

const FAR = 1e300;

export interface Bracketed {
  readonly feature: number;
  readonly low: number;
  readonly high: number;
}

/** Values that enclose the median of all rows, unless the sample is off by five standard errors. */
export function bracketOf(feature: number, values: Float64Array, weights?: Float64Array): Bracketed {
  const masses = values.map((value, i) => (Number.isNaN(value) ? 0 : (weights?.[i] ?? 1)));
  const total = sum(masses);
  const reach = 2.5 * Math.sqrt(dot(masses, masses));
  if (reach >= total / 2) return { feature, low: -FAR, high: FAR };
  const at = (mass: number) =>
    upperQuantile(
      values.map((value) => value || 0),
      masses,
      mass,
    );
  return { feature, low: at(total / 2 + reach), high: at(total / 2 - reach) };
}

/** `rows` is a query of `readRows`. Each feature has a value somewhere. */
export async function mediansOf(
  table: RemoteTable,
  rows: string,
  wanted: readonly Bracketed[],
): Promise<Map<number, number>> {
  if (wanted.length === 0) return new Map();
  const clamped = wanted.map(({ feature, low, high }) => {
    const x = featureName(feature);
    return `CASE WHEN ${x} < ${sqlDouble(low)} THEN ${sqlDouble(-FAR)} WHEN ${x} > ${sqlDouble(high)} THEN ${sqlDouble(FAR)} ELSE ${x} END`;
  });
  const masses = `SELECT j, v, sum(weight) AS mass FROM (${table.engine.dialect.unpivot({ v: clamped }, ["weight"], rows)})
    WHERE v IS NOT NULL AND weight > 0 GROUP BY j, v`;
  const running = `SELECT j, v, sum(mass) OVER (PARTITION BY j ORDER BY v) / sum(mass) OVER (PARTITION BY j) AS share FROM (${masses})`;
  // Where half of the weight falls between two values, up to rounding, the median is their mean.
  const [lower, upper] = [-1e-13, 1e-13].map((slack) => `min(CASE WHEN share > ${sqlDouble(0.5 + slack)} THEN v END)`);
  const found = await table.scan(`SELECT j, ${lower}, ${upper} FROM (${running}) GROUP BY j`);

  const medians = new Map<number, number>();
  const missed: Bracketed[] = [];
  for (const [j, below, above] of found.map((row) => row.map(Number))) {
    const { feature, low, high } = wanted[j];
    if ((below === -FAR && low > -FAR) || (above === FAR && high < FAR)) missed.push({ feature, low: -FAR, high: FAR });
    else medians.set(feature, (below + above) / 2);
  }
  return new Map([...medians, ...(await mediansOf(table, rows, missed))]);
}
