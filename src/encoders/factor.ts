// Beside curves, any other feature may have a factor. It multiplies the feature's prepared columns, so that one ridge on
// all weights holds each feature with a strength of its own.
import * as v from "valibot";
import type { Encoder, Printer } from "./encoder.js";

export const factorField = { factor: v.optional(v.pipe(v.number(), v.finite(), v.gtValue(0))) };

const factorOf = (feature: object) => (feature as { factor?: number }).factor;

/** The encoder, for a feature that may have a factor. */
export function scaledEncoder<Feature extends object>(encoder: Encoder<Feature>, feature: Feature): Encoder<Feature> {
  const factor = factorOf(feature);
  if (!factor) return encoder;
  return {
    ...encoder,
    columns: (own) => encoder.columns(own).map((column) => ({ ...column, scale: column.scale / factor })),
    encode: (...args) => encoder.encode(...args).map((block) => ({ ...block, factor })),
  };
}

export function scaledPrinter<Feature extends object>(printer: Printer<Feature>, feature: Feature): Printer<Feature> {
  const [factor, { terms }] = [factorOf(feature), printer];
  if (!factor || !terms) return printer;
  return {
    ...printer,
    terms: (own, w) =>
      terms(
        own,
        w.map((weight) => factor * weight),
      ),
  };
}
