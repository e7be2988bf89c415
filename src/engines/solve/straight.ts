// Numbers, dates and categories as they are. Each prepared column is one sum.
import { columnExpressions, scoreExpression } from "../../encoders/formula.js";
import { preparedColumns, widthOf } from "../../encoders/preparation.js";
import { sqlOf } from "../../formats/sql/expression.js";
import { featureName, scopeOf } from "../../formats/sql/scoring.js";
import { balanced, select, sqlDouble } from "../../formats/sql/syntax.js";
import { sum } from "../../linalg/arrays.js";
import type { Prepared } from "../prepare/prepare.js";
import { carriedBy, readRows } from "../prepare/reading.js";
import type { Design } from "./design.js";
import { statisticsOf } from "./feature-statistics.js";

/** With `centred`, the columns are centred whatever the preparation does, since only b moves. */
export function straightDesign({ table, roles, profile, preparation }: Prepared, centred: boolean): Design {
  const cols = widthOf(preparation);
  const statistics = preparation.features.map((feature, f) =>
    statisticsOf(feature, profile.features[f], featureName(f), sum(profile.counts), centred),
  );
  const features = statistics.map(({ feature }) => feature);
  const scope = scopeOf(features, table.engine.dialect);
  const terms = features.flatMap((feature, f) =>
    "levels" in feature
      ? feature.levels.map((_, k) => `CASE WHEN ${featureName(f)} = ${k + 1} THEN 1e0 ELSE 0e0 END`)
      : columnExpressions(feature).map((column) => sqlOf(column, scope)),
  );
  const complete = profile.features.map((one) => "missingRows" in one && one.missingRows === 0);
  const values = profile.features.map((one, f) =>
    "code" in one ? `${one.code} AS ${featureName(f)}` : featureName(f),
  );
  const [own, model] = [preparedColumns({ features }), preparedColumns(preparation)];
  return {
    preparation,
    cols,
    columnNorms: Float64Array.from(statistics.flatMap(({ columnNorms }) => columnNorms)),
    width: cols,
    rowsPerWeight: 250,
    from: `(${select([...values, ...carriedBy(roles, profile), "id"], readRows(table, roles, complete))})`,
    leverage: `${balanced(statistics.map(({ leverage }) => leverage))} / ${sqlDouble(cols)}`,
    halves: statistics.map(({ half }) => half),
    score: (w, b) => sqlOf(scoreExpression({ features }, w, b), scope),
    centring: (w) =>
      w.reduce((total, value, j) => total + (value * (own[j].centre - model[j].centre)) / own[j].scale, 0),

    aggregates: (multipliers) => multipliers.flatMap((_, k) => terms.map((term) => `sum(factor${k} * ${term})`)),
    decode: async (fetched) =>
      fetched.map(({ kept, weight, values }) => {
        const x = new Float64Array(kept ? cols : values.length);
        for (let j = 0; j < x.length; j++) x[j] = Number(values[j]) / weight;
        return { x };
      }),
    rowsOf: (rows) => rows.map(({ x }) => x),
    weightedSum(rows, factors) {
      const total = new Float64Array(cols);
      for (const [i, { x }] of rows.entries()) for (let j = 0; j < cols; j++) total[j] += factors[i] * x[j];
      return total;
    },
  };
}
