// What the methods on kernel coefficients share. Each solves the problem whose regularizer is weight·‖f‖²/2, and a ball
// or a penalty is met by searching for the weight that has the same solution.

import type { KernelCertificate } from "../../certificate/kernel.js";
import { ColumnCache } from "../../linalg/kernel/column-cache.js";
import type { Steps } from "../../linalg/steps.js";
import { MEMORY_LIMIT } from "../../linalg/workspace.js";
import type { NullProblem } from "../../problem/problem.js";
import { isHomogeneous } from "../../problem/problem.js";
import type { KernelSearch } from "./run.js";
import type { Setup } from "./setup.js";

export type CacheSearch = Omit<KernelSearch, "setup" | "plan"> & { readonly setup: Pick<Setup, "cacheBytes"> };
export type CacheChecks = ReturnType<KernelCertificate["onCache"]>;

/** Whether to stop, after so many multiplications. */
export type GiveWay = (work: number) => Steps<unknown>;

export interface RidgeMethod {
  readonly weight: number;
  /** About how many multiplications it has taken. */
  readonly work: number;
  reweigh(weight: number): void;
  /**
   * Improves the iterate, towards the `wanted` share of its present error, and leaves Gλ in the cache. A gap of
   * `allowance` in the squared problem would end the solve.
   */
  improve(wanted: number, allowance: number): Steps;
  offerDual(): { conjugate: number; bound: number };
  /** b, and the coefficients of weight·f unless that is Gλ. */
  point(): { b: number; coefficients?: Float64Array };
}

/** A square block of the kernel matrix may take this share of the cache, and whole columns the rest. */
const BLOCK_SHARE = 0.3;
/** Rounds without progress, after which arithmetic is taken to have run out. */
const PATIENCE = 25;

/** Whether the weight of the squared term is given, or only scales the solution. */
export const hasFixedWeight = (problem: NullProblem) =>
  problem.regularizer.terms[0].curvature !== undefined || isHomogeneous(problem);

/** The context's cache of columns, and the bytes that are left for a block. */
export function* openCache({ context, kernel, setup }: CacheSearch) {
  const bytes = Math.min(setup.cacheBytes, (MEMORY_LIMIT - context.topOf(0)) * 0.8);
  const rows = context.sample.p.length;
  const cache = yield* context.keep(1, ["columns"], () => new ColumnCache(kernel, rows, (1 - BLOCK_SHARE) * bytes));
  return { cache, blockBytes: BLOCK_SHARE * bytes };
}

/** Runs a method until there is a verdict, progress ends, or it must give way. */
export function* solveByRidge(
  certificate: KernelCertificate,
  checks: CacheChecks,
  method: RidgeMethod,
  giveWay: GiveWay,
): Steps {
  const [{ radius, slope = 0 }] = certificate.problem.regularizer.terms;
  const nextWeight = weightSearch();

  /** Offers the present point and bound, and tells their gap and that of the squared problem. */
  function* certify() {
    const { weight } = method;
    const dualLength = checks.length();
    const { conjugate, bound } = method.offerDual();
    const { b, coefficients } = method.point();
    if (coefficients) yield* checks.cache.moveTo(coefficients, (j) => coefficients[j] !== 0);
    const length = checks.length();
    const offer = (stretch: number) => checks.offerPoint(stretch / weight, stretch * b);
    const own = yield* offer(1);
    const stretched = radius && length > 0 ? yield* offer(((1 - 1e-15) * radius * weight) / length) : own;
    const objective = Math.min(own.objective, stretched.objective);
    const ridgeGap = own.risk + (length ** 2 + dualLength ** 2) / (2 * weight) + conjugate;
    return { objective, gap: objective - bound, ridgeGap, length };
  }

  for (let idle = 0; idle < PATIENCE; idle++) {
    const { upper, lower } = certificate;
    const { gap, ridgeGap, objective, length } = yield* certify();
    if (certificate.verdict || (yield* giveWay(method.work))) break;
    if (upper - certificate.upper + (certificate.lower - lower) > 1e-4 * (certificate.upper - certificate.lower))
      idle = 0;
    const allowance = certificate.allowance(objective);
    // A point that is stretched to the sphere takes its errors along.
    const stretch = radius && length > 0 ? Math.max(1, (radius * method.weight) / length) : 1;
    let wanted = (0.3 * allowance) / gap;
    if (!hasFixedWeight(certificate.problem)) {
      const excess = Math.log(radius ? length / method.weight / radius : slope / length);
      wanted = Math.max(wanted, (0.003 * gap) / ridgeGap);
      if (ridgeGap <= 0.03 * gap && Number.isFinite(excess)) {
        method.reweigh(nextWeight(method.weight, excess));
        wanted = 0.01;
      }
    }
    yield;
    yield* method.improve(wanted, allowance / stretch);
  }
}

/** Finds the root of a function of ln(weight) whose slope lies between −1 and 0, by secants. */
function weightSearch(): (weight: number, excess: number) => number {
  let last: { at: number; excess: number } | undefined;
  return (weight, excess) => {
    const at = Math.log(weight);
    const slope = last ? (last.excess - excess) / (at - last.at) : 0.7;
    last = { at, excess };
    const step = excess / Math.min(1, Math.max(slope || 1, 0.01));
    return weight * Math.exp(Math.max(-2, Math.min(2, step)));
  };
}
