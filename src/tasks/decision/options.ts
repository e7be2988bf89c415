// The options for validating, deciding and guarding, with their schemas.
import * as v from "valibot";
import { callable, finite, flag, nested, nonnegative, numberThat, oneOf, positive } from "../../catalogue/entry.js";
import { columnName, label } from "../fields.js";
import type { Label } from "../labels.js";
import type { DecisionRule } from "./threshold.js";

/** How far a run of many fits has come. */
export interface Step {
  readonly stage: string;
  readonly done: number;
  readonly total: number;
}

export interface FoldOptions {
  /** Five by default, or as many as the rarest class can fill. `validate` also takes "loo", for leave-one-out. */
  readonly folds?: number | "loo";
  /** Deals the rows into folds; 1 by default. */
  readonly seed?: number;
  /** Rows with the same value in this column are never on both sides of a split. The column is not learned from. */
  readonly group?: string;
  /** Trains on the past of this column of dates or numbers, and judges on its future. It is not learned from. */
  readonly time?: string;
  /** With `time`: the days, or the column's own units, before each period that are not trained on. */
  readonly gap?: number;
  readonly onStep?: (step: Step) => void;
}

export interface DecisionOptions extends DecisionRule {
  /** Learns probabilities from out-of-fold scores. Any rule for the threshold implies it. */
  readonly calibrate?: boolean;
}

export const DIVERGENCES = ["kl", "chi2", "totalVariation", "hellinger", "burg"] as const;

export interface MeanBound {
  readonly class: Label;
  readonly column: string;
  /** In the column's own units. Either may be left out. */
  readonly min?: number;
  readonly max?: number;
}

export interface RiskCap {
  readonly column: string;
  /** Each group of the column by default. */
  readonly group?: Label;
  readonly max: number;
}

export interface GuardOptions {
  /** Minimises the risk of the worst-off group of this column. */
  readonly worstGroup?: string;
  /** Minimises this share of the worst group's risk, plus the rest of the overall risk; 1 by default. */
  readonly worstGroupShare?: number;
  /** Minimises the risk under the worst reweighting of the rows within this divergence. */
  readonly shift?: number;
  /** How a shift is measured; `kl` by default. */
  readonly divergence?: (typeof DIVERGENCES)[number];
  /** What a shift is known to respect: bounds on the mean of a column within a class. */
  readonly means?: readonly MeanBound[];
  /** By column: how far off its values may be, in its own units. */
  readonly noise?: Readonly<Record<string, number>>;
  /** By column: 1 if a larger value must never lower the score, and −1 if it must never raise it. */
  readonly signs?: Readonly<Record<string, 1 | -1>>;
  /** By column: the most by which the mean scores of any two of its groups may differ. */
  readonly maxGap?: Readonly<Record<string, number>>;
  /** Caps on the risk of groups. For a preset that is their mean loss, without the cost C. */
  readonly maxRisk?: readonly RiskCap[];
  /** By column: the least and the most by which one of its own units may move the score. */
  readonly bounds?: Readonly<Record<string, { readonly min?: number; readonly max?: number }>>;
}

const byColumn = (value: v.GenericSchema, what: string) =>
  v.custom(
    (pairs) =>
      typeof pairs === "object" && pairs && !Array.isArray(pairs)
        ? Object.values(pairs).every((one) => v.is(value, one))
        : false,
    `an object with ${what} for each of some columns`,
  );

/** The fields that are `nested` are checked where they are used, with the data at hand. */
export const decisionFields = {
  folds: nested,
  seed: nested,
  group: columnName,
  time: columnName,
  gap: nonnegative,
  onStep: callable(),
  calibrate: flag,
  costs: nested,
  targetRecall: nested,
  targetPrecision: nested,
  budget: nested,
  maxFalseAlarmRate: nested,
  worstGroup: columnName,
  worstGroupShare: numberThat((share) => share > 0 && share <= 1, "a number above 0 and at most 1"),
  shift: positive,
  divergence: oneOf(DIVERGENCES),
  means: v.array(
    v.strictObject({
      class: label,
      column: columnName,
      min: v.optional(finite),
      max: v.optional(finite),
    }),
    "a list of { class, column, min, max }",
  ),
  noise: byColumn(nonnegative, "a size of at least 0"),
  signs: byColumn(v.picklist([1, -1]), "1 or -1"),
  maxGap: byColumn(nonnegative, "a gap of at least 0"),
  maxRisk: v.array(
    v.strictObject({ column: columnName, group: v.optional(label), max: finite }),
    "a list of { column, group, max }",
  ),
  bounds: byColumn(v.strictObject({ min: v.optional(finite), max: v.optional(finite) }), "{ min, max }"),
} satisfies Record<keyof (FoldOptions & DecisionOptions & GuardOptions), v.GenericSchema>;
