// Turns constraints in the user's terms into those of a spec, and measures them on any scores.

import { linearConstraint, type ModelConstraintSpec, riskBound, type Spec } from "../catalogue/index.js";
import { compileSpec } from "../catalogue/objective.js";
import { isKernelSpec } from "../catalogue/spec.js";
import { type Preparation, widthOf } from "../encoders/preparation.js";
import { describeValue } from "../errors.js";
import { gather, plusScaled, range, sum } from "../linalg/arrays.js";
import type { DenseRows } from "../linalg/rows.js";
import { lossesOf, valueOfRisk } from "../problem/evaluate.js";
import { layoutOf } from "../problem/pose.js";
import { readSample } from "../problem/sample.js";
import type { Data } from "../solver/types.js";
import { categoriesOf, levelKey } from "../table/cells.js";
import { listed, nearestName } from "../table/names.js";
import { columnMoments } from "./column-moments.js";
import { hasRule } from "./decision/threshold.js";
import { optionError } from "./fields.js";
import { numericColumn } from "./guards.js";
import { meanOf } from "./moments.js";
import type { FitOptions } from "./options.js";
import type { PresetParameters } from "./presets.js";
import { specOf } from "./spec-of.js";
import type { TrainingSet } from "./training-set.js";

/** Every two groups have a constraint on their gap, and every group's risk has variables of its own. */
const MAX_GROUPS = 30;

/** One of the user's constraints. */
export interface Limit {
  readonly subject: string;
  readonly min?: number;
  readonly max?: number;
  readonly constraints: readonly ModelConstraintSpec[];
  /** What a price is multiplied by, to be for one of the user's units. */
  readonly unit: number;
  /** Its value on the rows of the data that `kept` marks with 1. NaN if too few are. */
  onScores?(scores: Float64Array, kept: Float64Array): number;
  onWeights?(w: Float64Array): number;
}

export const CONSTRAINT_OPTIONS = ["maxGap", "maxRisk", "bounds"] as const;

/** A bound on a risk holds only at the b that was fitted. */
export const holdsIntercept = ({ maxRisk, spec }: FitOptions) =>
  Boolean(maxRisk?.length) ||
  (Array.isArray(spec?.constraints) && spec.constraints.some((one) => one?.type === "riskBound"));

/** The columns whose groups are constrained. */
export const constrainedColumns = ({ maxGap = {}, maxRisk = [] }: FitOptions) => [
  ...Object.keys(maxGap),
  ...maxRisk.map(({ column }) => column),
];

/** Each group that has weight among the rows, with 1 on its own and 0 on the others. */
function groupsOf({ table, weights }: TrainingSet, column: string, rows: Int32Array, option: string) {
  const { levels, codes } = categoriesOf(table, column);
  if (levels.length > MAX_GROUPS)
    throw optionError(
      option,
      `names ${describeValue(column)}, which has ${levels.length} groups; merge them into at most ${MAX_GROUPS}, or put numbers into bands`,
      "limit",
    );
  return levels
    .map((level, g) => ({
      level,
      members: Float64Array.from(rows, (row) => +(codes[row] === g && weights?.[row] !== 0)),
    }))
    .filter(({ members }) => members.includes(1));
}

const times = (a: Float64Array, b?: ArrayLike<number>) => (b ? a.map((value, i) => value * b[i]) : a);

function gapLimit(set: TrainingSet, data: Data, rows: Int32Array, column: string, max: number): Limit {
  const weights = set.weights && gather(set.weights, rows);
  const masses = groupsOf(set, column, rows, "maxGap").map(({ members }) => times(members, weights));
  const means = masses.map((own) => columnMoments(data.x as DenseRows, own).means);
  return {
    subject: `the gap in mean score between the groups of ${listed([column])}`,
    max,
    constraints: means.flatMap((one, g) =>
      means.slice(0, g).map((other) => linearConstraint(plusScaled(one, -1, other), { min: -max, max })),
    ),
    unit: 1,
    onScores(scores, kept) {
      const present = masses.map((own) => times(own, kept)).filter((own) => sum(own) > 0);
      const values = present.map((own) => meanOf(scores, own));
      return present.length > 1 ? Math.max(...values) - Math.min(...values) : Number.NaN;
    },
  };
}

