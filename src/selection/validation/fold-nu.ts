// Each set of rows has its own range of ν that give a model. Where the classes overlap much, the range is narrow, and a
// fold's may not even meet that of all rows.
import { gather, scatter } from "../../linalg/arrays.js";
import type { Steps } from "../../linalg/steps.js";
import { type FitOptions, parameterOf } from "../../tasks/options.js";
import type { TrainingSet } from "../../tasks/training-set.js";
import { Ranges } from "../tuning/ranges.js";

/** Gives the ν that stands in a fold's range where a point's ν stands in that of all rows, if it is inside that. */
export function nuTranslator(set: TrainingSet) {
  let whole: Ranges | undefined;
  let last: { train: Int32Array; ranges: Ranges } | undefined;

  return function* (point: FitOptions, train: Int32Array): Steps<number | undefined> {
    const options = { ...set.options, ...point };
    const { nu } = options;
    if (nu === undefined || options.task !== "classification" || parameterOf(options) !== "nu") return undefined;
    whole ??= yield* Ranges.of(set);
    const { min, max } = yield* whole.usefulNu(options);
    if (!(min < nu && nu <= max)) return undefined;
    if (last?.train !== train) {
      const kept = set.weights ? gather(set.weights, train) : new Float64Array(train.length).fill(1);
      last = { train, ranges: yield* Ranges.of({ ...set, weights: scatter(kept, train, set.truth.length) }) };
    }
    const own = yield* last.ranges.usefulNu(options);
    return own.min + ((nu - min) / (max - min)) * (own.max - own.min);
  };
}
