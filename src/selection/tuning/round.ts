// The unit of work in the default search: some families on one split, which give the scores of its held-out rows.
import { sum } from "../../linalg/arrays.js";
import type { Job } from "../../pool/job.js";
import { isSearchModel } from "../../tasks/curves/targets.js";
import { type FitOptions, hasCurves } from "../../tasks/options.js";
import { until, withSearch } from "../../tasks/prepare.js";
import { outcomesOn, type TrainingSet, withOptions } from "../../tasks/training-set.js";
import { OUT_OF_TIME, type Trial, trialRunner } from "../validation/chain.js";
import { type Folds, split } from "../validation/folds.js";
import { isClearlyWorse, rowLosses } from "./losses.js";

export interface Round {
  readonly held: readonly number[];
  /** The points of each family. Curved ones follow one another, first without pairs, since they share their start. */
  readonly families: readonly (readonly FitOptions[])[];
  /** When a family goes no further along its points: once its loss is flat, or rises at all or clearly. */
  readonly stop?: "rise" | "clearRise";
  /** It also stops at a point with more coefficients than this. */
  readonly mostNonzeros?: number;
}

/** A change in the loss by less than this share is none. */
const FLAT = 0.001;

/** On more rows, curves would only lead by more. The estimate is then a little cautious. */
const RACE_ROWS = 16_000;

interface Setting {
  readonly set: TrainingSet;
  readonly folds: Folds;
  readonly deadline?: number;
}

/** Whether the search for curves scores this candidate by itself, with no proof. */
export const isApproximate = (set: TrainingSet) => hasCurves(set.options) && isSearchModel(set);

/** The trials of each family. They are fewer than its points if it stopped early. */
export const roundJob: Job<Setting, Round, Trial[][]> = {
  name: "round",
  open({ set, folds, deadline }) {
    const runChain = trialRunner({ set, folds, deadline });

    return function* ({ held, families, stop, mostNonzeros = Infinity }) {
      const own = withOptions(set, families[0][0]);
      const tests = held.map((fold) => split(folds, [fold]).test);
      const isEnough = (trials: readonly Trial[]) => {
        if (trials[trials.length - 1].nonzeros > mostNonzeros) return true;
        if (!stop || trials.length < 2 || !trials.slice(-2).every(({ scores }) => scores)) return false;
        const [before, last] = trials
          .slice(-2)
          .map(({ scores }) => rowLosses(own, outcomesOn(own, scores?.[0] ?? [], tests[0])));
        const gain = 1 - sum(last) / sum(before);
        return Math.abs(gain) < FLAT || (stop === "rise" ? gain < 0 : isClearlyWorse(last, before));
      };
      const results: Trial[][] = families.map(() => []);
      if (!isApproximate(own)) {
        for (const [f, points] of families.entries()) results[f] = yield* runChain({ held, points }, isEnough);
        return results;
      }

      const rows = Int32Array.from(tests.flatMap((test) => Array.from(test)));
      return yield* withSearch(
        own,
        { train: split(folds, held).train, held: rows, most: RACE_ROWS },
        function* (search, fitting) {
          let inTime = yield* until(deadline, search.smooth());
          for (const [f, points] of families.entries()) {
            inTime &&= yield* until(deadline, search.addPairs(points[0].pairs ?? 0));
            for (const { c = fitting.c } of points) {
              inTime &&= yield* until(deadline, search.approach(c / fitting.c));
              const scores = search.heldScores();
              let end = 0;
              const byFold = tests.map(({ length }) => {
                end += length;
                return scores.map((output) => output.slice(end - length, end));
              });
              results[f].push(
                inTime ? { status: "stopped", nonzeros: search.width * scores.length, scores: byFold } : OUT_OF_TIME,
              );
              if (isEnough(results[f])) break;
            }
          }
          return results;
        },
      );
    };
  },
};
