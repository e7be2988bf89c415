import { dot, largestMagnitude } from "../../linalg/arrays.js";
import { minimiseOnLine } from "../../linalg/line-search.js";
import { maximum, onDistribution } from "../combinations.js";
import { type Builder, type Context, defineRisk, nested } from "../entry.js";
import { Affine } from "../form/affine.js";
import { smoothAfter, smoothOverShift, smoothSupport } from "../smooth/combinators.js";
import type { RiskSpec, SetSpec } from "../spec.js";
import type { Risk, UncertaintySet } from "../types.js";

export interface WorstCaseSpec {
  type: "worstCase";
  of: RiskSpec;
  over: SetSpec;
}

export function worstOver(set: UncertaintySet, risk: Risk, context: Context): Risk {
  if (risk.improper) return risk;
  if (set.members) return maximum(set.members.map((member) => onDistribution(risk, member, true)));
  if (!risk.separable)
    return context.refuse(
      "of",
      "must be an expectation, cvar, logSumExp, meanVariance or the oce of an expectation; other risks can be taken over scenarios",
    );
  const { loss, oce } = risk.separable;
  const smoothed = set.smoothed && smoothAfter(smoothSupport(set.smoothed), loss);
  const { value: support } = set;
  const value: Risk["value"] =
    support &&
    ((losses, p) => {
      const values = new Float64Array(losses.length);
      const objective = (c: number) => {
        for (let i = 0; i < values.length; i++) values[i] = loss.value(losses[i] - c);
        return c + support(values, p);
      };
      if (!oce) return objective(0);
      // Each value of the support is dear, and any c gives an upper bound, so the last digits are left.
      return minimiseOnLine(objective, dot(losses, p), largestMagnitude(losses) || 1, 1e-11).value;
    });
  return {
    traits: {
      ...risk.traits,
      polyhedral: risk.traits.polyhedral && set.polyhedral,
      distributional: set.distributional,
    },
    implicit: !value,
    value,
    smoothed: smoothed && oce ? smoothOverShift(smoothed, 1) : smoothed,
    epigraph(form, losses, p) {
      const shift = oce ? form.variable() : Affine.of(0);
      const values = loss.epigraph(form, losses.minus(shift));
      return shift.plus(set.support(form, values.plus(form.probe(values)), p));
    },
  };
}

/** The supremum of a risk over the distributions π of a set, each in place of p. */
export const worstCase: Builder<(of: RiskSpec, over: SetSpec) => WorstCaseSpec, Risk> = defineRisk({
  type: "worstCase",
  fields: { of: nested, over: nested },
  build: (of: RiskSpec, over: SetSpec) => ({ of, over }),
  make: ({ of, over }, context) => worstOver(context.set(over, "over"), context.risk(of, "of"), context),
});
