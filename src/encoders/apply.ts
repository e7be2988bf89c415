// Turns the rows of a table into the solver's rows, or straight into scores.
import { InputError } from "../errors.js";
import { drain, type Steps } from "../linalg/steps.js";
import type { Table } from "../table/table.js";
import { addProduct, type Block, type PreparedRows, rowsOf } from "./blocks.js";
import type { OnNotice } from "./encoder.js";
import { featuresOf, type Preparation } from "./preparation.js";
import { encoderOf } from "./registry.js";

/** All prepared columns, from left to right. The table's columns match by name. */
export function encode(preparation: Preparation, table: Table, onNotice?: OnNotice): Block[] {
  if (table.indexed && !preparation.indexed)
    throw new InputError(`${table.source} is a LIBSVM file, but the model was trained on named columns`, {
      code: "data",
    });
  return featuresOf(preparation).flatMap((feature) => encoderOf(feature).encode(feature, table, onNotice));
}

/** The prepared form of the given rows, or of all. */
export const applyPreparation = (...args: Parameters<typeof applyInSteps>) => drain(applyInSteps(...args));

export function* applyInSteps(preparation: Preparation, table: Table, rows?: Int32Array): Steps<PreparedRows> {
  return yield* rowsOf(encode(preparation, table), rows?.length ?? table.rowCount, rows);
}

/** w·x − b for each row, without forming x. */
export function linearScoresOf(blocks: readonly Block[], rowCount: number, w: ArrayLike<number>, b: number) {
  const scores = new Float64Array(rowCount);
  let start = 0;
  for (const block of blocks) {
    addProduct(block, w, start, scores);
    start += block.width;
  }
  for (let i = 0; i < rowCount; i++) scores[i] -= b;
  return scores;
}
