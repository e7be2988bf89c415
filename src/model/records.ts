// The parts of the model file that say how the model decides, how it was chosen, and what explains it.
import * as v from "valibot";

const figure = v.nullable(v.number());

export const calibrationSchema = v.strictObject({ slope: v.pipe(v.number(), v.gtValue(0)), offset: v.number() });

export const decisionSchema = v.strictObject({
  costs: v.optional(v.strictObject({ missed: v.number(), falseAlarm: v.number() })),
  targetRecall: v.optional(v.number()),
  targetPrecision: v.optional(v.number()),
  /** As a share of the rows. */
  budget: v.optional(v.number()),
  maxFalseAlarmRate: v.optional(v.number()),
  /** Of quantiles, on held-out rows. */
  coverage: v.optional(v.number()),
  /** What was added to each classifier's b after its fit. The certificate is for the b before. */
  shifts: v.array(v.number()),
});

export const tuningSchema = v.strictObject({
  metric: v.string(),
  folds: v.number(),
  /** Where fewer of the folds held rows enough. */
  foldsRun: v.optional(v.number()),
  seed: v.number(),
  group: v.optional(v.string()),
  time: v.optional(v.string()),
  gap: v.optional(v.number()),
  /** Of the whole search, on rows that had no say in the choice that they judge. */
  score: figure,
  standardError: figure,
  /** The columns that give the label away on their own. */
  leaks: v.optional(v.array(v.string())),
  /** The place of the winner among the candidates. */
  chosen: v.number(),
  /** The candidates of a family are neighbours, from the most regularised to the least. */
  candidates: v.array(
    v.strictObject({
      family: v.string(),
      /** "c" or "nu", and its value. A whole spec has neither. */
      parameter: v.optional(v.string()),
      value: v.optional(v.number()),
      /** With these options, `fit` trains this candidate. */
      options: v.record(v.string(), v.unknown()),
      /** One that is `approximate` was scored without a proof, and one that is `dropped` fell clearly behind. */
      status: v.picklist([
        "optimal",
        "approximate",
        "dropped",
        "trivial",
        "unbounded",
        "infeasible",
        "stopped",
        "stalled",
      ]),
      /** The mean over the folds; null unless every fold that it ran gave a model. */
      score: figure,
      standardError: figure,
      /** Where that decided: the mean log loss, or squared error. */
      loss: v.optional(figure),
      /** Coefficients other than 0, as a mean over the folds. */
      nonzeros: figure,
    }),
  ),
});

export const explanationSchema = v.strictObject({
  /** Of each prepared column over the training rows, with the row weights. 0 where no classifier uses the column. */
  means: v.optional(v.array(v.number())),
  deviations: v.optional(v.array(v.number())),
  /** For each classifier, the training rows (counted from 0) with the largest shares of Σ|λ|. */
  heaviestRows: v.array(v.array(v.strictObject({ row: v.number(), share: v.number() }))),
});

export type Tuning = v.InferOutput<typeof tuningSchema>;
export type Candidate = Tuning["candidates"][number];
