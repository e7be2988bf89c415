// A column of vectors, such as embeddings. They are left unscaled, since their own geometry is what they are for.
import * as v from "valibot";
import { listed } from "../table/names.js";
import { projected, vectorsOf } from "../table/vectors.js";
import { counted, few } from "../wording.js";
import type { DriftStatistic, Encoder, Fitter, Printer } from "./encoder.js";

/** An empty cell gives zeros. */
export const vectorSchema = v.strictObject({
  kind: v.literal("vector"),
  column: v.string(),
  length: v.pipe(v.number(), v.integer(), v.minValue(1)),
});

export type VectorFeature = v.InferOutput<typeof vectorSchema>;

export const vectorEncoder: Encoder<VectorFeature> = {
  inputs: (feature) => [feature],
  width: ({ length }) => length,
  columns: ({ column, length }) =>
    Array.from({ length }, (_, j) => ({ name: `${column}[${j}]`, column, kind: "basis", centre: 0, scale: 1 })),
  encode: ({ column, length }, table) => [{ width: length, vectors: vectorsOf(table, column, length) }],
  shown: () => "",
};

export const vectorFitter: Fitter<VectorFeature, VectorFeature, VectorFeature> & DriftStatistic<VectorFeature> = {
  summarise: (plan) => plan,
  fit: (plan) => plan,
  statistic: ({ column, length }, table) =>
    Float64Array.from(vectorsOf(table, column, length), (vector) => (vector ? projected(vector) : Number.NaN)),
};

export const vectorPrinter: Printer<VectorFeature> = {
  noun: "the vectors",
  terms: ({ column }, w) =>
    w.map((slope, index) => ({ op: "line", of: { op: "index", vector: column, index }, fill: 0, centre: 0, slope })),
  describe: (features) => [
    "Vectors",
    `${few(features.map(({ column, length }) => `${listed([column])} (${counted(length, "number")})`))}; not scaled`,
  ],
};