function riskOfScores({ loss, risk }: Spec, data: Data, scores: Float64Array, marked: Float64Array): number {
  const sample = readSample({ ...data, weights: times(marked, data.weights) });
  const compiled = compileSpec({ loss, risk, intercept: false }, sample, 0);
  const { source, factors, offset, p } = layoutOf(compiled, sample);
  const z = factors.map((factor, i) => factor * scores[sample.kept[source ? source[i] : i]] + (offset?.[i] ?? 0));
  return valueOfRisk(compiled.objective.risk, lossesOf(compiled.objective, z), p);
}

function riskLimits(set: TrainingSet, data: Data, rows: Int32Array, parameters: PresetParameters): Limit[] {
  const { options, table } = set;
  // Without its cost, a preset's risk is a mean loss.
  const plain = specOf(options, 1, { ...parameters, c: 1 });
  return (options.maxRisk ?? []).flatMap(({ column, group, max }) => {
    const isNamed = (level: string) => group === undefined || levelKey(level) === levelKey(String(group));
    const { levels } = categoriesOf(table, column);
    if (!levels.some(isNamed))
      throw optionError(
        "maxRisk",
        `names ${describeValue(group)}, which is no group of ${describeValue(column)}; ${nearestName(String(group), levels)}`,
      );
    return groupsOf(set, column, rows, "maxRisk")
      .filter(({ level }) => isNamed(level))
      .map(({ level, members }) => ({
        subject: `the risk where ${listed([column])} is ${level ? describeValue(level) : "empty"}`,
        max,
        constraints: [riskBound(plain.risk, max, { rows: members })],
        unit: 1,
        onScores(scores: Float64Array, kept: Float64Array) {
          const marked = times(members, kept);
          return marked.includes(1) ? riskOfScores(plain, data, scores, marked) : Number.NaN;
        },
      }));
  });
}

function coefficientLimit(preparation: Preparation, name: string, { min, max }: { min?: number; max?: number }): Limit {
  const { index, kind, column, scale } = numericColumn(preparation, name, "bounds");
  if (kind === "ramp")
    throw optionError("bounds", `names ${describeValue(name)}, which has a curve and no single coefficient`);
  if ((min ?? -Infinity) > (max ?? Infinity) || (min ?? max) === undefined)
    throw optionError(
      "bounds",
      `has no room for ${describeValue(name)}; give a lower bound, an upper one, or both in that order`,
    );
  const coefficients = new Float64Array(widthOf(preparation)).fill(1, index, index + 1);
  const limits = { ...(min !== undefined && { min: min * scale }), ...(max !== undefined && { max: max * scale }) };
  return {
    subject: `the coefficient of ${listed([column])}`,
    min,
    max,
    constraints: [linearConstraint(coefficients, limits)],
    unit: scale,
    onWeights: (w) => w[index] / scale,
  };
}

function checkConstraints({ options, labelling }: TrainingSet, spec: Spec): void {
  const name = CONSTRAINT_OPTIONS.find((one) => options[one]);
  if (name && (labelling.classes.length > 2 || (labelling.quantiles?.length ?? 0) > 1))
    throw optionError(name, "needs one score for each row: two classes, one amount or one quantile", "unsupported");
  const linear = (["maxGap", "bounds"] as const).find((one) => options[one]);
  if (linear && isKernelSpec(spec))
    throw optionError(linear, "bounds the coefficients of columns, and a kernel model has none; leave one out");
  if (
    holdsIntercept(options) &&
    (options.calibrate || hasRule(options) || options.logLabel || options.task === "anomaly")
  )
    throw optionError(
      options.maxRisk ? "maxRisk" : "spec",
      "bounds a risk at the fitted intercept, which calibration, a threshold, a label's logarithm or a share of alarms would move; leave one out",
    );
}

/** The constraints of the training set's options. `data` holds the given rows, or all. */
export function limitsOf(
  set: TrainingSet,
  preparation: Preparation,
  data: Data,
  parameters: PresetParameters,
  rows = range(0, set.table.rowCount),
): Limit[] {
  const { maxGap = {}, maxRisk, bounds = {} } = set.options;
  return [
    ...Object.entries(maxGap).map(([column, max]) => gapLimit(set, data, rows, column, max)),
    ...(maxRisk ? riskLimits(set, data, rows, parameters) : []),
    ...Object.entries(bounds).map(([column, limits]) => coefficientLimit(preparation, column, limits)),
  ];
}

/** The spec with those constraints after its own. */
export function constrained(spec: Spec, ...context: Parameters<typeof limitsOf>): Spec {
  checkConstraints(context[0], spec);
  const added = limitsOf(...context).flatMap(({ constraints }) => constraints);
  return added.length > 0 ? { ...spec, constraints: [...(spec.constraints ?? []), ...added] } : spec;
}
