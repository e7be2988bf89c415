import { maximum } from "../combinations.js";
import { type Builder, defineRisk, listOf, nested } from "../entry.js";
import type { RiskSpec } from "../spec.js";
import type { Risk } from "../types.js";

export interface MaxOfSpec {
  type: "maxOf";
  risks: readonly RiskSpec[];
}

/** max_k R_k(L) */
export const maxOf: Builder<(risks: MaxOfSpec["risks"]) => MaxOfSpec, Risk> = defineRisk({
  type: "maxOf",
  fields: { risks: listOf(nested) },
  build: (risks: MaxOfSpec["risks"]) => ({ risks }),
  make: ({ risks }, context) => maximum(risks.map((risk, k) => context.risk(risk, `risks[${k}]`))),
});
