import * as v from "valibot";
import { Compiler, parseFields } from "./compile.js";
import { flag, listOf, nested, nonnegative } from "./entry.js";
import type { Norm, Risk, Sample, Term, UncertaintySet } from "./types.js";

/** A spec, checked and made ready for one sample. */
export interface Goal {
  readonly risk: Risk;
  /** Without the terms of weight 0. */
  readonly terms: readonly Term[];
  /** signs_j·w_j ≥ 0, unless no column has a sign. */
  readonly signs?: Float64Array;
  readonly intercept: boolean;
  /** Every loss rises by size·‖w‖, in this norm: the dual of the one that the rows move in. */
  readonly noise?: { readonly norm: Norm; readonly size: number };
  /** Sets whose constraints may leave nothing, with their places in the spec. */
  readonly doubtfulSets: readonly { readonly set: UncertaintySet; readonly path: string }[];
}

export const specSchema = v.strictObject({
  risk: nested,
  regularizer: v.optional(v.array(nested, "a list of terms"), []),
  nonnegative: v.optional(flag, false),
  signs: v.optional(listOf(v.picklist([1, -1, 0], "1, -1 or 0"))),
  intercept: v.optional(flag, true),
  noise: v.optional(
    v.strictObject({
      norm: nested,
      size: v.union([nonnegative, listOf(nonnegative)], "a number of at least 0, or a list of them"),
    }),
  ),
  kernel: v.optional(nested),
});

/** With a size for each column, a row moves by sizes∘u with ‖u‖ ≤ 1, so each loss rises by ‖sizes∘w‖°. */
function noiseOf({ norm: spec, size }: { norm: unknown; size: number | number[] }, compiler: Compiler) {
  const norm = compiler.norm(spec, "noise.norm").dual();
  if (typeof size === "number") return { norm, size };
  if (size.length !== compiler.dimension)
    compiler.refuse("noise.size", `has ${size.length} entries; give ${compiler.dimension}, one for each column`);
  const sizes = Float64Array.from(size);
  const refuse = () => compiler.refuse("noise.size", "is a list, which has no dual norm and no proximity constants");
  const weighted: Norm = {
    polyhedral: norm.polyhedral,
    opaque: true,
    proximity: refuse,
    dual: refuse,
    value: (w) => norm.value(w.map((entry, j) => sizes[j] * entry)),
    epigraph: (form, w) => norm.epigraph(form, w.times(sizes)),
  };
  return { norm: weighted, size: +size.some(Boolean) };
}

/** `dimension` is the length of w. */
export function compileGoal(spec: unknown, sample: Sample, dimension: number): Goal {
  const fields = parseFields(specSchema, spec, "spec");
  const compiler = new Compiler(sample, dimension);
  const risk = compiler.risk(fields.risk, "risk");
  const terms = fields.regularizer.map((term, k) => compiler.term(term, `regularizer[${k}]`));

  const { signs, nonnegative } = fields;
  if (signs && signs.length !== dimension)
    compiler.refuse("signs", `has ${signs.length} entries; give ${dimension}, one for each column`);
  if (nonnegative && signs?.includes(-1))
    compiler.refuse(
      "signs",
      "holds a -1, which contradicts nonnegative; give signs alone, with 1 for the other columns",
    );

  const noise = fields.noise && noiseOf(fields.noise, compiler);
  if (noise && !risk.traits.monotone)
    compiler.refuse(
      "noise",
      "needs a monotone risk, such as hinge, logistic or cvar; under this one a larger loss can be better",
    );

  return {
    risk,
    terms: terms.filter(({ size }) => size > 0),
    signs: nonnegative
      ? new Float64Array(dimension).fill(1)
      : signs?.some(Boolean)
        ? Float64Array.from(signs)
        : undefined,
    intercept: fields.intercept,
    noise: noise?.size ? noise : undefined,
    doubtfulSets: compiler.tally.doubtfulSets,
  };
}
