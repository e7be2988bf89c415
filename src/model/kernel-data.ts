// A kernel classifier in the model file.
import * as v from "valibot";

const numbers = v.array(v.number());
const whole = (least: number) => v.pipe(v.number(), v.integer(), v.minValue(least));
const gamma = v.pipe(v.number(), v.gtValue(0));
const matrix = { rows: whole(0), cols: whole(0), values: numbers };
const formulas = <More extends v.ObjectEntries>(more: More) =>
  [
    v.strictObject({ type: v.literal("linear"), ...more }),
    v.strictObject({ type: v.literal("rbf"), gamma, ...more }),
    v.strictObject({ type: v.literal("polynomial"), gamma, degree: whole(1), coef0: v.number(), ...more }),
  ] as const;

/** The score of a prepared row x is Σ_i coefficients[i]·k(supportRows[i], x) − b. */
export const kernelClassifierFields = {
  kernel: v.variant("type", [
    ...formulas({}),
    v.strictObject({
      type: v.literal("sum"),
      kernels: v.pipe(v.array(v.variant("type", formulas({ columns: v.optional(v.array(whole(0))) }))), v.nonEmpty()),
    }),
  ]),
  /** Prepared training rows: row-major, or compressed. */
  supportRows: v.union([v.strictObject(matrix), v.strictObject({ ...matrix, indptr: numbers, indices: numbers })]),
  /** For a sum, a list for each kernel, one after the other. */
  coefficients: numbers,
  /** For a sum, the length of each kernel's function. */
  lengths: v.optional(numbers),
  /** With landmarks: how far their kernel matrix, which the certificate is for, lies from the true one. */
  approximation: v.optional(v.strictObject({ landmarks: whole(0), traceError: v.number(), largestError: v.number() })),
};

export type KernelData = v.InferOutput<v.StrictObjectSchema<typeof kernelClassifierFields, undefined>>;
