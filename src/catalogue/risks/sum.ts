import * as v from "valibot";
import { weightedSum } from "../combinations.js";
import { type Builder, defineRisk, listOf, nested, nonnegative } from "../entry.js";
import type { RiskSpec } from "../spec.js";
import type { Risk } from "../types.js";

export interface SumSpec {
  type: "sum";
  terms: readonly { weight: number; risk: RiskSpec }[];
}

/** Σ weight_k·R_k(L) */
export const sum: Builder<(terms: SumSpec["terms"]) => SumSpec, Risk> = defineRisk({
  type: "sum",
  fields: { terms: listOf(v.strictObject({ weight: nonnegative, risk: nested })) },
  build: (terms: SumSpec["terms"]) => ({ terms }),
  make: ({ terms }, context) =>
    weightedSum(terms.map(({ weight, risk }, k) => ({ weight, risk: context.risk(risk, `terms[${k}].risk`) }))),
});
