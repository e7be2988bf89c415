// The model file: plain JSON with a format version.
import * as v from "valibot";
import { preparationSchema } from "../encoders/preparation.js";
import { describeValue } from "../errors.js";
import { numberFormatSchema } from "../table/formats.js";
import { TASK_NAMES } from "../tasks/predictions.js";
import { referenceSchema } from "./drift/reference.js";
import { kernelClassifierFields } from "./kernel-data.js";
import { calibrationSchema, decisionSchema, explanationSchema, tuningSchema } from "./records.js";

export const FORMAT = "risksvm-model";
export const VERSION = 2;

const label = v.union([v.string(), v.number(), v.boolean()]);

const classifierFields = {
  b: v.number(),
  /** The problem that was solved, for the record. Lists with an entry for each training row are left out. */
  spec: v.record(v.string(), v.unknown()),
  /** The ν of a preset that takes one. */
  nu: v.optional(v.number()),
  status: v.picklist(["optimal", "stopped"]),
  objective: v.nullable(v.number()),
  /** null stands for an infinite value, which a stopped fit may have. */
  lowerBound: v.nullable(v.number()),
  gap: v.nullable(v.number()),
};

/** The score of a prepared row x is w·x − b. */
const linearSchema = v.strictObject({ w: v.array(v.number()), ...classifierFields });
const kernelSchema = v.strictObject({ ...kernelClassifierFields, ...classifierFields });
const classifierSchema = v.union([linearSchema, kernelSchema]);

export const modelSchema = v.strictObject({
  format: v.literal(FORMAT),
  version: v.literal(VERSION),
  task: v.picklist(TASK_NAMES),
  /** Two classes are [negative, positive], and an amount has none. */
  label: v.strictObject({
    column: v.string(),
    classes: v.array(label),
    /** The training file spelt its positive numbers with a plus sign, as in +1. */
    signed: v.optional(v.literal(true)),
    format: v.optional(numberFormatSchema),
    /** The amount is the exponential of the score, times the column `exposure` if there is one. */
    link: v.optional(v.literal("log")),
    /** The exponential is cut off here. */
    ceiling: v.optional(v.pipe(v.number(), v.finite(), v.gtValue(0))),
    exposure: v.optional(v.string()),
    quantiles: v.optional(v.array(v.number())),
    /** For anomalies: the value of `column` that marks a normal row. */
    normal: v.optional(v.string()),
  }),
  preparation: preparationSchema,
  /** One for each of many classes, or for each quantile; else just one. */
  classifiers: v.pipe(v.array(classifierSchema), v.minLength(1)),
  calibration: v.optional(calibrationSchema),
  decision: v.optional(decisionSchema),
  tuning: v.optional(tuningSchema),
  explanation: v.optional(explanationSchema),
  reference: v.optional(referenceSchema),
  /** What the model was trained on. Scoring does not use it. */
  training: v.strictObject({
    rows: v.number(),
    /** The rows of each class, and the missing values of each feature. */
    classRows: v.array(v.number()),
    missing: v.optional(v.array(v.number())),
    weights: v.optional(v.string()),
    classWeights: v.optional(v.union([v.literal("balanced"), v.array(v.number())])),
    preset: v.optional(v.string()),
    c: v.optional(v.number()),
    epsilon: v.optional(v.number()),
    delta: v.optional(v.number()),
    /** All classifiers come from one problem, and each repeats its certificate. */
    multiclass: v.optional(v.literal("joint")),
    /** The options that were given, for training again. */
    options: v.optional(v.record(v.string(), v.unknown())),
    /** The guards, as the options gave them. */
    guards: v.optional(v.record(v.string(), v.unknown())),
    /** The constraints of the options, with their values, and by how much the objective falls for each unit that one is loosened. */
    constraints: v.optional(
      v.array(
        v.strictObject({
          subject: v.string(),
          min: v.optional(v.number()),
          max: v.optional(v.number()),
          training: v.number(),
          heldOut: v.optional(v.number()),
          price: v.number(),
        }),
      ),
    ),
    /** For a fit in an engine: what it cost, and the rows that tuning or calibration was done on. */
    engine: v.optional(
      v.strictObject({ scans: v.number(), rowsFetched: v.number(), sampleRows: v.optional(v.number()) }),
    ),
    /** The place of a rare class of which the model catches almost none. */
    missed: v.optional(v.strictObject({ class: v.number(), recall: v.number() })),
    ignored: v.array(v.strictObject({ column: v.string(), reason: v.string() })),
  }),
});

export type ModelData = v.InferOutput<typeof modelSchema>;
export type Classifier = ModelData["classifiers"][number];

/** A class as the training file spelt it. */
export const labelText = ({ label }: ModelData, name: unknown) =>
  label.signed && Number(name) > 0 ? `+${name}` : String(name);

/** A class for a sentence: a word in quotes, or a number as it was spelt. */
export const quotedLabel = (data: ModelData, name: unknown) =>
  typeof name === "number" ? labelText(data, name) : describeValue(name);
