// Which number a path varies, and over what values.

import { cvarNorm, deltoidal, lp } from "../../catalogue/index.js";
import { describeValue, InputError } from "../../errors.js";
import { rounded } from "../../linalg/rounding.js";
import { isList } from "../../linalg/rows.js";
import type { Steps } from "../../linalg/steps.js";
import { checkOptions } from "../../tasks/check-options.js";
import { optionError } from "../../tasks/fields.js";
import { type FitOptions, presetOf } from "../../tasks/options.js";
import { PRESETS } from "../../tasks/presets.js";
import type { TrainingSet } from "../../tasks/training-set.js";
import { geometric, Ranges } from "../tuning/ranges.js";

export interface Variation {
  /**
   * `c`, `nu`, `shift`, or the norm's `alpha`, `tau` or `p`; the preset's own parameter by default. With a spec, the
   * name of one of its numbers, or its place, such as `regularizer.0.radius`.
   */
  readonly vary?: string;
  /** By default, `count` values that suit the data. */
  readonly values?: ArrayLike<number>;
  /** 20 by default. */
  readonly count?: number;
}

const MAX_POINTS = 1000;
const NORMS = new Map(Object.entries({ alpha: cvarNorm, tau: deltoidal, p: lp }));

/** The dotted place of each number in a spec, outside lists of numbers. */
function placesIn(part: unknown, depth = 0): string[][] {
  if (typeof part === "number") return [[]];
  if (typeof part !== "object" || !part || depth > 100 || (isList(part) && typeof part[0] === "number")) return [];
  return Object.entries(part).flatMap(([key, value]) => placesIn(value, depth + 1).map((place) => [key, ...place]));
}

function replaced(part: unknown, [key, ...rest]: readonly string[], value: number): unknown {
  if (key === undefined) return value;
  const child = replaced((part as Record<string, unknown>)[key], rest, value);
  return Array.isArray(part) ? part.with(Number(key), child) : { ...(part as object), [key]: child };
}

interface Parameter {
  at(value: number): FitOptions;
  /** Its dotted place in the spec, if there is one, and its value there. */
  readonly place?: string;
  readonly now?: number;
}

function parameterOf(options: FitOptions, name: string | undefined): Parameter {
  const { spec, norm } = options;
  if (name === "shift") return { at: (shift) => ({ shift }) };
  if (spec) {
    const places = placesIn(spec);
    const matches = places.filter((place) => `.${place.join(".")}`.endsWith(`.${name}`));
    const choices = (matches.length ? matches : places).map((place) => place.join(".")).join(", ");
    if (matches.length !== 1)
      throw new InputError(`say which number of the spec to vary: ${choices || "it has none"}`, { field: "vary" });
    const now = matches[0].reduce((part: unknown, key) => (part as Record<string, unknown>)[key], spec) as number;
    return {
      place: matches[0].join("."),
      now,
      at: (value) => ({ spec: replaced(spec, matches[0], value) as FitOptions["spec"] }),
    };
  }
  if (name === "nu" && presetOf(options) === "outliers") return { at: (nu) => ({ nu, preset: "one-class" }) };
  if (name === "c" || name === "nu") return { at: (value) => ({ [name]: value }) };
  const usual = NORMS.get(String(name));
  if (!usual)
    throw optionError("vary", `is ${describeValue(name)}; give c, nu, alpha, tau, p or shift, or a spec that has it`);
  if (norm && !(String(name) in norm))
    throw new InputError(`the norm ${norm.type} has no ${name}; leave the norm out, or give one that has it`, {
      field: "norm",
    });
  return { at: (value) => ({ norm: norm ? { ...norm, [String(name)]: value } : usual(value) }) };
}

function* usualValues(set: TrainingSet, name: string, count: number, point: FitOptions, now?: number): Steps<number[]> {
  const field = name.split(".").at(-1);
  if (now === undefined && (field === "c" || field === "nu"))
    return yield* (yield* Ranges.of(set)).values({ ...set.options, ...point }, count);
  const steps = Array.from({ length: count }, (_, k) => k);
  if (field === "alpha") return steps.map((k) => rounded(k / count, 4));
  // A loss's tau is a quantile, which excludes 0 and 1.
  if (name === "loss.tau") return steps.map((k) => rounded((k + 1) / (count + 1), 4));
  if (field === "tau") return steps.map((k) => rounded(k / Math.max(1, count - 1), 4));
  const [from, to] = field === "p" ? [1, 8] : now ? [now / 30, now * 30] : [0.001, 0.3];
  return geometric(from, to, count).map((value) => rounded(value, 3));
}

export function* variationOf(set: TrainingSet, { vary, values, count = 20 }: Variation) {
  const { options } = set;
  const name = vary ?? (options.spec ? undefined : PRESETS[presetOf(options)].parameter);
  const { at, place = String(name), now } = parameterOf(options, name);
  if (values !== undefined && !(isList(values) && Array.from(values).every(Number.isFinite)))
    throw optionError("values", `is ${describeValue(values)}; give a list of finite numbers`);
  const length = values?.length ?? count;
  if (!(Number.isInteger(length) && length >= 1 && length <= MAX_POINTS))
    throw new InputError(`a path has from 1 to ${MAX_POINTS} values, not ${describeValue(length)}`, {
      code: "limit",
      field: "values",
    });
  checkOptions({ ...options, ...at(0.5) });
  const chosen = values ?? (yield* usualValues(set, place, count, at(0.5), now));
  return { name: String(name), values: Array.from(chosen), at };
}
