import type { Rows } from "../linalg/rows.js";
import { kernelScores } from "./kernel/score.js";
import type { KernelClassifier } from "./kernel/types.js";
import { type LinearClassifier, linearScores } from "./linear-score.js";

/** The score of each row: w·x − b, or Σ v_i·y_i·k(x_i, x) − b with a kernel. A score ≥ 0 predicts +1. K classes give K scores for each row, row by row. */
export const decisionFunction = (classifier: LinearClassifier | KernelClassifier, x: Rows): Float64Array =>
  "kernel" in classifier ? kernelScores(classifier, x) : linearScores(classifier, x);
