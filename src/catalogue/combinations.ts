// Risks made of other risks: sums, maxima, and a risk under other probabilities.

import { dot, gather, positiveIndices } from "../linalg/arrays.js";
import { Affine } from "./form/affine.js";
import { smoothMaximum, smoothOnRows, smoothParts, smoothSum } from "./smooth/combinators.js";
import type { Risk, RiskTraits } from "./types.js";

/** What holds for a sum or a maximum whenever it holds for each part. */
function inherited(
  risks: readonly Risk[],
  combine: (of: (traits: RiskTraits) => number, end: "min" | "max") => number,
) {
  const all = (trait: keyof RiskTraits) => risks.every(({ traits }) => traits[trait]);
  const traits: RiskTraits = {
    monotone: all("monotone"),
    homogeneous: all("homogeneous"),
    polyhedral: all("polyhedral"),
    kinked: risks.some(({ traits, separable }) => traits.kinked || (traits.polyhedral && !separable)),
    distributional: all("distributional"),
    mass: [combine(({ mass }) => mass[0], "min"), combine(({ mass }) => mass[1], "max")],
    floor: combine(({ floor }) => floor, "max"),
  };
  const kinks: Risk["kinks"] = (losses, p) => risks.flatMap((risk) => risk.kinks?.(losses, p) ?? []);
  return {
    traits,
    implicit: risks.some((risk) => risk.implicit),
    kinks: risks.every((risk) => risk.kinks) ? kinks : undefined,
  };
}

/** F(L) = Σ weight_k·R_k(L). Terms of weight 0 are dropped, since their variables could grow at no cost. */
export function weightedSum(terms: readonly { weight: number; risk: Risk }[]): Risk {
  const used = terms.filter(({ weight }) => weight > 0);
  if (used.length === 1 && used[0].weight === 1) return used[0].risk;
  const risks = used.map(({ risk }) => risk);
  const weights = Float64Array.from(used, ({ weight }) => weight);
  const makers = smoothParts(risks);
  const total = (of: (risk: Risk) => number) => dot(weights, Float64Array.from(risks, of));
  return {
    ...inherited(risks, (of) => total(({ traits }) => of(traits))),
    improper: risks.find((risk) => risk.improper)?.improper,
    smoothed: makers && smoothSum(makers, weights),
    value: (losses, p, evaluate) => total((risk) => evaluate(risk, losses, p)),
    epigraph: (form, losses, p) =>
      Affine.combination(
        risks.map((risk) => risk.epigraph(form, losses, p)),
        weights,
      ),
  };
}

/** F(L) = max_k R_k(L) */
export function maximum(parts: readonly Risk[]): Risk {
  const risks = parts.filter((risk) => !risk.improper);
  if (risks.length <= 1) return risks[0] ?? parts[0];
  const makers = smoothParts(risks);
  return {
    smoothed: makers && smoothMaximum(makers),
    ...inherited(risks, (of, end) => Math[end](...risks.map(({ traits }) => of(traits)))),
    value: (losses, p, evaluate) => Math.max(...risks.map((risk) => evaluate(risk, losses, p))),
    epigraph: (form, losses, p) => form.upperBound(...risks.map((risk) => risk.epigraph(form, losses, p))),
  };
}

/** The risk under other probabilities, with variables only for the rows that can occur. `probed` reports their weight. */
export function onDistribution(risk: Risk, probabilities: Float64Array, probed = false): Risk {
  // A risk that tells the rows apart must see them all.
  const rows = positiveIndices(risk.traits.distributional ? probabilities : probabilities.map(() => 1));
  const p = gather(probabilities, rows);
  return {
    traits: { ...risk.traits, distributional: false },
    implicit: risk.implicit,
    smoothed: risk.smoothed && smoothOnRows(risk.smoothed, rows, p, probed),
    value: (losses, _, evaluate) => evaluate(risk, gather(losses, rows), p),
    epigraph(form, losses) {
      const own = losses.restrictTo(rows);
      return risk.epigraph(form, own, p).plus(probed ? form.probe(own).sum(p) : 0);
    },
  };
}
