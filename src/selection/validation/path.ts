// One model at many values of one parameter, each fit starting from the one before.

import { preparedColumns } from "../../encoders/preparation.js";
import { type Curve, curvesOf } from "../../model/explanation/curves.js";
import { pacer } from "../../pool/pace.js";
import type { Status } from "../../solver/types.js";
import type { TableLike } from "../../table/from-values.js";
import { checkOptions } from "../../tasks/check-options.js";
import type { Label } from "../../tasks/labels.js";
import type { Criterion } from "../../tasks/metrics/criteria.js";
import { meanOfDefined } from "../../tasks/metrics/measure.js";
import { type FitOptions, presetOf } from "../../tasks/options.js";
import { outputNames } from "../../tasks/predictions.js";
import { prepareInSteps } from "../../tasks/prepare.js";
import { taskOf } from "../../tasks/task-of.js";
import { trainingSetInSteps, withOptions } from "../../tasks/training-set.js";
import { criterionOf } from "../criteria.js";
import { standardError } from "../tuning/choose.js";
import { runChains } from "./chain.js";
import { eachFold, foldsOf } from "./out-of-fold.js";
import { type Variation, variationOf } from "./variation.js";

export interface PathOptions extends Omit<FitOptions, "folds">, Variation {
  /** What the folds judge by; `auc` for classes, and `rmse` for most amounts. */
  readonly metric?: Criterion;
  /** As for `validate`. With 0 there is no validation. */
  readonly folds?: number;
}

export interface PathPoint {
  readonly value: number;
  readonly status: Status;
  /** The cause, if there is no model here. The fields below are then left out. */
  readonly reason?: string;
  /** With many classes: the sum over the classifiers, and the widest gap. */
  readonly objective?: number;
  readonly gap?: number;
  readonly nonzeros?: number;
  /** For each of the path's `classes`. The score of a prepared row is w·x − b; a kernel model has no w. */
  readonly classifiers?: readonly {
    readonly w?: Float64Array;
    readonly b: number;
    /** In a curved model, how much each curve or pair moves the score. */
    readonly curves?: readonly Pick<Curve, "name" | "importance">[];
  }[];
  /** The mean of the metric over the folds, if each gave a model. */
  readonly score?: number;
  readonly standardError?: number;
  /** Why there is a model here but no score. */
  readonly unscored?: string;
}

export interface Path {
  /** The table's file, its label column, and the preset or the spec's risk. */
  readonly source: string;
  readonly label: string;
  readonly model: string;
  readonly vary: string;
  readonly metric: Criterion;
  readonly folds: number;
  /** The class that each classifier speaks for, or the name of its amount. */
  readonly classes: readonly Label[];
  /** The prepared columns. A coefficient in original units is w divided by the scale, unless the column is part of a curve. */
  readonly columns: readonly { readonly name: string; readonly scale: number; readonly curved?: true }[];
  readonly points: readonly PathPoint[];
}

export async function path(table: TableLike, options: PathOptions = {}): Promise<Path> {
  const { vary, values, count, metric: asked, folds: foldCount, ...fitOptions } = options;
  const paced = pacer(options.signal);
  const set = await paced(trainingSetInSteps(table, { ...fitOptions, folds: foldCount || undefined }));
  // Rows without a label cannot be judged, which matters only if that is asked for.
  const isJudged = foldCount !== 0 && (taskOf(set).criteria(set).length > 0 || (foldCount ?? asked) !== undefined);
  const metric = isJudged || asked ? criterionOf(set, asked) : (taskOf(set).criteria(set)[0] ?? "auc");
  const variation = await paced(variationOf(set, { vary, values, count }));
  const points = variation.values.map(variation.at);
  for (const point of points) checkOptions({ ...set.options, ...point });

  const folds = isJudged ? foldsOf(set) : undefined;
  const splits = [[], ...(folds ? eachFold(folds).map((fold) => [fold]) : [])];
  const chains = splits.map((held) => ({ held, points }));
  const [whole, ...held] = await runChains(set, chains, { folds, criterion: metric }, "following the path");
  const { preparation } = await paced(prepareInSteps(withOptions(set, points[0])));
  const weightsOf = (w: Float64Array) => {
    const curves = curvesOf(preparation, Array.from(w)).map(({ name, importance }) => ({ name, importance }));
    return { w, ...(curves.length > 0 && { curves }) };
  };

  return {
    source: set.table.source,
    label: set.labelling.column,
    model: set.options.spec?.risk.type ?? presetOf(set.options),
    vary: variation.name,
    metric,
    folds: held.length,
    classes: outputNames(taskOf(set).headOf(set).label),
    columns: preparedColumns(preparation).map(({ name, scale, kind }) => ({
      name,
      scale,
      ...((kind === "basis" || kind === "ramp") && { curved: true }),
    })),
    points: whole.map(({ status, reason, nonzeros, results }, k): PathPoint => {
      const value = variation.values[k];
      if (!results) return { value, status, reason };
      const scores = held.map((trials) => Number(trials[k].values?.[0]));
      const failed = held.find((trials) => !trials[k].values)?.[k];
      return {
        value,
        status,
        objective: results.reduce((total, { objective }) => total + objective, 0),
        gap: Math.max(...results.map(({ gap }) => gap)),
        nonzeros,
        ...(failed && { unscored: `a fold, which has fewer rows, ended ${failed.status}: ${failed.reason}` }),
        ...(held.length > 0 && !failed && { score: meanOfDefined(scores), standardError: standardError(scores) }),
        classifiers: results
          .flatMap((result) => taskOf(set).outputsOf?.(result) ?? result)
          .map((result) => ({ ...("w" in result && weightsOf(result.w)), b: result.b })),
      };
    }),
  };
}
