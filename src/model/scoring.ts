// What a model says of a row, as expressions over its classifiers' scores.
import { constant, type Expression, sumOf, times } from "../encoders/expression.js";
import type { ModelData } from "./model-data.js";

/** Past this the exponential overflows, which some engines refuse. */
const LARGEST_EXPONENT = 700;

export interface Outputs {
  /** The predicted class's place in `label.classes`. */
  readonly choice: Expression;
  readonly score: Expression;
  readonly probability?: Expression;
}

const exp = (of: Expression): Expression => ({ op: "exp", of });

/** As `Model.decide` gives them. */
export function outputsOf({ classifiers, calibration }: ModelData): Outputs {
  const scores = classifiers.map((_, k): Expression => ({ op: "score", k }));
  const binary = scores.length === 1;
  const score: Expression = binary ? scores[0] : { op: "max", of: scores };
  const choice: Expression = binary ? { op: "bin", of: score, edges: [0] } : { op: "argmax", of: scores };
  if (!calibration) return { choice, score };
  const { slope, offset } = calibration;
  const against = sumOf(times(-slope, score), constant(-offset));
  const odds = binary
    ? [constant(1), exp({ op: "min", of: [constant(LARGEST_EXPONENT), against] })]
    : scores.map((one) => exp(times(slope, sumOf(one, times(-1, score)))));
  return { choice, score, probability: { op: "reciprocal", of: { op: "sum", of: odds } } };
}
