import * as v from "valibot";
import { dot, scaled, sum } from "../../linalg/arrays.js";
import { onDistribution } from "../combinations.js";
import { checkMonotone, riskUnder } from "../composition.js";
import { finite, listOf, nested, nonnegative } from "../entry.js";
import { onBlock } from "../form/affine.js";
import { onKeptRows } from "../probabilities.js";
import type { LossSpec, RiskSpec } from "../spec.js";
import { defineConstraint } from "./constraint.js";

interface RiskBoundOptions {
  /** The spec's own by default. */
  loss?: LossSpec;
  /** Multiplies the row weights, so that 0 and 1 pick some of the rows. */
  rows?: ArrayLike<number>;
}

/** risk(L) ≤ max */
export const riskBound = defineConstraint({
  type: "riskBound",
  fields: { risk: nested, max: finite, loss: nested, rows: v.optional(listOf(nonnegative)) },
  build: (risk: RiskSpec, max: number, options: RiskBoundOptions = {}) => ({ risk, max, ...options }),
  make({ max, ...fields }, context) {
    const { sample } = context;
    const masses = fields.rows ? onKeptRows(fields.rows, "rows", context).map((own, i) => own * sample.p[i]) : sample.p;
    if (!(sum(masses) > 0)) context.refuse("rows", "picks no row that has a weight; give some rows a number above 0");
    const probabilities = scaled(masses, 1 / sum(masses));
    const loss = context.loss(fields.loss, "loss");
    const whole = riskUnder(
      loss,
      fields.risk,
      context.withSample({ ...sample, p: fields.rows ? probabilities : sample.p }),
    );
    checkMonotone(whole, loss, context);
    const risk = fields.rows && !loss.riskOfPairs ? onDistribution(whole, probabilities) : whole;
    const own = loss.rows(false);

    return (main, outputs) => {
      if (loss.outputs !== outputs) context.refuse("loss", "needs other scores than the spec's loss; leave it out");
      // Both losses take affine functions of the same scores.
      const factors = own.factors.map((factor, i) => factor * main.factors[i]);
      const offsets = factors.map((factor, i) => (own.offsets?.[i] ?? 0) - factor * (main.offsets?.[i] ?? 0));
      return {
        violation(_, z, evaluate) {
          const moved = outputs > 1 ? z : z.map((value, i) => factors[i] * value + offsets[i]);
          const losses = loss.link?.values(moved) ?? moved;
          const scale = Math.abs(max) + dot(losses.map(Math.abs), probabilities);
          return Math.max(0, evaluate(risk, losses, sample.p) - max) / scale || 0;
        },
        epigraph(form, _, z) {
          const losses = form.deferred(factors.length, (block) => {
            const moved = z(block).map((one) => one.times(onBlock(factors, block)).plus(onBlock(offsets, block)));
            return loss.link?.epigraph(form, moved) ?? moved[0];
          });
          return { upper: risk.epigraph(form, losses, sample.p).times(-1).plus(max) };
        },
      };
    };
  },
});
