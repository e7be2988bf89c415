// Many classes in one problem: the multinomial model, Crammer and Singer's SVM, or any monotone risk of their losses.

import { gather, sum } from "../linalg/arrays.js";
import type { AnyResult, Intercept } from "../solver/types.js";
import { classification, classTotals, costOrNu, namedFactors } from "./classification.js";
import { centred } from "./moments.js";
import type { Task } from "./task.js";

/** Parts a list that has `count` entries for each row into one list for each of them. */
export const byOutput = (all: Float64Array, count: number) =>
  Array.from({ length: count }, (_, k) => new Float64Array(all.length / count).map((_, i) => all[i * count + k]));

export const multiclass: Task = {
  ...classification,

  problems: () => ["the fit"],

  dataFor({ options, labelling, ...set }, x, _k, rows) {
    const y = rows ? gather(set.truth, rows) : Float64Array.from(set.truth);
    const weights = set.weights && rows ? gather(set.weights, rows) : set.weights;
    if (!options.classWeights) return { x, y, weights };
    const totals = classTotals(labelling, y, weights);
    const factors =
      options.classWeights === "balanced"
        ? totals.map((total) => sum(totals) / (totals.length * total))
        : namedFactors(options.classWeights, labelling);
    return { x, y, weights: y.map((k, i) => (weights?.[i] ?? 1) * factors[k]) };
  },

  *parameters({ options }, data, _k, specAt) {
    const multiclass = "joint";
    return { multiclass, ...(yield* costOrNu(options, data, () => specAt({ multiclass }))) };
  },
  nullSlopes: ({ labelling }, { y, weights }) =>
    labelling.classes.map((_, k) =>
      centred(
        y.map((own) => +(own === k)),
        weights,
      ),
    ),
  afterSolve: undefined,

  /** A classifier for each class, all with the one certificate. */
  outputsOf(result) {
    const intercepts = (result as AnyResult<Intercept>).b as Float64Array;
    const duals = byOutput(result.dual, intercepts.length);
    const rowOf = (all: Float64Array, k: number, width = all.length / intercepts.length) =>
      all.subarray(k * width, (k + 1) * width);
    return Array.from(intercepts, (b, k) =>
      "w" in result
        ? { ...result, b, dual: duals[k], w: rowOf(result.w, k) }
        : { ...result, b, dual: duals[k], coefficients: rowOf(result.coefficients, k) },
    );
  },
};
