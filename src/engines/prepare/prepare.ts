// From a table in an engine to its preparation, by the rules for a table in memory.

import type { Amount } from "../../encoders/expression.js";
import { preparationFrom, summarise } from "../../encoders/fit.js";
import { type Preparation, widthOf } from "../../encoders/preparation.js";
import { type AmountPlan, valuesOf } from "../../encoders/values.js";
import { describeValue, InputError } from "../../errors.js";
import { categoriesOf } from "../../table/cells.js";
import { numberFormatFor, numbersOf } from "../../table/number-column.js";
import { columnOf } from "../../table/table.js";
import { checkGroupCount } from "../../tasks/guards.js";
import { FEW_VALUES, findLabelling, type Labelling, MAX_CLASSES } from "../../tasks/labels.js";
import { rowsWithWeight } from "../../tasks/moments.js";
import type { FitOptions } from "../../tasks/options.js";
import { taskOf } from "../../tasks/task-of.js";
import { chooseColumns, noFeatures, scalingOf, type TrainingSet, withTask } from "../../tasks/training-set.js";
import { exposureOf } from "../../tasks/weights.js";
import type { RemoteTable } from "../remote-table.js";
import { checkSupported } from "../supported.js";
import { bracketOf, mediansOf } from "./medians.js";
import { mayHaveOutliers, outlierPlans } from "./outliers.js";
import { plansOf } from "./plans.js";
import { previewOf } from "./preview.js";
import { type Profile, profileOf } from "./profile.js";
import { type Roles, readRows } from "./reading.js";

export interface Prepared {
  readonly table: RemoteTable;
  readonly roles: Roles;
  readonly profile: Profile;
  readonly preparation: Preparation;
  /** The training set on a uniform sample, with the classes of the whole table. */
  readonly set: TrainingSet;
  readonly rows: number;
}

/** Each scan adds up every prepared column, and the solver holds dense rows. */
const MAX_WIDTH = 1000;

function checkWidth(preparation: Preparation): void {
  if (widthOf(preparation) <= MAX_WIDTH) return;
  const [widest] = preparation.features
    .flatMap((one) => (one.kind === "category" ? [one] : []))
    .sort((a, b) => b.levels.length - a.levels.length);
  throw new InputError(
    (option) =>
      `the features make at least ${widthOf(preparation)} columns, and the limit in an engine is ${MAX_WIDTH}; leave some out with ${option("ignore")}` +
      (widest ? `, or group the ${widest.levels.length} levels of ${describeValue(widest.column)}` : ""),
    { code: "limit" },
  );
}

/** `leastSample` is the size of sample that the caller needs for itself. */
export async function prepare(table: RemoteTable, given: FitOptions, leastSample?: number): Promise<Prepared> {
  const { label, features } = chooseColumns(table.header, given);
  const { worstGroup, weights: weightColumn } = given;
  const used = [label?.name, worstGroup, weightColumn, given.exposure, given.group, given.time];
  const names = [...features.map(({ column }) => column.name), ...used.flatMap((name) => name ?? [])];
  const preview = await previewOf(table, new Set(names.map((name) => columnOf(table.header, name))), leastSample);
  const { sample, rows } = preview;
  const shown = label && columnOf(sample, label.name);
  const options = withTask(given, sample, shown);
  checkSupported(options);
  const isClass = options.task === "classification";
  // Refuses a label of amounts before a scan would return a row for each.
  if (
    shown &&
    isClass &&
    categoriesOf(sample, shown.name).levels.length > Math.min(MAX_CLASSES, Math.max(FEW_VALUES, sample.rowCount / 2))
  )
    findLabelling(sample, shown.name);
  if (worstGroup !== undefined) checkGroupCount(worstGroup, categoriesOf(sample, worstGroup).levels.length);

  const weights = weightColumn === undefined ? undefined : numbersOf(sample, weightColumn);
  const kinds = new Map(features.map(({ column, kind }) => [column.name, kind]));
  const planned = await plansOf(table, preview, kinds, { ...options, weights });
  let plans = planned.filter((plan) => "kind" in plan);
  const ignored = planned.filter((plan) => "reason" in plan);
  if (plans.length === 0) throw noFeatures(table.name, ignored);

  const kept = rowsWithWeight(weights, sample.rowCount);
  // A sample may lack a rare class, so classes wait for the profile.
  const fromSample = isClass ? undefined : taskOf({ options }).readLabel(sample, shown, weights, options);
  const numbersIn = (column?: string): Amount | undefined =>
    column === undefined ? undefined : { op: "number", column, format: numberFormatFor(sample, column) };
  const rolesNow = (): Roles => ({
    label: isClass ? label?.name : undefined,
    amount: options.task === "regression" ? numbersIn(label?.name) : undefined,
    exposure: numbersIn(options.exposure),
    weights: numbersIn(weightColumn),
    group: worstGroup,
    sampled: plans.map((plan) => summarise(plan, { table: sample, rows: kept, weights })),
  });
  let roles = rolesNow();
  checkWidth(preparationFrom(roles.sampled, scalingOf(options)));
  let profile = await profileOf(table, roles, options);
  if (sample.rowCount < rows && options.scale !== "none") {
    const suspects = profile.features.flatMap((one, feature) =>
      one.kind !== "category" && mayHaveOutliers(one, valuesOf(sample, one))
        ? [{ feature, plan: plans[feature] as AmountPlan, median: one.median }]
        : [],
    );
    const limited = await outlierPlans(table, readRows(table, roles), suspects);
    plans = plans.map((plan, f) => limited.get(f) ?? plan);
    if (limited.size > 0) {
      roles = rolesNow();
      profile = await profileOf(table, roles, options);
    }
  }
  if (worstGroup !== undefined) checkGroupCount(worstGroup, profile.groups);
  // A median matters to the fit only where values are missing.
  const brackets = profile.features.flatMap((one, f) =>
    one.kind !== "category" && one.missing > 0 && one.present > 0 && sample.rowCount < rows
      ? [bracketOf(f, valuesOf(sample, one), weights)]
      : [],
  );
  const medians = await mediansOf(table, readRows(table, roles), brackets);
  const summaries = profile.features.map((one, f) =>
    one.kind === "category" ? one : { ...one, median: medians.get(f) ?? one.median },
  );
  const preparation = preparationFrom(summaries, scalingOf(options));
  checkWidth(preparation);

  const labelling = (profile.labelling ?? fromSample) as Labelling;
  const set = {
    table: sample,
    options,
    labelling,
    truth: taskOf({ options }).truthOf(sample, labelling, weights),
    exposure: exposureOf(labelling, sample),
    largestAmount: profile.largestAmount,
    weights,
    plans,
    ignored,
  };
  return { table, roles, profile: { ...profile, features: summaries }, preparation, set, rows };
}
