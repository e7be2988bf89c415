// Compares new rows with those that a model was trained on. It needs no labels.

import type { Input } from "../../encoders/encoder.js";
import { layoutOf, widthOf } from "../../encoders/preparation.js";
import { isAmount } from "../../encoders/values.js";
import { InputError } from "../../errors.js";
import { sum } from "../../linalg/arrays.js";
import { type TableLike, toTable } from "../../table/from-values.js";
import { once } from "../../table/table.js";
import { checkModel } from "../check-model.js";
import type { Model } from "../model.js";
import type { ModelData } from "../model-data.js";
import { type Watched, watchedBy } from "./cells.js";
import type { ColumnReference } from "./reference.js";
import { hasMoved, type Sizes, type Stability, stabilityOf, stabilityOfMeans } from "./stability.js";
import { addRows, type ColumnTally, emptyTally, type Tally } from "./tally.js";

/** The shares of the filled cells in one range of values, or of one level. The last level, without a name, is all others. */
export interface Bin {
  readonly from?: number;
  readonly below?: number;
  readonly level?: string;
  readonly training: number;
  readonly now: number;
}

export interface Drift {
  /** The population stability index. It is null where the model holds nothing to compare with. */
  readonly psi: number | null;
  /** The index above which a batch of this size has drifted. */
  readonly limit: number | null;
  readonly drifted: boolean;
  readonly bins: readonly Bin[];
}

export interface ColumnDrift extends Drift {
  readonly column: string;
  readonly kind: Input["kind"];
  /** Shares of the rows. One that does not apply, or that the model cannot tell, is null. */
  readonly missing: number;
  readonly missingInTraining: number | null;
  readonly unseen: number | null;
  readonly outOfRange: number | null;
  /** The figures that have drifted. */
  readonly causes: readonly ("psi" | "missing" | "unseen" | "outOfRange")[];
}

export interface Monitoring {
  readonly rows: number;
  readonly drifted: boolean;
  readonly columns: readonly ColumnDrift[];
  readonly score: Drift;
}

/** With fewer rows than this for each coefficient, a model scores its training rows unlike any new ones. */
const ROWS_PER_WEIGHT = 10;

type Baseline = Partial<ColumnReference> & { readonly mean?: number; readonly deviation?: number };

/** What the features and the explanation tell of each column. It is all that a model of version 1 has. */
const baselinesOf = once(({ preparation, explanation, training }: ModelData) => {
  const { means, deviations } = explanation ?? {};
  const entries = layoutOf(preparation).flatMap(({ feature, start, width }, f): [string, Baseline][] => {
    if ("levels" in feature) {
      const { column, levels } = feature;
      const first = +(levels[0] === "");
      const all = means?.slice(start, start + width) ?? [];
      const missing = first ? all[0] || undefined : 0;
      // The mean of a level whose coefficient is 0 was not kept.
      const known = levels.flatMap((level, k) =>
        level && all[k] ? [[level, all[k] / (1 - (missing ?? 0))] as const] : [],
      );
      const shares = known.map(([, share]) => share);
      const rest = Math.max(0, 1 - sum(Float64Array.from(shares)));
      const histogram = known.length > 0 && { levels: known.map(([level]) => level), shares: [...shares, rest] };
      return [[column, { missing, unseen: Math.min(1, width / training.rows), ...histogram }]];
    }
    if (!("fill" in feature) || "factor" in feature) return [];
    const { column, centre, scale, fill } = feature;
    const missing = (training.missing?.[f] ?? 0) / training.rows;
    const [mean, deviation] = deviations?.[start] ? [Number(means?.[start]), deviations[start]] : [0, +(centre !== 0)];
    const moments = {
      mean: (centre + scale * mean - missing * fill) / (1 - missing),
      deviation: (scale * deviation) / Math.sqrt(1 - missing),
    };
    return [[column, { missing, ...(deviation > 0 && moments) }]];
  });
  return new Map(entries);
});

function rangeBins(edges: readonly number[], shares: readonly number[], counts: Float64Array): Bin[] {
  const filled = sum(counts) || 1;
  return shares.map((training, k) => ({
    ...(k > 0 && { from: edges[k - 1] }),
    ...(k < edges.length && { below: edges[k] }),
    training,
    now: counts[k] / filled,
  }));
}

function levelBins(
  all: readonly string[],
  common: readonly string[],
  shares: readonly number[],
  counts: Float64Array,
): Bin[] {
  const filled = sum(counts) || 1;
  const countOf = new Map(all.map((level, k) => [level, counts[k]]));
  const own = Float64Array.from(common, (level) => countOf.get(level) ?? 0);
  return [
    ...common.map((level, k) => ({ level, training: shares[k], now: own[k] / filled })),
    { training: shares[common.length], now: (sum(counts) - sum(own)) / filled },
  ];
}

