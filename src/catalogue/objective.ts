import * as v from "valibot";
import { Compiler, registryOf } from "./compile.js";
import type { Composition } from "./composition.js";
import { checkMonotone, compose, riskUnder } from "./composition.js";
import * as constraintEntries from "./constraints/index.js";
import { flag, listOf, nested, nonnegative } from "./entry.js";
import { parseFields } from "./parse-fields.js";
import { Regularizer } from "./regularizer.js";
import type { Constraint, Link, Loss, Norm, Risk, Sample, UncertaintySet } from "./types.js";

const CONSTRAINTS = registryOf(constraintEntries);

/** Each score may move by size·‖w‖, in this norm: the dual of the one that the rows move in. */
export interface Noise {
  readonly norm: Norm;
  readonly size: number;
}

/** risk(link(z)) + regularizer(w), subject to the constraints. Without a link, the risk takes z as it is. */
export interface Objective {
  readonly link?: Link;
  readonly risk: Risk;
  readonly regularizer: Regularizer;
  readonly noise?: Noise;
  readonly constraints: readonly Constraint[];
}

/** A spec, checked and made ready for one sample. */
export interface CompiledSpec {
  readonly objective: Objective;
  readonly loss: Loss;
  /** The spec's own risk. That of the objective may have absorbed the link. */
  readonly risk: Risk;
  /** Equal for two specs only if they have the same loss. */
  readonly lossKey: string;
  readonly hasIntercept: boolean;
  /** Whether a constant added to all scores changes nothing or only b, so that the columns may be centred. */
  readonly isCentred: boolean;
  /** Each row stands twice, with z and with −z. */
  readonly mirrored: boolean;
  /** Sets whose constraints may leave nothing, with their places in the spec. */
  readonly doubtfulSets: readonly { readonly set: UncertaintySet; readonly path: string }[];
}

export const specSchema = v.strictObject({
  loss: v.optional(nested, { type: "margin" }),
  risk: nested,
  regularizer: v.optional(v.array(nested, "a list of terms"), []),
  constraints: v.optional(v.array(nested, "a list of constraints"), []),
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
  kernels: v.optional(v.array(nested, "a list of kernels")),
});

/** With a size for each column, a row moves by sizes∘u with ‖u‖ ≤ 1, so each loss rises by ‖sizes∘w‖°. */
function noiseOf({ norm: spec, size }: { norm: unknown; size: number | number[] }, compiler: Compiler): Noise {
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

/** `columns` is the length of one output's weights or, with several kernels, their number. */
export function compileSpec(spec: unknown, sample: Sample, columns: number): CompiledSpec {
  const fields = parseFields(specSchema, spec, "spec");
  const loss = new Compiler(sample, 0).loss(fields.loss, "loss");
  const compiler = new Compiler(sample, 0).forWeights(columns, fields.kernels ? 1 : loss.outputs);
  const risk = riskUnder(loss, fields.risk, compiler);
  checkMonotone(risk, loss, compiler);
  const terms = fields.regularizer.map((term, k) => compiler.term(term, `regularizer[${k}]`));

  const { signs, nonnegative } = fields;
  const intercept = fields.intercept && !loss.riskOfPairs;
  if (signs && signs.length !== columns)
    compiler.refuse("signs", `has ${signs.length} entries; give ${columns}, one for each column`);
  if (nonnegative && signs?.includes(-1))
    compiler.refuse(
      "signs",
      "holds a -1, which contradicts nonnegative; give signs alone, with 1 for the other columns",
    );
  const signed = nonnegative || signs?.some(Boolean);
  const signOf = (_: number, j: number) => (nonnegative ? 1 : Number(signs?.[j % columns]));

  if (fields.noise && loss.outputs > 1) compiler.refuse("noise", "has no closed form with many classes; leave it out");
  if (fields.noise && loss.riskOfPairs) compiler.refuse("noise", "has no closed form with pairs; leave it out");
  const noise = fields.noise && noiseOf(fields.noise, compiler);
  if (noise && !risk.traits.monotone)
    compiler.refuse(
      "noise",
      "needs a monotone risk, such as hinge, logistic or cvar; under this one a larger loss can be better",
    );

  const constraints = fields.constraints.map((own, k) => {
    const inherited =
      (own as { type?: string })?.type === "riskBound" ? { loss: fields.loss, ...(own as object) } : own;
    return compiler.make(CONSTRAINTS, inherited, `constraints[${k}]`)(loss.rows(intercept), loss.outputs);
  });
  // Noise can move a score to either side, so the link must stay in sight.
  const { mirrored = false, ...composed }: Composition = noise?.size
    ? { risk, link: loss.link }
    : compose(risk, loss.link, constraints.length === 0);
  return {
    objective: {
      ...composed,
      regularizer: new Regularizer(
        terms.filter(({ slope }) => slope !== 0),
        signed ? new Float64Array(compiler.dimension).map(signOf) : undefined,
      ),
      noise: noise?.size ? noise : undefined,
      constraints,
    },
    loss,
    risk,
    lossKey: JSON.stringify(fields.loss),
    hasIntercept: intercept,
    isCentred: intercept || (loss.riskOfPairs !== undefined && constraints.length === 0),
    mirrored,
    doubtfulSets: compiler.tally.doubtfulSets,
  };
}

/** The same problem as the spec writes it: its risk of its link, with each row once. */
export const uncomposed = (compiled: CompiledSpec): CompiledSpec => ({
  ...compiled,
  mirrored: false,
  objective: { ...compiled.objective, risk: compiled.risk, link: compiled.loss.link },
});
