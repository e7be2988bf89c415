// What the parts of a spec can do, for callers that must know before they have rows.
import { Compiler } from "./compile.js";
import { margin } from "./losses/margin.js";
import type { LossSpec } from "./spec.js";
import type { Loss, Sample } from "./types.js";

/** Rows that have only labels. By default these are 0 and 1, which every loss can be made for. */
export const sampleOfLabels = (y: Float64Array = Float64Array.of(0, 1)): Sample => ({
  y,
  p: y.map(() => 1 / y.length),
  kept: new Int32Array(0),
  inputRows: 0,
  inputColumns: 0,
  column: () => new Float64Array(0),
});

/** Refuses a loss that is misspelt. */
export const lossOf = ({ loss = margin() }: { readonly loss?: LossSpec }): Loss =>
  new Compiler(sampleOfLabels(), 0).loss(loss, "loss");
