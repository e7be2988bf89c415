import { gather, positiveIndices } from "../../linalg/arrays.js";
import { maximum } from "../combinations.js";
import { type Builder, type Context, defineRisk, nested } from "../entry.js";
import { Affine } from "../form/affine.js";
import type { RiskSpec, SetSpec } from "../spec.js";
import type { Risk, UncertaintySet } from "../types.js";

export interface WorstCaseSpec {
  type: "worstCase";
  of: RiskSpec;
  over: SetSpec;
}

/** The risk under one scenario, with variables only for the rows that can occur in it. */
export function underScenario(risk: Risk, probabilities: Float64Array): Risk {
  // A risk that tells the rows apart must see them all.
  const rows = positiveIndices(risk.traits.distributional ? probabilities : probabilities.map(() => 1));
  const p = gather(probabilities, rows);
  return {
    traits: { ...risk.traits, distributional: false },
    implicit: risk.implicit,
    value: (losses, _, evaluate) => evaluate(risk, gather(losses, rows), p),
    epigraph(form, losses) {
      const own = losses.restrictTo(rows);
      return risk.epigraph(form, own, p).plus(form.probe(own).sum(p));
    },
  };
}

export function worstOver(set: UncertaintySet, risk: Risk, context: Context): Risk {
  if (risk.bottomless) return risk;
  if (set.members) return maximum(set.members.map((member) => underScenario(risk, member)));
  if (!risk.separable)
    return context.refuse(
      "of",
      "must be an expectation, cvar, logSumExp, meanVariance or the oce of an expectation; other risks can be taken over scenarios",
    );
  const { loss, shifted } = risk.separable;
  return {
    traits: {
      ...risk.traits,
      polyhedral: risk.traits.polyhedral && set.polyhedral,
      distributional: set.distributional,
    },
    implicit: true,
    epigraph(form, losses, p) {
      const shift = shifted ? form.variable() : Affine.of(0);
      const values = loss.epigraph(form, losses.minus(shift));
      return shift.plus(set.support(form, values.plus(form.probe(values)), p));
    },
  };
}

/** The supremum of a risk over the distributions π of a set, each in place of p. */
export const worstCase: Builder<(of: RiskSpec, over: SetSpec) => WorstCaseSpec, Risk> = defineRisk({
  type: "worstCase",
  fields: { of: nested, over: nested },
  spell: (of: RiskSpec, over: SetSpec) => ({ of, over }),
  make: ({ of, over }, context) => worstOver(context.set(over, "over"), context.risk(of, "of"), context),
});
