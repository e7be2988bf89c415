// Guards, from column names and original units to the spec's own terms.

import { divergence, featureMean, linf, type Spec, scenarios, worstCase } from "../catalogue/index.js";
import { isKernelSpec } from "../catalogue/spec.js";
import { type Preparation, preparedColumns, widthOf } from "../encoders/preparation.js";
import { describeValue, InputError } from "../errors.js";
import { scaled, sum } from "../linalg/arrays.js";
import type { Data } from "../solver/types.js";
import { categoriesOf } from "../table/cells.js";
import { nameKey, nearestName } from "../table/names.js";
import type { GuardOptions } from "./decision/options.js";
import { optionError } from "./fields.js";
import { classNamed } from "./labels.js";
import type { TrainingSet } from "./training-set.js";

/** Each group is a distribution over all rows, with variables of its own. */
const MAX_GROUPS = 100;

const NAMES = [
  "worstGroup",
  "worstGroupShare",
  "shift",
  "divergence",
  "means",
  "noise",
  "signs",
  "maxGap",
  "maxRisk",
  "bounds",
] as const;

/** The guards among the options, for the record. */
export function guardsOf(options: GuardOptions): GuardOptions | undefined {
  const given = NAMES.filter((name) => options[name]).map((name) => [name, options[name]]);
  return given.length > 0 ? structuredClone(Object.fromEntries(given)) : undefined;
}

/** The prepared column of a numeric feature, or the ramps of a monotone curve. `guard` names the option that asks. */
export function numericColumn(preparation: Preparation, name: string, guard: string) {
  const columns = preparedColumns(preparation);
  const exact = columns.findIndex(({ column }) => column === name);
  const index = exact >= 0 ? exact : columns.findIndex(({ column }) => nameKey(column) === nameKey(name));
  const refusal = (why: string) => optionError(guard, `names ${describeValue(name)}, which ${why}`);
  if (index < 0)
    throw refusal(`is not a feature; ${nearestName(name, [...new Set(columns.map(({ column }) => column))])}`);
  const { column, kind } = columns[index];
  if (kind !== "amount" && kind !== "ramp")
    throw refusal(
      "holds categories, text or vectors; name a column of numbers or dates" +
        (guard === "signs" ? ", or give ordered categories a curve" : ""),
    );
  const ramps = columns.flatMap((one, j) => (one.kind === "ramp" && one.column === column ? [j] : []));
  return { index, places: kind === "ramp" ? ramps : [index], ...columns[index] };
}

export function checkGroupCount(column: string, count: number): void {
  if (count > MAX_GROUPS)
    throw new InputError(
      `column ${describeValue(column)} has ${count} groups, and the worst of at most ${MAX_GROUPS} can be ` +
        "guarded; merge the small ones, or put numbers into bands",
      { code: "limit", column },
    );
}

/** One distribution for each group: the weights of its own rows. */
function groupScenarios({ table }: TrainingSet, column: string, data: Data, rows?: Int32Array) {
  const { levels, codes } = categoriesOf(table, column);
  checkGroupCount(column, levels.length);
  const members = levels.map(() => new Float64Array(data.y.length));
  for (let i = 0; i < data.y.length; i++) members[codes[rows ? rows[i] : i]][i] = data.weights?.[i] ?? 1;
  return scenarios(members.filter((own) => sum(own) > 0).map((own) => scaled(own, 1 / sum(own))));
}

function meanConstraints({ options, labelling }: TrainingSet, preparation: Preparation) {
  return options.means?.map(({ class: label, column, min, max }) => {
    const { index, centre, scale } = numericColumn(preparation, column, "means");
    if ((min ?? -Infinity) > (max ?? Infinity))
      throw optionError("means", `bounds ${describeValue(column)} from ${min} to ${max}; give the lower bound first`);
    return featureMean(classNamed(labelling, label, "means") === 1 ? 1 : -1, index, {
      ...(min !== undefined && { min: (min - centre) / scale }),
      ...(max !== undefined && { max: (max - centre) / scale }),
    });
  });
}

function checkGuards({ options, labelling }: TrainingSet, spec: Spec): void {
  const { worstGroup, shift, means, signs } = options;
  if (shift === undefined && (means || options.divergence))
    throw optionError(means ? "means" : "divergence", "describes a shift; give its size too, such as a shift of 0.05");
  if (options.worstGroupShare !== undefined && worstGroup === undefined)
    throw optionError("worstGroupShare", "needs groups; name the column of the worst group too");
  if (means && worstGroup !== undefined)
    throw optionError("means", "holds for all rows, not within each group; leave out the bounds or the worst group");
  if ((means || signs) && labelling.classes.length > 2)
    throw optionError(means ? "means" : "signs", `needs two classes, and there are ${labelling.classes.length}`);
  for (const key of ["noise", "signs"] as const) {
    if (options[key] && spec[key]) throw optionError(key, "is in both the spec and the options; give it once");
    if (options[key] && isKernelSpec(spec))
      throw optionError(key, "is about the coefficients of columns, and a kernel model has none; leave one out");
  }
}

/** The spec with the guards of the training set's options. `data` holds the given rows, or all. */
export function guarded(spec: Spec, set: TrainingSet, preparation: Preparation, data: Data, rows?: Int32Array): Spec {
  checkGuards(set, spec);
  const { worstGroup, worstGroupShare: share = 1, shift, noise, signs } = set.options;
  const byColumn = (values: Readonly<Record<string, number>>, guard: string, inUnits: boolean) => {
    const list = new Array<number>(widthOf(preparation)).fill(0);
    for (const [name, value] of Object.entries(values)) {
      const { places, scale } = numericColumn(preparation, name, guard);
      for (const j of places) list[j] = inUnits ? value / scale : value;
    }
    return list;
  };
  let { risk } = spec;
  if (shift !== undefined)
    risk = worstCase(risk, divergence(set.options.divergence ?? "kl", shift, meanConstraints(set, preparation)));
  if (worstGroup !== undefined) {
    const worst = worstCase(risk, groupScenarios(set, worstGroup, data, rows));
    const terms = [
      { weight: share, risk: worst },
      { weight: 1 - share, risk },
    ];
    risk = share === 1 ? worst : { type: "sum", terms };
  }
  return {
    ...spec,
    risk,
    // All the named columns may be off at once, each by its own size.
    ...(noise && { noise: { norm: linf(), size: byColumn(noise, "noise", true) } }),
    ...(signs && { signs: byColumn(signs, "signs", false) }),
  };
}
