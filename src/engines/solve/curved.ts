// A preparation that was chosen on a sample and is now held fixed, such as one with curves and pairs. Its thousands of
// columns are H·T, where H has a few entries for each row. So a row is fetched as its cells, and Hᵀ·u is a histogram.

import { applyPreparation } from "../../encoders/apply.js";
import { type Preparation, widthOf } from "../../encoders/preparation.js";
import { sqlOf } from "../../formats/sql/expression.js";
import { featureName, readCell, scopeOf } from "../../formats/sql/scoring.js";
import { asText, balanced, lookUp, select, sqlDouble } from "../../formats/sql/syntax.js";
import { plusScaled, scaled } from "../../linalg/arrays.js";
import { nodeValues } from "../../linalg/binned/rows.js";
import { columnMoments } from "../../tasks/column-moments.js";
import type { Prepared } from "../prepare/prepare.js";
import { changedRows } from "../prepare/preview.js";
import { carriedBy, readRows } from "../prepare/reading.js";
import { tableOfCells } from "../sample.js";
import { transposedProduct, withVectorRows } from "./binned-rows.js";
import type { Design, Encoded, Fetched } from "./design.js";
import { cornersOf, gridsOf } from "./grids.js";
import { withSteps } from "./passes.js";

const NO_VECTOR = new Float64Array();

/** Hᵀ·(weight·multiplier) for each stratum and multiplier, over all rows, turned into the prepared columns' sums. */
async function histogramSums(
  { table, profile }: Prepared,
  grids: ReturnType<typeof gridsOf>["grids"],
  multipliers: readonly string[],
  from: string,
  cols: number,
): Promise<Map<number, Float64Array>> {
  const lists = {
    node: grids.map(({ node }) => node),
    along: grids.map(({ along }) => along),
    across: grids.map(({ across }) => across),
  };
  const masses = multipliers.map((sql, k) => `weight * ${sql} AS mass${k}`);
  const carried = ["stratum", "checksum", ...multipliers.map((_, k) => `mass${k}`)];
  const entries = table.engine.dialect.unpivot(lists, carried, `(${select(["*", ...masses], from)})`);
  const sums = multipliers.flatMap((_, k) =>
    ["", " * along", " * across", " * along * across"].map((by) => `sum(mass${k}${by})`),
  );
  const found = await table.scan(
    `${select(["stratum", "j", "node", "sum(checksum)", ...sums], `(${entries})`)} GROUP BY 1, 2, 3`,
    (row) => row.map(Number),
  );
  if (found.reduce((total, [, j, , checksum]) => total + (j === 0 ? checksum : 0), 0) !== profile.checksum)
    throw changedRows(table);
  const totals = new Map<number, Float64Array>();
  for (const [stratum, j, node, , ...moments] of found) {
    const total = totals.get(stratum) ?? new Float64Array(multipliers.length * cols);
    totals.set(stratum, total);
    const grid = grids[j];
    for (const k of multipliers.keys())
      for (const [corner, mass] of cornersOf(grid, node, moments.slice(4 * k, 4 * k + 4)))
        for (let c = 0; c < grid.width; c++)
          total[k * cols + grid.start + c] += mass * grid.basis[corner * grid.width + c];
  }
  return totals;
}

