import { dot, largestMagnitude } from "../../linalg/arrays.js";
import { minimiseByTangents, type Tangent } from "../../linalg/line-search.js";
import { maximum, onDistribution } from "../combinations.js";
import { type Builder, type Context, defineRisk, nested } from "../entry.js";
import { Affine } from "../form/affine.js";
import { smoothAfter, smoothOverShift, smoothSupport } from "../smooth/combinators.js";
import type { RiskSpec, SetSpec } from "../spec.js";
import type { Risk, ScalarLoss, Separable, Support, UncertaintySet } from "../types.js";

export interface WorstCaseSpec {
  type: "worstCase";
  of: RiskSpec;
  over: SetSpec;
}

/** A mean above this counts as ∞. A row is cut off at its square, so that a mass of 0 times it is still 0. */
const HUGE = 1e75;

/** v and v′ at each L − c. */
function writeTangents(loss: ScalarLoss, losses: Float64Array, c: number, values: Float64Array, slopes: Float64Array) {
  const [[low, high], [kink] = []] = [loss.slopes, loss.kinks];
  const level = loss.value(kink ?? 0);
  for (let i = 0; i < losses.length; i++) {
    const z = losses[i] - c;
    // Two lines are several times quicker without the calls.
    slopes[i] = kink === undefined ? Math.min(HUGE ** 2, loss.slope(z)) : low + (high - low) * +(z > kink);
    values[i] = kink === undefined ? Math.min(HUGE ** 2, loss.value(z)) : level + slopes[i] * (z - kink);
  }
}

/** σ(v(L)) or, for an OCE, the minimum over c of c + σ(v(L − c)). */
function overShift({ loss, oce }: Separable, support: Support, losses: Float64Array, p: Float64Array): Tangent {
  const [values, slopes] = [new Float64Array(losses.length), new Float64Array(losses.length)];
  function tangentAt(c: number): Tangent {
    writeTangents(loss, losses, c, values, slopes);
    const { value, distribution } = support(values);
    return { at: c, value: value < HUGE ? c + value : Infinity, slope: 1 - dot(distribution, slopes) };
  }
  if (!oce) return tangentAt(0);
  const start = loss.bestShift?.(losses, p) ?? dot(losses, p);
  return minimiseByTangents(tangentAt, start, 0.02 * (largestMagnitude(losses) || 1));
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
  const { withSupport, kinks } = set;
  const least =
    withSupport &&
    ((losses: Float64Array, p: Float64Array) =>
      withSupport(p, (support) => overShift(risk.separable as Separable, support, losses, p)));
  return {
    traits: {
      ...risk.traits,
      polyhedral: risk.traits.polyhedral && set.polyhedral,
      distributional: set.distributional,
    },
    implicit: !least,
    value: least && ((losses, p) => least(losses, p).value),
    // A loss that rises keeps the order of the rows, by which the set weighs them. Below its kink all rows tie.
    kinks:
      least && kinks && loss.kinks && loss.slopes[0] >= 0
        ? (losses, p) => {
            const shift = oce ? least(losses, p).at : 0;
            const own = (loss.kinks ?? []).map((kink) => kink + shift);
            return [...own, ...kinks(losses, p).filter((at) => loss.slope(at - shift) > 0)];
          }
        : undefined,
    smoothed: smoothed && oce ? smoothOverShift(smoothed, 1) : smoothed,
    epigraph(form, losses, p) {
      const shift = oce ? form.variable() : Affine.of(0);
      // A row that never counts may have any loss, whose exponential would swamp the rest.
      const values = loss.epigraph(form, losses.minus(shift).times(set.covered ?? 1));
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
