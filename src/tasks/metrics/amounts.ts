// How far predicted amounts lie from the true ones.

import { sum } from "../../linalg/arrays.js";
import { massOf, rowsWithWeight } from "../moments.js";
import { decisionsOf, type Head } from "../predictions.js";
import type { Outcomes } from "./measure.js";

/** Everything but `rows` is weighted, and in the label's own units. */
export interface AmountMetrics {
  /** The rows of positive weight. */
  readonly rows: number;
  readonly rmse: number;
  readonly mae: number;
  /** The share of these rows' variance that the model explains. NaN if they have none. */
  readonly r2: number;
  /** With a log link, if no amount is negative: the mean Poisson deviance. */
  readonly deviance?: number;
  /** With quantiles: the mean over them of the pinball loss. */
  readonly pinball?: number;
  /** The share of the rows at or below the one quantile, or else from the lowest quantile to the highest. */
  readonly coverage?: number;
  /** The mean length of that interval. */
  readonly width?: number;
}

export function measureAmounts({ scores, truth: y, weights, exposure }: Outcomes, head: Head): AmountMetrics {
  const decisions = decisionsOf(head, scores, exposure);
  const predicted = decisions.amount as Float64Array;
  const mass = massOf(weights, y.length);
  const mean = (of: (i: number) => number) => {
    let total = 0;
    for (let i = 0; i < y.length; i++) if (weights?.[i] !== 0) total += (weights?.[i] ?? 1) * of(i);
    return total / mass;
  };
  const centre = mean((i) => y[i]);
  const squares = mean((i) => (y[i] - predicted[i]) ** 2);
  const variance = mean((i) => (y[i] - centre) ** 2);
  const { link, quantiles: levels } = head.label;
  const quantiles = decisions.quantiles ?? [predicted];
  const [low, high] = [quantiles[0], quantiles[quantiles.length - 1]];
  const pinball = (tau: number, k: number) =>
    mean((i) => (y[i] - quantiles[k][i]) * (y[i] < quantiles[k][i] ? tau - 1 : tau));
  return {
    rows: rowsWithWeight(weights, y.length).length,
    rmse: Math.sqrt(squares),
    mae: mean((i) => Math.abs(y[i] - predicted[i])),
    r2: variance > 0 ? 1 - squares / variance : Number.NaN,
    ...(link === "log" &&
      !levels && { deviance: 2 * mean((i) => (y[i] && y[i] * Math.log(y[i] / predicted[i])) - y[i] + predicted[i]) }),
    ...(levels && {
      pinball: sum(levels.map(pinball)) / levels.length,
      coverage: mean((i) => +(y[i] <= high[i] && (low === high || y[i] >= low[i]))),
      ...(low !== high && { width: mean((i) => high[i] - low[i]) }),
    }),
  };
}
