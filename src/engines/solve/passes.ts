// The scan that all of the solver's questions share: some rows come back as they are, and the others as sums.

import type { PreparedColumn } from "../../encoders/encoder.js";
import { columnExpressions, scoreExpression } from "../../encoders/formula.js";
import { preparedColumns, widthOf } from "../../encoders/preparation.js";
import type { Feature } from "../../encoders/registry.js";
import { sqlOf } from "../../formats/sql/expression.js";
import { featureName, scopeOf } from "../../formats/sql/scoring.js";
import { balanced, lookUp, select, sqlDouble } from "../../formats/sql/syntax.js";
import { sum } from "../../linalg/arrays.js";
import type { Point } from "../../problem/problem.js";
import type { Prepared } from "../prepare/prepare.js";
import { changedRows } from "../prepare/preview.js";
import { readRows } from "../prepare/reading.js";
import { shapeOf } from "./shapes.js";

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
  readonly checksum: number;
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
  readonly columnNorms: Float64Array;
  /** For each feature, a small whole number that tells its low values from its high ones. */
  readonly halves: readonly string[];
  private readonly features: Feature[];
  private readonly terms: readonly string[];
  private readonly from: string;

  constructor(
    readonly prepared: Prepared,
    centred: boolean,
  ) {
    const { table, roles, profile, preparation } = prepared;
    this.rows = sum(profile.counts);
    this.cols = widthOf(preparation);
    const shapes = preparation.features.map((feature, f) =>
      shapeOf(feature, profile.features[f], featureName(f), this.rows, centred),
    );
    const features = shapes.map(({ feature }) => feature);
    this.features = features;
    this.columnNorms = Float64Array.from(shapes.flatMap(({ columnNorms }) => columnNorms));
    this.halves = shapes.map(({ half }) => half);
    this.columns = preparedColumns({ features });
    const scope = scopeOf(features, table.engine.dialect);
    this.terms = features.flatMap((feature, f) =>
      "levels" in feature
        ? feature.levels.map((_, k) => `CASE WHEN ${featureName(f)} = ${k + 1} THEN 1e0 ELSE 0e0 END`)
        : columnExpressions(feature).map((column) => sqlOf(column, scope)),
    );

    // A row matters more if it is heavy, far from the mean, of a rare level, or in a small stratum.
    const filled = profile.weights.filter(Boolean).length;
    const boosts = Array.from(
      profile.weights,
      (own) => own && (this.rows / 4) * (1 / sum(profile.weights) + 1 / (filled * own)),
    );
    const importance = `weight * ${lookUp(boosts.map(sqlDouble), "stratum")} * (1 + ${balanced(shapes.map(({ leverage }) => leverage))} / ${sqlDouble(this.cols)})`;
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

  score({ w, b }: Point): string {
    const { features } = this;
    return sqlOf(scoreExpression({ features }, w, b[0]), scopeOf(features, this.prepared.table.engine.dialect));
  }

  /** The same classifier, on the columns as the model prepares them. */
  toModel({ w, b: [b] }: Point): { w: Float64Array; b: number } {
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
    const found = await table.scan(`${select(list, from)} GROUP BY 1, 2, 3`, (row): Found => {
      const [stratum, id, cell, rows, checksum, weight, standsFor, importance, ...rest] = row.map(Number);
      const x = new Float64Array(this.cols);
      for (let j = 0; j < x.length; j++) x[j] = rest[totals.length + j] / weight;
      return {
        stratum,
        kept: id >= 0,
        cell,
        rows,
        checksum,
        weight,
        chance: weight / standsFor,
        importance,
        totals: rest.slice(0, totals.length),
        x,
      };
    });
    const seen = (field: "rows" | "checksum") => found.reduce((total, part) => total + part[field], 0);
    if (seen("rows") !== this.rows || seen("checksum") !== profile.checksum) throw changedRows(table);
    return found;
  }
}
