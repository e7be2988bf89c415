// What a model says of a row, as expressions over its classifiers' scores.
import { constant, type Expression, sumOf, times } from "../encoders/expression.js";
import { centralOf, highestScore, quantileNames } from "../tasks/predictions.js";
import type { ModelData } from "./model-data.js";

/** Past this the exponential overflows, which some engines refuse. */
const LARGEST_EXPONENT = 700;

export interface Outputs {
  /** The predicted class's place in `label.classes`. */
  readonly choice: Expression;
  readonly score: Expression;
  readonly probability?: Expression;
  /** Of each class. */
  readonly probabilities?: readonly Expression[];
  /** In regression these stand in place of `choice`. With an exposure, they take it as one more score, the last. */
  readonly amount?: Expression;
  readonly quantiles?: Readonly<Record<string, Expression>>;
}

const exp = (of: Expression): Expression => ({ op: "exp", of });

function amountsOf({ label }: ModelData, scores: readonly Expression[]): Outputs {
  const central = centralOf(label);
  const amounts = scores.map((score, k): Expression => {
    const between = scores.slice(Math.min(k, central), Math.max(k, central) + 1);
    const ordered: Expression = k === central ? score : { op: k > central ? "max" : "min", of: between };
    if (!label.link) return ordered;
    const rate = exp({ op: "min", of: [constant(highestScore(label)), ordered] });
    return label.exposure === undefined ? rate : { op: "product", of: [rate, { op: "score", k: scores.length }] };
  });
  const quantiles = Object.fromEntries(quantileNames(label).map((name, k) => [name, amounts[k]]));
  return { choice: constant(0), score: scores[central], amount: amounts[central], quantiles };
}

/** As `Model.decide` gives them. */
export function outputsOf(data: ModelData): Outputs {
  const { classifiers, calibration } = data;
  const scores = classifiers.map((_, k): Expression => ({ op: "score", k }));
  if (data.task === "regression") return amountsOf(data, scores);
  const binary = scores.length === 1;
  const score: Expression = binary ? scores[0] : { op: "max", of: scores };
  const choice: Expression = binary ? { op: "bin", of: score, edges: [0] } : { op: "argmax", of: scores };
  if (!calibration) return { choice, score };
  const { slope, offset } = calibration;
  const against = sumOf(times(-slope, score), constant(-offset));
  const odds = binary
    ? [constant(1), exp({ op: "min", of: [constant(LARGEST_EXPONENT), against] })]
    : scores.map((one) => exp(times(slope, sumOf(one, times(-1, score)))));
  const probability: Expression = { op: "reciprocal", of: { op: "sum", of: odds } };
  const probabilities = (binary ? odds.toReversed() : odds).map(
    (own): Expression => ({ op: "product", of: [own, probability] }),
  );
  return { choice, score, probability, probabilities };
}
