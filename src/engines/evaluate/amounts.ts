// The metrics of tasks/metrics/amounts.ts, from one scan.
import { decisionsOf } from "../../formats/sql/scoring.js";
import { balanced, sqlDouble } from "../../formats/sql/syntax.js";
import { sum } from "../../linalg/arrays.js";
import type { ModelData } from "../../model/model-data.js";
import { emptyLabels, KEY, ROWS, total, WEIGHT } from "../prepare/profile.js";
import { type Measured, SUMS, type SumSource } from "./sums.js";

/** Those metrics that are a mean over the rows. `y` is the truth, and q0, q1 and so on are the quantiles. */
function meansOf({ label: { link, quantiles: levels } }: ModelData): Record<string, string> {
  const last = `q${Number(levels?.length) - 1}`;
  const pinball = (tau: number, k: number) =>
    `greatest(${sqlDouble(tau)} * (y - q${k}), ${sqlDouble(tau - 1)} * (y - q${k}))`;
  // A negative amount has no deviance.
  const ratio =
    "CASE WHEN y > 0 AND amount > 0 THEN y * ln(y / amount) WHEN y = 0 THEN 0e0 ELSE CAST('NaN' AS DOUBLE) END";
  return {
    squares: "(y - amount) * (y - amount)",
    mae: "abs(y - amount)",
    ...(link === "log" && !levels && { deviance: `2 * (${ratio} - y + amount)` }),
    ...(levels && {
      pinball: `${balanced(levels.map(pinball))} / ${levels.length}`,
      coverage: `CASE WHEN y <= ${last}${levels.length > 1 ? " AND y >= q0" : ""} THEN 1e0 ELSE 0e0 END`,
      ...(levels.length > 1 && { width: `${last} - q0` }),
    }),
  };
}

export async function measureAmounts({ table, model, label, scan }: SumSource): Promise<Measured> {
  const { prediction, quantiles } = decisionsOf(model, table.engine.dialect);
  const columns = (quantiles.length > 0 ? quantiles : [prediction]).map((sql, k) => `${sql} AS q${k}`);
  // The variance is taken about an amount that is near the mean, so that it loses no digits.
  const origin = sqlDouble(model.label.link ? 0 : -model.classifiers[0].b);
  const means = Object.entries({
    first: `y - ${origin}`,
    second: `(y - ${origin}) * (y - ${origin})`,
    ...meansOf(model),
  });
  const cells = await scan(
    "y IS NULL",
    means.map(([, sql]) => `sum(CASE WHEN k2 > 0 THEN k2 * (${sql}) END)`),
    `(SELECT k0 AS y, k1, k2, ${prediction} AS amount, ${columns.join(", ")} FROM scored)`,
  );
  const unlabelled = sum(cells.map((row) => (row[KEY] ? Number(row[ROWS]) : 0)));
  if (unlabelled > 0) throw emptyLabels(table, label, unlabelled);
  return {
    cells,
    measure(isIncluded = () => true) {
      const own = cells.filter(isIncluded);
      const { first, second, squares, ...others } = Object.fromEntries(
        means.map(([name], k) => [name, total(own, SUMS + k) / total(own, WEIGHT)]),
      );
      const variance = second - first ** 2;
      const r2 = variance > 1e-14 * second ? 1 - squares / variance : Number.NaN;
      return { rows: total(own, ROWS), rmse: Math.sqrt(squares), r2, ...others };
    },
  };
}
