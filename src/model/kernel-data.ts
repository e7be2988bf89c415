// A kernel classifier in the model file.
import * as v from "valibot";

const numbers = v.array(v.number());
const whole = (least: number) => v.pipe(v.number(), v.integer(), v.minValue(least));
const gamma = v.pipe(v.number(), v.gtValue(0));
const matrix = { rows: whole(0), cols: whole(0), values: numbers };

/** The score of a prepared row x is Σ_i coefficients[i]·k(supportRows[i], x) − b. */
export const kernelClassifierFields = {
  kernel: v.variant("type", [
    v.strictObject({ type: v.literal("linear") }),
    v.strictObject({ type: v.literal("rbf"), gamma }),
    v.strictObject({ type: v.literal("polynomial"), gamma, degree: whole(1), coef0: v.number() }),
  ]),
  /** Prepared training rows: row-major, or compressed. */
  supportRows: v.union([v.strictObject(matrix), v.strictObject({ ...matrix, indptr: numbers, indices: numbers })]),
  coefficients: numbers,
  /** With landmarks: how far their kernel matrix, which the certificate is for, lies from the true one. */
  approximation: v.optional(v.strictObject({ landmarks: whole(0), traceError: v.number(), largestError: v.number() })),
};

export type KernelData = v.InferOutput<v.StrictObjectSchema<typeof kernelClassifierFields, undefined>>;
