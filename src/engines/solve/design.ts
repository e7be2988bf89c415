// The prepared columns of a table in an engine: how scans add them up, and how fetched rows become the solver's.
import type { Preparation } from "../../encoders/preparation.js";
import type { Rows } from "../../linalg/rows.js";
import type { Table } from "../../table/table.js";
import type { Row } from "../clients/engine.js";

/** A prepared row, or a mean of such rows. One that was fetched as its cells has a `place` instead, and an empty `x`. */
export interface Encoded {
  readonly x: Float64Array;
  readonly place?: { readonly table: Table; readonly row: number };
}

/** What a scan has given for one kept row, or for many others. */
export interface Fetched {
  readonly stratum: number;
  readonly kept: boolean;
  readonly weight: number;
  /** Those of the design's `aggregates`. */
  readonly values: Row;
}

export interface Design {
  /** As the model has it. */
  readonly preparation: Preparation;
  readonly cols: number;
  /** The root mean square of each prepared column. */
  readonly columnNorms: Float64Array;
  /** The room that a fetched row takes, counted in numbers. */
  readonly width: number;
  /** This many rows for each weight show the curvature well enough. */
  readonly rowsPerWeight: number;
  /** A query with `stratum`, `weight`, `id`, `checksum`, any `amount` and `exposure`, and what the formulas below use. */
  readonly from: string;
  /** How unusual a row is, in SQL. Its mean is about 1. */
  readonly leverage: string;
  /** For each feature, a small whole number that tells its low values from its high ones. Only if means are cheap. */
  readonly halves?: readonly string[];
  /** w·x − b in SQL. */
  score(w: Float64Array, b: number): string;
  /** What b gains when the weights go to the model's columns. */
  centring(w: Float64Array): number;

  /** Over rows with `kept`, and with the columns that `multipliers` names. */
  aggregates(multipliers: readonly string[]): string[];
  /**
   * A kept row as it is. Others as their weighted mean, times each multiplier in turn. `from` is the scan's query
   * before any row was chosen.
   */
  decode(fetched: readonly Fetched[], multipliers: readonly string[], from: string): Promise<Encoded[]>;
  rowsOf(rows: readonly Encoded[]): Rows;
  /** Σ_i factors_i·x_i */
  weightedSum(rows: readonly Encoded[], factors: Float64Array): Float64Array;
}
