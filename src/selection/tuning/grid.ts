// The candidates of a search, in families that differ only in C or ν.

import { cvarNorm, deltoidal, l1, l2 } from "../../catalogue/index.js";
import { describeValue, InputError } from "../../errors.js";
import { rounded } from "../../linalg/rounding.js";
import type { Steps } from "../../linalg/steps.js";
import { DEFAULT_ALARM_SHARE } from "../../tasks/anomaly.js";
import { checkOptions } from "../../tasks/check-options.js";
import { kernelOf } from "../../tasks/kernel-options.js";
import { nameOf } from "../../tasks/metrics/wording.js";
import { type FitOptions, hasCurves, parameterOf, presetOf } from "../../tasks/options.js";
import { PRESETS, takes } from "../../tasks/presets.js";
import type { TrainingSet } from "../../tasks/training-set.js";
import { bestAlpha, bestTau } from "../../theory/norms.js";
import { Ranges } from "./ranges.js";

/** The options that a grid may vary. */
const AXES = [
  "preset",
  "norm",
  "curves",
  "pairs",
  "classWeights",
  "spec",
  "shift",
  "gamma",
  "degree",
  "c",
  "nu",
] as const;
type Axis = (typeof AXES)[number];

/** Every combination of the values is tried. A C or ν that is left out gets values that suit the data. */
export type Block = { readonly [axis in Axis]?: FitOptions[axis] | readonly FitOptions[axis][] };
export type Grid = Block | readonly Block[];

export interface Family {
  readonly name: string;
  readonly parameter?: "c" | "nu";
  /** From the most regularised to the least. */
  readonly points: readonly FitOptions[];
}

const MAX_CANDIDATES = 10_000;
const COUNTS = { c: 6, nu: 3 };
/** Past this many columns, a polyhedral norm under cvar costs more than all the other fits; l1 only with as many rows. */
const LARGE = 500;

function defaultGrid({ options }: TrainingSet, { rows, cols, variance }: Ranges): Block[] {
  if (options.spec) return [{}];
  const kernel = kernelOf(options);
  // The share of alarms is the user's to choose, and no search's.
  const fixed = options.task === "anomaly" && options.nu === undefined && { nu: DEFAULT_ALARM_SHARE };
  if (options.kernels) return [{ ...fixed, norm: [l2(), l1()] }];
  if (kernel) {
    const widths = [0.25, 1, 4].map((factor) => rounded(factor / variance, 2));
    return [{ ...fixed, ...(kernel.type === "rbf" && kernel.gamma === undefined && { gamma: widths }) }];
  }
  const polyhedral = [cvarNorm(rounded(bestAlpha(cols), 3)), deltoidal(rounded(bestTau(cols), 3))];
  const smooth = { norm: [l2(), l1()] };
  const tail = { norm: cols <= LARGE ? [l2(), l1(), ...polyhedral] : rows <= LARGE ? [l2(), l1()] : [l2()] };
  if (options.task === "regression" || options.tail) return [smooth];
  if (options.preset) return [PRESETS[options.preset].parameter === "c" ? smooth : tail];
  const byCost: Block[] = [{ preset: ["logistic", "squared-svm"], ...smooth }];
  const byShare: Block[] = [{ preset: "nu-svm", classWeights: "balanced", ...tail }];
  return [...(options.nu === undefined ? byCost : []), ...(options.c === undefined ? byShare : [])];
}

const listOf = <T>(value: T | readonly T[]): readonly T[] => (Array.isArray(value) ? value : [value as T]);

function checkBlock(block: Block, fixed: FitOptions): void {
  if (typeof block !== "object" || block === null || Array.isArray(block))
    throw new InputError(`the grid holds ${describeValue(block)}; give an object such as { "c": [0.1, 1, 10] }`);
  for (const [axis, values] of Object.entries(block)) {
    if (!AXES.includes(axis as Axis))
      throw new InputError(`the grid varies ${describeValue(axis)}; it can vary ${AXES.join(", ")}`);
    if (listOf(values).length === 0) throw new InputError(`the grid has no value for ${axis}; give at least one`);
    if (fixed[axis as Axis] !== undefined)
      throw new InputError(`${axis} is both fixed and in the grid; give it in one place`);
  }
}

