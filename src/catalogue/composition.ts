// A risk of a link's losses. Where that is again a mean of one scalar loss, the link is absorbed into the risk.

import type { Context } from "./entry.js";
import { certaintyEquivalent, expectation, meanRowLoss } from "./families.js";
import { quadraticLoss } from "./scalar/quadratic.js";
import type { Link, Loss, Risk } from "./types.js";

/** The field `risk` of a spec or a constraint, as a function of what the loss makes of the rows. */
export const riskUnder = (loss: Loss, spec: unknown, context: Context): Risk =>
  loss.riskOfPairs?.(spec, context) ?? context.risk(spec, "risk");

/** A convex function of a convex loss is convex only if it never falls. */
export function checkMonotone({ traits }: Risk, { link }: Loss, context: Context): void {
  if (link && !traits.monotone)
    context.refuse(
      "risk",
      "is not monotone, so with this loss the problem would not be convex; use a risk such as mean, cvar or logSumExp",
    );
}

export interface Composition {
  readonly link?: Link;
  readonly risk: Risk;
  /** Each row stands twice, with z and with −z, at half of its probability. */
  readonly mirrored?: boolean;
}

/** The simplest form of risk(link(z)). */
export function compose(risk: Risk, link: Link | undefined, mayMirror: boolean): Composition {
  const { separable } = risk;
  const { scalar } = link ?? {};
  if (!separable?.loss.kinks || !scalar) return { risk, link };
  const [[low, high], [kink]] = [separable.loss.slopes, separable.loss.kinks];
  // A link is never below 0, so there a corner at 0 is a line.
  if (high === 1 && kink === 0 && !separable.oce) return { risk: meanRowLoss(scalar) };
  // (|z| − c)₊ = (z − c)₊ + (−z − c)₊ for c ≥ 0, and the best c of an OCE is never negative.
  const isAbsolute = link?.homogeneous && scalar.loss.slopes[0] === -1 && scalar.loss.slopes[1] === 1;
  if (!(mayMirror && isAbsolute && low === 0 && (separable.oce || kink >= 0))) return { risk, link };
  const doubled = quadraticLoss([0, 2 * high], { shift: -kink });
  return { risk: separable.oce ? certaintyEquivalent(doubled) : expectation(doubled), mirrored: true };
}
