import { meanRowLoss } from "../catalogue/families.js";
import type { Objective } from "../catalogue/objective.js";
import { gather, plusScaled, positiveIndices, scale, scaled, sum } from "../linalg/arrays.js";
import type { Matrix } from "../linalg/matrix.js";
import type { Workspace } from "../linalg/workspace.js";

/** With K outputs, w holds K rows of weights one after the other. b has an entry for each output. */
export interface Point {
  readonly w: Float64Array;
  readonly b: Float64Array;
}

/** What a problem knows of its rows beside the matrix. */
export interface ProblemRows {
  readonly outputs: number;
  /** The free column, of 1 and −1, unless b is fixed at 0. */
  readonly intercept?: Float64Array;
  readonly offset?: Float64Array;
  readonly p: Float64Array;
  /** Counted from 0. Rows of one stratum may be aggregated, and differ only in the matrix and the offset. */
  readonly strata: Int32Array;
}

/** A problem as far as its best model with w = 0 goes. */
export interface NullProblem extends Objective, ProblemRows {
  readonly workspace: Workspace;
  /** The root mean square of each column. */
  readonly columnNorms: Float64Array;
}

/** Minimise risk(link(z)) + regularizer(w) under the constraints, where z = matrix·w + intercept·b + offset. */
export interface Problem extends NullProblem {
  readonly matrix: Matrix;
}

export const scaledPoint = ({ w, b }: Point, factor: number): Point => ({ w: scaled(w, factor), b: scaled(b, factor) });

export const between = (from: Point, to: Point, share: number): Point => ({
  w: plusScaled(scaled(from.w, 1 - share), share, to.w),
  b: plusScaled(scaled(from.b, 1 - share), share, to.b),
});

export const normsOf = ({ regularizer, noise }: Objective) =>
  [...regularizer.terms, ...(noise ? [noise] : [])].map(({ norm }) => norm);

/** Whether the objective is just risk(link(z)) + regularizer(w). */
export const isUnconstrained = ({ noise, constraints }: Objective) => !noise && constraints.length === 0;

/** Whether the objective is constant, so that only the constraints count. */
export const isFeasibilityProblem = ({ risk: { traits }, regularizer }: Objective) =>
  traits.polyhedral && traits.monotone && traits.mass[1] === 0 && regularizer.terms.every(({ radius }) => radius);

/** The risk as a function of z, if that is separable. */
export const separableOf = ({ link, risk }: Objective) => (link ? undefined : risk.separable);

/** Whether the risk is a quadratic function of z. */
export function isLeastSquares(objective: Objective): boolean {
  const slopes = separableOf(objective)?.loss.slopes;
  return slopes?.[0] === -Infinity && slopes[1] === Infinity;
}

/** The same problem, with its risk in a separable form if it has one on these rows. */
export function asSeparable<Given extends Objective & Pick<ProblemRows, "p">>(problem: Given): Given {
  const { risk, p } = problem;
  return risk.separableOn ? { ...problem, risk: { ...risk, separable: risk.separableOn(p) } } : problem;
}

/** Whether scaling w and b scales the risk alike. An offset ends that, whatever the risk. */
export const isHomogeneous = ({ link, risk, offset, constraints }: Objective & Pick<ProblemRows, "offset">) =>
  risk.traits.homogeneous && (link?.homogeneous ?? true) && !offset && constraints.length === 0;

export const isPolyhedral = ({ link, risk }: Objective) => risk.traits.polyhedral && (link?.polyhedral ?? true);

/** A number that the risk never falls below. A risk of a link is monotone. */
export const floorOf = ({ link, risk: { traits } }: Objective) =>
  link?.nonnegative && traits.homogeneous ? 0 : traits.floor;

/** Whether the risk depends on the rows only through the distribution of z, so that merging rows cannot raise it. */
export const isDistributional = ({ link, risk, constraints }: Objective) =>
  risk.traits.distributional && !link?.onRows && constraints.length === 0;

/** The solves of a path all ask for the same masses. */
const knownMasses = new WeakMap<Int32Array, { p: Float64Array; masses: Float64Array }>();

/** The share of the probability that each stratum has. */
export function stratumMasses({ strata, p }: Pick<ProblemRows, "strata" | "p">): Float64Array {
  const known = knownMasses.get(strata);
  if (known?.p === p) return known.masses;
  let count = 0;
  for (let i = 0; i < strata.length; i++) count = Math.max(count, strata[i] + 1);
  const [masses, block] = [new Float64Array(count), new Float64Array(count)];
  // Adding up in blocks keeps the errors of many equal terms from piling up.
  for (let from = 0; from < p.length; from += 1024) {
    block.fill(0);
    for (let i = from, to = Math.min(p.length, from + 1024); i < to; i++) block[strata[i]] += p[i];
    for (let k = 0; k < count; k++) masses[k] += block[k];
  }
  knownMasses.set(strata, { p, masses: scale(masses, 1 / sum(masses)) });
  return masses;
}

/** The probabilities with which every stratum has the same mass. */
export function balancedMasses(rows: Pick<ProblemRows, "strata" | "p">): Float64Array {
  const masses = stratumMasses(rows);
  const count = positiveIndices(masses).length;
  return rows.p.map((mass, i) => mass / (count * masses[rows.strata[i]]));
}

/** The same problem on some of its rows, with the probabilities p. */
export function onRows<Given extends NullProblem>(problem: Given, rows: Int32Array, p: Float64Array): Given {
  const { intercept, offset, strata, link, risk } = problem;
  const { loss, targets } = risk.separable ?? {};
  return {
    ...problem,
    p,
    intercept: intercept && gather(intercept, rows),
    offset: offset && gather(offset, rows),
    strata: rows.map((i) => strata[i]),
    link: link?.onRows?.(rows) ?? link,
    risk: loss && targets ? meanRowLoss({ loss, targets: gather(targets, rows) }) : risk,
  };
}

/** The problem on a sample of its rows, which increase. */
export function sampled(problem: Problem, rows: Int32Array, p: Float64Array): Problem {
  const groups = new Int32Array(problem.p.length).fill(-1);
  for (let k = 0; k < rows.length; k++) groups[rows[k]] = k;
  const matrix = problem.matrix.aggregate({
    count: rows.length,
    groups,
    shares: new Float64Array(groups.length).fill(1),
  });
  return { ...onRows(problem, rows, p), matrix };
}
