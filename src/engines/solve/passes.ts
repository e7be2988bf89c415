// The scan that all of the solver's questions share: some rows come back as they are, and the others as sums.
import { centredTerms, featureName, scoreOf } from "../../formats/sql/scoring.js";
import { balanced, lookUp, select, sqlDouble } from "../../formats/sql/syntax.js";
import { type Feature, type PreparedColumn, preparedColumns, widthOf } from "../../learn/preparation/preparation.js";
import { sum } from "../../linalg/arrays.js";
import type { Point } from "../../solver/problem.js";
import type { Prepared } from "../prepare/prepare.js";
import { changedRows } from "../prepare/preview.js";
import { readRows } from "../prepare/reading.js";

/** One row, with its copies if it has any, or else many rows added up. */
export interface Part {
  readonly stratum: number;
  readonly weight: number;
  /** The weighted mean of the prepared rows, unless the pass had a `multiplier`. */
  readonly x: Float64Array;
}

export interface Found extends Part {
  readonly kept: boolean;
  readonly cell: number;
  readonly rows: number;
  /** Of a kept row: its chance of being kept, and its importance. */
  readonly chance: number;
  readonly importance: number;
  readonly totals: readonly number[];
}

/** Expressions over the features, `stratum`, `weight`, `importance` (1 on average) and the pass's own steps. */
export interface Pass {
  /** Each may use those before it. */
  readonly steps?: Readonly<Record<string, string>>;
  readonly chance: string;
  /** A whole number. Rows that are not kept are added up by stratum and cell. */
  readonly cell?: string;
  /** Multiplies the features of the rows that are not kept. */
  readonly multiplier?: string;
  /** Further aggregates. */
  readonly totals?: readonly string[];
}

/** The table's prepared rows. With an intercept they are centred, whatever the preparation does, since only b moves. */
export class Passes {
  readonly rows: number;
  readonly cols: number;
  readonly columns: readonly PreparedColumn[];
  /** The spread of each prepared column. */
  readonly spreads: Float64Array;
  /** For each feature, a small whole number that tells its low values from its high ones. */
  readonly halves: readonly string[];
  private readonly features: readonly Feature[];
  private readonly terms: readonly string[];
  private readonly from: string;

  constructor(
    readonly prepared: Prepared,
    centred: boolean,
  ) {
    const { table, roles, profile, preparation } = prepared;
    this.rows = sum(profile.counts);
    this.cols = widthOf(preparation);
    const [features, spreads, leverages, halves]: [Feature[], number[], string[], string[]] = [[], [], [], []];
    for (const [f, feature] of preparation.features.entries()) {
      const [x, found] = [featureName(f), profile.features[f]];
      if (feature.kind === "category" || found.kind === "category") {
        const shares = "counts" in found ? found.counts.map((count) => count / this.rows) : [];
        features.push(feature);
        spreads.push(...shares.map(Math.sqrt));
        leverages.push(lookUp([0, ...shares.map((share) => 1 / share)].map(sqlDouble), x));
        halves.push(x);
        continue;
      }
      const deviation = Math.sqrt(found.variance) || feature.scale;
      const missing = found.missingRows / this.rows;
      const standard = `((${x} - ${sqlDouble(found.mean)}) * ${sqlDouble(1 / deviation)})`;
      features.push(centred ? { ...feature, centre: found.mean } : feature);
      spreads.push(
        Math.hypot(deviation, centred ? 0 : found.mean) / feature.scale,
        ...(feature.indicator ? [Math.sqrt(missing)] : []),
      );
      leverages.push(
        missing
          ? `coalesce(${standard} * ${standard}, ${sqlDouble(feature.indicator ? 1 / missing : 0)})`
          : `${standard} * ${standard}`,
      );
      halves.push(`CASE WHEN ${standard} > 0 THEN 1 ELSE 0 END`);
    }
    [this.features, this.spreads, this.halves] = [features, Float64Array.from(spreads), halves];
    this.columns = preparedColumns({ features });
    this.terms = features.flatMap((feature, f) =>
      feature.kind === "category"
        ? feature.levels.map((_, k) => `CASE WHEN ${featureName(f)} = ${k + 1} THEN 1e0 ELSE 0e0 END`)
        : centredTerms(feature, featureName(f)),
    );

    // A row matters more if it is heavy, far from the mean, of a rare level, or in a small stratum.
    const filled = profile.weights.filter(Boolean).length;
    const boosts = Array.from(
      profile.weights,
      (own) => own && (this.rows / 4) * (1 / sum(profile.weights) + 1 / (filled * own)),
    );
    const importance = `weight * ${lookUp(boosts.map(sqlDouble), "stratum")} * (1 + ${balanced(leverages)} / ${sqlDouble(this.cols)})`;
    const complete = profile.features.map((one) => "missingRows" in one && one.missingRows === 0);
    const values = profile.features.map((one, f) =>
      "code" in one ? `${one.code} AS ${featureName(f)}` : featureName(f),
    );
    const coded = select(
      [...values, `${profile.stratum} AS stratum`, "weight", "id", "checksum"],
      readRows(table, roles, complete),
    );
    this.from = `(SELECT *, ${importance} AS importance FROM (${coded} WHERE weight > 0))`;
  }

