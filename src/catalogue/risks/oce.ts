import { largest, largestMagnitude, scaled } from "../../linalg/arrays.js";
import { minimiseOnLine } from "../../linalg/line-search.js";
import { type Builder, defineRisk, nested } from "../entry.js";
import { certaintyEquivalent, isTranslationInvariant } from "../families.js";
import { needsCuts } from "../form/needs-cuts.js";
import { smoothOverShift } from "../smooth/combinators.js";
import type { RiskSpec } from "../spec.js";
import type { Risk } from "../types.js";

export interface OceSpec {
  type: "oce";
  of: RiskSpec;
}

/** The optimised certainty equivalent, inf over c of c + R(L − c): the paper's (8). */
export const oce: Builder<(of: RiskSpec) => OceSpec, Risk> = defineRisk({
  type: "oce",
  fields: { of: nested },
  build: (of: RiskSpec) => ({ of }),
  make({ of }, context) {
    const risk = context.risk(of, "of");
    const [low, high] = risk.traits.mass;
    if (isTranslationInvariant(risk.traits) || risk.improper) return risk;
    const traits = { ...risk.traits, mass: [1, 1], floor: -Infinity } as const;
    if (low > 1 || high < 1) {
      const improper =
        `oce is −∞ for every model: adding c to all losses raises the inner risk by ${low}·c to ${high}·c, and that ` +
        "range must hold c itself (hinge needs t ≥ 1, logistic needs t ≤ 1, and a deviation needs the mean beside it)";
      return { traits, improper, value: () => -Infinity, epigraph: (form) => form.variable() };
    }
    if (risk.separable) return certaintyEquivalent(risk.separable.loss);
    const search: Risk["value"] = (losses, p, evaluate) => {
      const objective = (c: number) => c + evaluate(risk, scaled(losses, 1, -c), p);
      return minimiseOnLine(objective, largest(losses), 1 + largestMagnitude(losses)).value;
    };
    return {
      traits,
      implicit: risk.implicit,
      smoothed: risk.smoothed && smoothOverShift(risk.smoothed, 1),
      // One inner solve finds c along with the rest, unless a part needs cutting planes.
      value: risk.implicit && !needsCuts(risk, context.sample.p) ? undefined : search,
      epigraph(form, losses, p) {
        const shift = form.variable();
        return shift.plus(risk.epigraph(form, losses.minus(shift), p));
      },
    };
  },
});
