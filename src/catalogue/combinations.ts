// Sums and maxima of risks.
import { dot } from "../linalg/arrays.js";
import { Affine } from "./form/affine.js";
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
  const total = (of: (risk: Risk) => number) => dot(weights, Float64Array.from(risks, of));
  return {
    ...inherited(risks, (of) => total(({ traits }) => of(traits))),
    bottomless: risks.find((risk) => risk.bottomless)?.bottomless,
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
  const risks = parts.filter((risk) => !risk.bottomless);
  if (risks.length <= 1) return risks[0] ?? parts[0];
  return {
    ...inherited(risks, (of, end) => Math[end](...risks.map(({ traits }) => of(traits)))),
    value: (losses, p, evaluate) => Math.max(...risks.map((risk) => evaluate(risk, losses, p))),
    epigraph: (form, losses, p) => form.upperBound(...risks.map((risk) => risk.epigraph(form, losses, p))),
  };
}