function familyName(options: FitOptions): string {
  const { spec, norm, pairs, classWeights, shift, gamma, degree, nu } = options;
  const terms = [spec?.regularizer ?? []].flat().map((term) => `${term?.type} ${nameOf({ ...term?.norm })}`);
  return [
    spec ? [nameOf({ ...spec.risk }), ...terms].join(" + ") : presetOf(options),
    norm && nameOf(norm),
    hasCurves(options) && (pairs ? `curves and up to ${pairs} pairs` : "curves"),
    classWeights &&
      (classWeights === "balanced"
        ? classWeights
        : Object.entries(classWeights)
            .map((pair) => pair.join("="))
            .join(" ")),
    ...Object.entries({ shift, gamma, degree, nu }).map(([name, value]) => value && `${name} ${value}`),
  ]
    .filter(Boolean)
    .join(", ");
}

/** The families of one block of a grid. */
export function* familiesIn(block: Block, fixed: FitOptions, ranges: Ranges, counts = COUNTS): Steps<Family[]> {
  const { c = block.c, nu = block.nu, ...others } = fixed;
  const given = { c, nu };
  let stems: FitOptions[] = [{}];
  for (const axis of AXES) {
    const values = fixed[axis] ?? block[axis];
    if (values !== undefined && axis !== "c" && axis !== "nu")
      stems = stems.flatMap((stem) => listOf<unknown>(values).map((value) => ({ ...stem, [axis]: value })));
  }
  const families: Family[] = [];
  for (const stem of stems) {
    const base = stem.spec ? stem : { ...stem, preset: presetOf({ ...others, ...stem, nu: listOf(nu)[0] }) };
    const whole = { ...others, ...base };
    checkOptions(whole);
    const parameter = parameterOf(whole);
    if (!parameter) {
      families.push({ name: familyName(base), points: [base] });
      continue;
    }
    // Under nu-svr, each ν that is given makes a family of its own.
    const isBeside = parameter === "c" && nu !== undefined && takes(presetOf(base), "nu");
    for (const own of isBeside ? listOf(nu).map((share) => ({ ...base, nu: share })) : [base]) {
      const values = given[parameter] ?? (yield* ranges.values({ ...whole, ...own }, counts[parameter]));
      const points = [...new Set(listOf(values))]
        .sort((a, b) => (parameter === "c" ? 1 : -1) * (Number(a) - Number(b)))
        .map((value) => ({ ...own, [parameter]: value }));
      for (const point of points) checkOptions({ ...others, ...point });
      families.push({ name: familyName(own), parameter, points });
    }
  }
  for (const parameter of ["c", "nu"] as const)
    if (given[parameter] !== undefined && !families.some(({ points }) => parameter in points[0]))
      throw new InputError(`the grid gives ${parameter} to models that do not take it; leave it out`);
  return families;
}

const sizeOf = (block: Block) => Object.values(block).reduce((size: number, values) => size * listOf(values).length, 1);

/** An option that the training set fixes is not searched. */
export function* familiesOf(set: TrainingSet, grid?: Grid): Steps<Family[]> {
  const given = grid === undefined ? undefined : listOf(grid);
  if (given?.length === 0) throw new InputError("the grid is empty; give at least one point");
  for (const block of given ?? []) checkBlock(block, set.options);
  if (given && given.reduce((total, block) => total + sizeOf(block), 0) > MAX_CANDIDATES)
    throw new InputError(`the grid has more than ${MAX_CANDIDATES} points; give fewer values`);
  const ranges = yield* Ranges.of(set);
  const families: Family[] = [];
  for (const block of given ?? defaultGrid(set, ranges))
    families.push(...(yield* familiesIn(block, set.options, ranges)));
  return families;
}