  score(point: Point): string {
    return scoreOf(this.features, point);
  }

  /** The same classifier, on the columns as the model prepares them. */
  toModel({ w, b }: Point): Point {
    const [own, model] = [this.columns, preparedColumns(this.prepared.preparation)];
    return {
      w,
      b: w.reduce((total, value, j) => total + (value * (own[j].centre - model[j].centre)) / own[j].scale, b),
    };
  }

  async run({ steps, chance, cell = "0", multiplier, totals = [] }: Pass): Promise<Found[]> {
    const { table, profile } = this.prepared;
    const factor = multiplier ? `CASE WHEN kept THEN weight ELSE weight * ${multiplier} END` : "weight";
    const added = { ...steps, chance: `least(1e0, ${chance})`, kept: "random() < chance", factor };
    const from = Object.entries(added).reduce(
      (inner, [name, sql]) => `(SELECT *, ${sql} AS ${name} FROM ${inner})`,
      this.from,
    );
    const keys = ["stratum", "CASE WHEN kept THEN id ELSE -1 END", `CAST(${cell} AS BIGINT)`];
    const basics = [
      "count(*)",
      "sum(checksum)",
      "sum(weight)",
      "sum(weight / greatest(chance, 1e-300))",
      "max(importance)",
    ];
    const list = [...keys, ...basics, ...totals, ...this.terms.map((term) => `sum(factor * ${term})`)];
    const result = await table.scan(`${select(list, from)} GROUP BY 1, 2, 3`);

    let [rowsSeen, checksumSeen] = [0, 0];
    const found = result.map((row): Found => {
      const [stratum, id, cell, rows, checksum, weight, standsFor, importance, ...rest] = row.map(Number);
      rowsSeen += rows;
      checksumSeen += checksum;
      const x = new Float64Array(this.cols);
      for (let j = 0; j < x.length; j++) x[j] = rest[totals.length + j] / (weight * this.columns[j].scale);
      return {
        stratum,
        kept: id >= 0,
        cell,
        rows,
        weight,
        chance: weight / standsFor,
        importance,
        totals: rest.slice(0, totals.length),
        x,
      };
    });
    if (rowsSeen !== this.rows || checksumSeen !== profile.checksum) throw changedRows(table);
    return found;
  }
}

/**
 * A stand-in for all rows, made of the kept ones. In each family they are reweighted to its mass and moved to its mean, so
 * the stand-in has the exact gradient wherever the loss is linear on each family, and the sample's curvature.
 */
export function standIn(found: readonly Found[], familyOf: (part: Found) => number): Part[] {
  const families = new Map<number, Found[]>();
  for (const part of found) families.get(familyOf(part))?.push(part) ?? families.set(familyOf(part), [part]);
  return [...families.values()].flatMap((members): Part[] => {
    const kept = members.filter((part) => part.kept).map((part) => ({ ...part, weight: part.weight / part.chance }));
    if (kept.length === 0 || members.every((part) => part.kept && part.chance === 1)) return members;
    const [all, own] = [merged(members), merged(kept)];
    return kept.map(({ stratum, weight, x }) => ({
      stratum,
      weight: (weight * all.weight) / own.weight,
      x: x.map((value, j) => value + all.x[j] - own.x[j]),
    }));
  });
}

export function merged(parts: readonly Part[]): Omit<Part, "stratum"> {
  const weight = parts.reduce((total, part) => total + part.weight, 0);
  const x = new Float64Array(parts[0].x.length);
  for (const part of parts) for (let j = 0; j < x.length; j++) x[j] += (part.weight / weight) * part.x[j];
  return { weight, x };
}