const stabilityOfBins = (bins: readonly Bin[], sizes: Sizes) =>
  stabilityOf(
    bins.map(({ training }) => training),
    bins.map(({ now }) => now * sizes.batch),
    sizes,
  );

const UNKNOWN = { psi: null, limit: null };

function columnDrift(data: ModelData, { input, reference }: Watched, tally: ColumnTally, sizes: Sizes): ColumnDrift {
  const { column, kind } = input;
  const baseline: Baseline = { ...baselinesOf(data).get(column), ...reference };
  const { edges, levels, shares, mean, deviation } = baseline;
  const { counts } = tally;
  const filled = sizes.batch - tally.missing;
  let bins: Bin[] = [];
  if (shares)
    bins =
      input.kind === "category"
        ? levelBins(input.levels, levels ?? [], shares, counts)
        : rangeBins(edges ?? [], shares, counts);
  const trained = (edges ? Number(data.reference?.rows) : sizes.training) * (1 - (baseline.missing ?? 0));
  const ofFilled = { ...sizes, training: Math.max(1, trained), batch: filled };
  let stability: Stability | undefined;
  if (filled > 0 && shares) stability = stabilityOfBins(bins, ofFilled);
  else if (filled > 0 && deviation)
    stability = stabilityOfMeans((tally.sum / filled - Number(mean)) / deviation, ofFilled);

  const missing = tally.missing / sizes.batch;
  const unseen = kind === "category" ? counts[counts.length - 1] / sizes.batch : null;
  const outOfRange = isAmount(input) && baseline.range ? tally.outside / sizes.batch : null;
  const hasRisen = (share: number | null, usual = 0) =>
    share !== null && share > usual && hasMoved(usual, share, sizes);
  // New rows have later dates as a matter of course. What that does to the model shows in its score.
  const tests = {
    psi: kind !== "date" && stability && stability.psi > stability.limit,
    missing: baseline.missing !== undefined && hasMoved(baseline.missing, missing, sizes),
    unseen: hasRisen(unseen, baseline.unseen),
    outOfRange: kind !== "date" && hasRisen(outOfRange, (baseline.outliers ?? 0) + 2 / sizes.training),
  };
  const causes = (Object.keys(tests) as (keyof typeof tests)[]).filter((name) => tests[name]);
  const missingInTraining = baseline.missing ?? null;
  const drifted = causes.length > 0;
  return {
    column,
    kind,
    ...(stability ?? UNKNOWN),
    drifted,
    causes,
    missing,
    missingInTraining,
    unseen,
    outOfRange,
    bins,
  };
}

function scoreDrift(data: ModelData, counts: Float64Array, sizes: Sizes, anyColumn: boolean): Drift {
  const { reference, classifiers, decision, preparation, training } = data;
  if (!reference?.score) return { ...UNKNOWN, drifted: false, bins: [] };
  const { rows, edges, shares } = reference.score;
  const shift = classifiers.length === 1 ? (decision?.shifts[0] ?? 0) : 0;
  const bins = rangeBins(
    edges.map((edge) => edge - shift),
    shares,
    counts,
  );
  const stability = stabilityOfBins(bins, { ...sizes, training: rows });
  const isTypical = "w" in classifiers[0] && training.rows >= ROWS_PER_WEIGHT * widthOf(preparation);
  return { ...stability, drifted: stability.psi > stability.limit && (isTypical || anyColumn), bins };
}

export function monitoringOf(data: ModelData, tally: Tally): Monitoring {
  const { rows } = tally;
  if (rows === 0) throw new InputError("there are no rows to compare with the training rows", { code: "data" });
  const sizes = { training: data.training.rows, batch: rows, tests: tally.columns.length + 1 };
  const columns = watchedBy(data).map((one, j) => columnDrift(data, one, tally.columns[j], sizes));
  const anyColumn = columns.some(({ drifted }) => drifted);
  const score = scoreDrift(data, tally.scores, sizes, anyColumn);
  return { rows, drifted: anyColumn || score.drifted, columns, score };
}

/** How far each column, and the score, have moved since training. */
export function monitor(model: Model, rows: TableLike): Monitoring {
  checkModel(model);
  return monitoringOf(model.data, addRows(model, toTable(rows), emptyTally(model.data)));
}

/** `monitor`, in constant memory, for rows that come as a series of tables. */
export async function monitorBatches(
  model: Model,
  batches: AsyncIterable<TableLike> | Iterable<TableLike>,
): Promise<Monitoring> {
  checkModel(model);
  const tally = emptyTally(model.data);
  for await (const batch of batches) addRows(model, toTable(batch), tally);
  return monitoringOf(model.data, tally);
}
