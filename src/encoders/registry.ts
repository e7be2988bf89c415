// Every kind of column. A new kind is one file, with a line in each list here.
import * as v from "valibot";
import { calendarEncoder, calendarFitter, calendarPrinter, calendarSchema } from "./calendar.js";
import { categoryEncoder, categoryFitter, categoryPrinter, categorySchema } from "./category.js";
import { curveEncoder, curvePrinter, curveSchema, pairPrinter, pairSchema } from "./curve.js";
import { dateEncoder, dateFitter, datePrinter, dateSchema } from "./date.js";
import type { DriftStatistic, Encoder, Fitter, Input, Printer } from "./encoder.js";
import { factorField, scaledEncoder, scaledPrinter } from "./factor.js";
import { type IndexedFeature, indexedEncoder, indexedPrinter } from "./indexed.js";
import { numberEncoder, numberFitter, numberPrinter, numberSchema } from "./number.js";
import { textEncoder, textFitter, textPrinter, textSchema } from "./text.js";
import { vectorEncoder, vectorFitter, vectorPrinter, vectorSchema } from "./vector.js";

export const featureSchema = v.variant("kind", [
  v.strictObject({ ...numberSchema.entries, ...factorField }),
  v.strictObject({ ...dateSchema.entries, ...factorField }),
  v.strictObject({ ...categorySchema.entries, ...factorField }),
  v.strictObject({ ...calendarSchema.entries, ...factorField }),
  v.strictObject({ ...textSchema.entries, ...factorField }),
  v.strictObject({ ...vectorSchema.entries, ...factorField }),
  curveSchema,
  pairSchema,
]);

const ENCODERS: { [K in Kind]: Encoder<OfKind<K>> } = {
  number: numberEncoder,
  date: dateEncoder,
  calendar: calendarEncoder,
  category: categoryEncoder,
  text: textEncoder,
  vector: vectorEncoder,
  curve: curveEncoder,
  pair: curveEncoder,
  indexed: indexedEncoder,
};

/** In the order of a model's description. */
const PRINTERS: { [K in Kind]: Printer<OfKind<K>> } = {
  number: numberPrinter,
  date: datePrinter,
  calendar: calendarPrinter,
  category: categoryPrinter,
  text: textPrinter,
  vector: vectorPrinter,
  curve: curvePrinter,
  pair: pairPrinter,
  indexed: indexedPrinter,
};

/** The kinds that a column of a table can be planned as. */
const FITTERS = {
  number: numberFitter,
  date: dateFitter,
  calendar: calendarFitter,
  category: categoryFitter,
  text: textFitter,
  vector: vectorFitter,
};

export type Feature = v.InferOutput<typeof featureSchema>;
export type AnyFeature = Feature | IndexedFeature;
type Kind = AnyFeature["kind"];
type OfKind<K extends Kind> = Extract<AnyFeature, { kind: K }>;

type AnyFitter = (typeof FITTERS)[keyof typeof FITTERS];
/** A column that is learned from. */
export type ColumnPlan = Parameters<AnyFitter["summarise"]>[0];
export type ColumnSummary = Parameters<AnyFitter["fit"]>[0];

/** The kinds that have one plain value in each cell, which is all that a SQL engine learns from. */
export type Scalar<Union> = Extract<Union, { kind: "number" | "date" | "category" }>;

export const encoderOf = (feature: AnyFeature) => scaledEncoder<AnyFeature>(ENCODERS[feature.kind], feature);
export const printerOf = (feature: AnyFeature) => scaledPrinter<AnyFeature>(PRINTERS[feature.kind], feature);
export const fitterOf = ({ kind }: ColumnPlan): Fitter<ColumnPlan, ColumnSummary, Feature> => FITTERS[kind];
export const statisticFor = ({ kind }: Exclude<Input, Scalar<Input>>): DriftStatistic<Input> => FITTERS[kind];

/** The features of each kind that occurs. */
export const byKind = (features: readonly AnyFeature[]) =>
  Object.keys(PRINTERS)
    .map((kind) => features.filter((feature) => feature.kind === kind))
    .filter((own) => own.length > 0);
