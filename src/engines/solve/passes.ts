// The scan that all of the solver's questions share: some rows come back as they are, and the others as sums.
import { lookUp, select, sqlDouble } from "../../formats/sql/syntax.js";
import { sum } from "../../linalg/arrays.js";
import type { Prepared } from "../prepare/prepare.js";
import { changedRows } from "../prepare/preview.js";
import type { Design, Encoded } from "./design.js";

/** One row, with its copies if it has any, or else many rows added up. */
export interface Part extends Encoded {
  readonly stratum: number;
  readonly weight: number;
  /** The weighted means of the label, if that is an amount, and of what is added to the score. */
  readonly amount?: number;
  readonly offset?: number;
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

/** Further columns, by name. */
export type Step = Readonly<Record<string, string>>;

/**
 * Expressions over the design's columns, `stratum`, `weight`, `importance` (1 on average), any `target` (the amount that
 * is fitted) and `row_offset`, and the pass's own steps.
 */
export interface Pass {
  /** Each may use those before it. */
  readonly steps?: readonly Step[];
  readonly chance: string;
  /** A whole number. Rows that are not kept are added up by stratum and cell. */
  readonly cell?: string;
  /** Each multiplies the prepared columns of the rows that are not kept. */
  readonly multipliers?: readonly string[];
  /** Further aggregates. */
  readonly totals?: readonly string[];
}

export const withSteps = (from: string, steps: readonly Step[]) =>
  steps.reduce<string>(
    (inner, step) => `(${select(["*", ...Object.entries(step).map(([name, sql]) => `${sql} AS ${name}`)], inner)})`,
    from,
  );

const KEYS = 3;
const BASICS = [
  "count(*)",
  "sum(checksum)",
  "sum(weight)",
  "sum(weight / greatest(chance, 1e-300))",
  "max(importance)",
];

export class Passes {
  readonly rows: number;
  readonly cols: number;
  readonly hasOffset: boolean;
  /** The columns behind a part's `amount` and `offset`, as far as the rows have them. */
  private readonly means: readonly string[];
  private readonly from: string;

  /** With `logLabel`, the logarithm of each amount is fitted. */
  constructor(
    readonly prepared: Prepared,
    readonly design: Design,
    logLabel = false,
  ) {
    const { roles, profile } = prepared;
    [this.rows, this.cols, this.hasOffset] = [sum(profile.counts), design.cols, roles.exposure !== undefined];
    const means = {
      ...(roles.amount && { target: logLabel ? "ln(amount)" : "amount" }),
      ...(roles.exposure && { row_offset: "ln(exposure)" }),
    };
    this.means = Object.keys(means);
    // A row matters more if it is heavy, far from the mean, of a rare level, or in a small stratum.
    const filled = profile.weights.filter(Boolean).length;
    const boosts = Array.from(
      profile.weights,
      (own) => own && (this.rows / 4) * (1 / sum(profile.weights) + 1 / (filled * own)),
    );
    const importance = `weight * ${lookUp(boosts.map(sqlDouble), "stratum")} * (1 + ${design.leverage})`;
    const used = `${design.from} WHERE weight > 0${roles.exposure ? " AND exposure > 0" : ""}`;
    this.from = withSteps(used, [{ importance, ...means }]);
  }

  async run({ steps = [], chance, cell = "0", multipliers = ["1e0"], totals = [] }: Pass): Promise<Found[]> {
    const { design, prepared } = this;
    const { table, profile } = prepared;
    const stepped = withSteps(this.from, steps);
    const factors = multipliers.map((sql, k) => [
      `factor${k}`,
      `CASE WHEN kept THEN ${k === 0 ? "weight" : "0e0"} ELSE weight * ${sql} END`,
    ]);
    const from = withSteps(stepped, [
      { chance: `least(1e0, ${chance})` },
      { kept: "random() < chance" },
      Object.fromEntries(factors),
    ]);
    const keys = ["stratum", "CASE WHEN kept THEN id ELSE -1 END", `CAST(${cell} AS BIGINT)`];
    const own = [...keys, ...BASICS, ...totals, ...this.means.map((name) => `sum(weight * ${name})`)];
    const list = [...own, ...design.aggregates(multipliers)];
    const fetched = await table.scan(`${select(list, from)} GROUP BY 1, 2, 3`, (row) => {
      const numbers = row.slice(0, own.length).map(Number);
      const [stratum, id, cell, rows, checksum, weight, standsFor, importance] = numbers;
      const rest = numbers.slice(KEYS + BASICS.length);
      const [amount, offset] = rest.splice(totals.length).map((total) => total / weight);
      const found = { stratum, kept: id >= 0, cell, rows, checksum, weight, importance, amount, offset };
      return { ...found, chance: weight / standsFor, totals: rest, values: row.slice(own.length) };
    });
    const seen = (field: "rows" | "checksum") => fetched.reduce((total, part) => total + part[field], 0);
    if (seen("rows") !== this.rows || seen("checksum") !== profile.checksum) throw changedRows(table);
    const encoded = await design.decode(fetched, multipliers, stepped);
    return fetched.map(({ values, ...part }, i) => ({ ...part, ...encoded[i] }));
  }
}