export function curvedDesign(prepared: Prepared, preparation: Preparation): Design {
  const { table, roles, profile, set } = prepared;
  const { dialect } = table.engine;
  const cols = widthOf(preparation);
  const scope = scopeOf(preparation.features, dialect);
  const names = [...new Set(scope.reads.flatMap((read) => ("column" in read ? [read.column] : [])))];
  const texts = names.map((_, c) => `text${c}`);
  const extra = [
    ...scope.reads.map((read, f) => `${readCell(read, { dialect, columnOf: table.column })} AS read${f}`),
    ...names.map((name, c) => `${asText(table.column(name).sql)} AS ${texts[c]}`),
  ];
  // Outliers that `readRows` clips to their limits may still differ on a curve.
  const id = dialect.hash(
    "CAST(id AS DOUBLE)",
    texts.map((text) => `coalesce(${text}, '')`),
  );
  const read = select(
    [
      ...scope.reads.map((_, f) => `read${f} AS ${featureName(f)}`),
      ...texts,
      ...carriedBy(roles, profile),
      `${id} AS id`,
    ],
    readRows(table, roles, [], extra),
  );
  const { grids, steps, leverages } = gridsOf(preparation, (node) => sqlOf(node, scope), 1 / set.table.rowCount);
  const { means, deviations } = columnMoments(applyPreparation(preparation, set.table), set.weights);

  function rowsOf(rows: readonly Encoded[]) {
    const source = rows.find(({ place }) => place)?.place?.table ?? set.table;
    const x = applyPreparation(
      preparation,
      source,
      Int32Array.from(rows, ({ place }) => place?.row ?? 0),
    );
    return withVectorRows(x, new Map(rows.flatMap(({ x, place }, i) => (place ? [] : [[i, x] as const]))));
  }
  const weightedSum: Design["weightedSum"] = (rows, factors) => transposedProduct(rowsOf(rows), factors);

  async function decode(fetched: readonly Fetched[], multipliers: readonly string[], from: string): Promise<Encoded[]> {
    const kept = fetched.filter((part) => part.kept);
    const source = tableOfCells(
      table,
      names,
      kept.map(({ values }) => values),
      `a sample of ${table.name}`,
    );
    const encoded = new Map<Fetched, Encoded>(
      kept.map((part, row) => [part, { x: NO_VECTOR, place: { table: source, row } }]),
    );
    const others = fetched.filter((part) => !part.kept);
    const isNeeded = others.length > 0 && multipliers.length > 0;
    const totals = isNeeded ? await histogramSums(prepared, grids, multipliers, from, cols) : undefined;
    for (const part of others) {
      const own = kept.filter(({ stratum }) => stratum === part.stratum);
      const rows = rowsOf(own.map((one) => encoded.get(one) as Encoded));
      const ofKept = new Float64Array(multipliers.length * cols);
      for (const k of multipliers.keys())
        ofKept.set(
          transposedProduct(
            rows,
            Float64Array.from(own, ({ values }) => Number(values[names.length + k])),
          ),
          k * cols,
        );
      encoded.set(part, { x: scaled(plusScaled(totals?.get(part.stratum) ?? ofKept, -1, ofKept), 1 / part.weight) });
    }
    return fetched.map((part) => encoded.get(part) as Encoded);
  }

  return {
    preparation,
    cols,
    columnNorms: means.map((mean, j) => Math.hypot(mean, deviations[j])),
    // A text takes the room of a few numbers.
    width: 3 * names.length,
    // The ridge holds most of the columns, so few rows pin them down.
    rowsPerWeight: 25,
    from: withSteps(`(${read})`, steps),
    leverage: leverages.length > 0 ? `${balanced(leverages)} / ${sqlDouble(leverages.length)}` : "1e0",
    score(w, b) {
      const terms = grids.map((grid) => {
        const values = nodeValues({ width: grid.width, bases: [grid.basis] }, w, grid.start);
        const { node, along, across, line } = grid;
        const of = (...signs: [step: number, sign: number][]) =>
          lookUp(
            Array.from(values, (_, at) =>
              sqlDouble(signs.reduce((total, [step, sign]) => total + sign * (values[at + step] ?? 0), 0)),
            ),
            node,
          );
        const near = along === "0e0" ? of([0, 1]) : `${of([0, 1])} + ${along} * ${of([1, 1], [0, -1])}`;
        const far = `${of([line, 1], [0, -1])} + ${along} * ${of([line + 1, 1], [line, -1], [1, -1], [0, 1])}`;
        return dialect.isolated(across === "0e0" ? near : `${near} + ${across} * (${far})`);
      });
      return balanced([...terms, sqlDouble(-b)]);
    },
    centring: () => 0,
    aggregates: (multipliers) => [
      ...texts.map((text) => `max(CASE WHEN kept THEN ${text} END)`),
      ...multipliers.map((sql) => `sum(weight * ${sql})`),
    ],
    decode,
    rowsOf,
    weightedSum,
  };
}
