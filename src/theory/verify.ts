// The optimality conditions (the paper's Theorem 5), checked at a point from any source.

import type { Objective } from "../catalogue/objective.js";
import type { Regularizer } from "../catalogue/regularizer.js";
import type { Spec } from "../catalogue/spec.js";
import type { Risk, Sample } from "../catalogue/types.js";
import { describeValue, InputError } from "../errors.js";
import { dot, gather, largestMagnitude, sum, sumOfMagnitudes } from "../linalg/arrays.js";
import type { DenseRows } from "../linalg/rows.js";
import { eachEntry } from "../linalg/rows.js";
import { valueOfRisk } from "../problem/evaluate.js";
import type { RowLayout } from "../problem/pose.js";
import { DEFAULT_TOLERANCE } from "../solver/defaults.js";
import { decisionFunction } from "../solver/score.js";
import type { Data } from "../solver/types.js";
import { conjugateOfRegularizer, conjugateOfRisk, share } from "./conjugates.js";
import { checkedDual, checkedVector, linearProblem, refuseBeyond } from "./inputs.js";
import type { KernelExpansion } from "./kernels.js";
import { onFeatures } from "./kernels.js";
import { dualImage } from "./rows.js";

const CONDITIONS = {
  feasible: "w lies outside its ball or has a wrong sign, or b is not 0 without an intercept",
  balance: "y·λ is not 0, or for amounts Σλ",
  riskDomain: "λ lies outside the domain of the risk's conjugate",
  regularizerDomain: "Gλ lies outside the domain of the regularizer's conjugate",
  riskSubgradient: "λ is not a subgradient of the risk at the losses",
  regularizerSubgradient: "Gλ is not a subgradient of the regularizer at w",
};

export type Condition = keyof typeof CONDITIONS;

/** With a kernel, it has the support rows and their coefficients in place of w. */
export type Candidate = LinearCandidate | (Omit<LinearCandidate, "w"> & KernelExpansion);

interface LinearCandidate {
  readonly w: ArrayLike<number>;
  readonly b: number;
  /** λ, with one entry for each row. */
  readonly dual: ArrayLike<number>;
}

export interface Verification {
  /** Every condition holds to the tolerance. */
  readonly optimal: boolean;
  /** +∞ if w is not feasible. */
  readonly objective: number;
  /** −γ*(Gλ) − F*(λ), plus λ times any labels and offsets in the losses, or −∞ if λ is not feasible. */
  readonly dualObjective: number;
  readonly gap: number;
  /** How far each condition is from holding, as a relative number. */
  readonly residuals: Record<Condition, number>;
  readonly failures: readonly { readonly condition: Condition; readonly message: string }[];
}

function infeasibility({ terms, signs }: Regularizer, intercept: boolean, w: Float64Array, b: number): number {
  const outside = terms.map(({ norm, radius }) => (radius ? norm.value(w) / radius - 1 : 0));
  const wrong = w.map((value, j) => Math.min(0, value * (signs?.[j] ?? 0)));
  return Math.max(...outside, share(largestMagnitude(wrong), largestMagnitude(w)), intercept || b === 0 ? 0 : 1);
}

/** Columns of about unit size that span the arguments of all models. */
function reachableArguments(
  { x }: Data,
  { kept, inputColumns }: Sample,
  { factors, intercept, offset }: RowLayout,
): DenseRows {
  const others = [intercept, offset].filter((column) => column !== undefined);
  const cols = inputColumns + others.length;
  const [values, sizes] = [new Float64Array(kept.length * cols), new Float64Array(cols)];
  for (const [k, i] of kept.entries()) {
    const put = (j: number, value: number) => {
      values[k * cols + j] = value;
      sizes[j] = Math.max(sizes[j], Math.abs(value));
    };
    eachEntry(x, i, (j, value) => put(j, -factors[k] * value));
    for (const [j, column] of others.entries()) put(inputColumns + j, column[k]);
  }
  return { rows: kept.length, cols, values: values.map((value, at) => value / sizes[at % cols] || 0) };
}

/** risk(link(z)), as one function of the arguments z. */
function riskOfArguments({ risk, link }: Objective): Risk {
  if (!link) return risk;
  const { traits } = risk;
  return {
    traits: {
      ...traits,
      monotone: false,
      homogeneous: traits.homogeneous && link.homogeneous,
      polyhedral: traits.polyhedral && link.polyhedral,
      mass: [-Infinity, Infinity],
    },
    implicit: risk.implicit,
    value: (z, p, evaluate) => evaluate(risk, link.values(z), p),
    epigraph: (form, z, p) => risk.epigraph(form, link.epigraph(form, [z]), p),
  };
}

/** Checks a model and its multipliers against the data, whoever computed them. */
export function verify(
  data: Data,
  spec: Spec,
  candidate: Candidate,
  options: { tolerance?: number } = {},
): Verification {
  if (!spec?.kernel) return verifyLinear(data, spec, candidate as LinearCandidate, options);
  const linear = onFeatures(data, spec, { ...candidate } as KernelExpansion);
  return verifyLinear(linear.data, linear.spec, { ...candidate, w: linear.w }, options);
}

function verifyLinear(
  data: Data,
  spec: Spec,
  candidate: LinearCandidate,
  { tolerance = DEFAULT_TOLERANCE },
): Verification {
  const { composed: problem, loss, hasIntercept, sample, layout } = linearProblem(data, spec);
  refuseBeyond("one loss for each row, of one score, without constraints", {
    "spec.loss": loss.outputs > 1 || loss.riskOfPairs,
    "spec.constraints": problem.constraints.length,
  });
  if (problem.link) refuseBeyond("a risk of these losses alone", { "spec.noise": problem.noise });
  if (problem.link && !problem.risk.traits.distributional)
    refuseBeyond("margins alone under a risk that tells the rows apart", { "spec.loss": true });
  if (!(tolerance > 0 && tolerance < 1))
    throw new InputError(`tolerance is ${describeValue(tolerance)}; give a number between 0 and 1`);
  const b = candidate?.b;
  if (!Number.isFinite(b)) throw new InputError(`b is ${describeValue(b)}; give a finite number`);
  const w = checkedVector(candidate.w, "w", [sample.inputColumns, "column"]);
  const dual = gather(checkedDual(candidate.dual, sample), sample.kept);
  const { factors, intercept, offset = new Float64Array(dual.length) } = layout;

  const image = dualImage(data.x, sample, factors, dual);
  const rise = problem.noise ? problem.noise.size * problem.noise.norm.value(w) : 0;
  const z = gather(decisionFunction({ w, b }, data.x), sample.kept).map(
    (score, i) => rise + factors[i] * score + offset[i],
  );
  const ofArguments = riskOfArguments(problem);
  const risk = valueOfRisk(ofArguments, z, sample.p);
  const regularizer = problem.regularizer.value(w);
  const ofRisk = conjugateOfRisk(ofArguments, dual, sample.p, largestMagnitude(z), () =>
    reachableArguments(data, sample, layout),
  );
  const ofRegularizer = conjugateOfRegularizer(
    spec,
    problem,
    image,
    sum(dual),
    dualImage(data.x, sample, factors, dual, Math.abs),
  );
  const [objective, dualObjective] = [risk + regularizer, dot(dual, offset) - ofRisk.value - ofRegularizer.value];

  // As in `solve`, differences at the level of rounding do not count, and w = 0 is judged to 1e-9.
  const rounding = largestMagnitude(w) === 0 ? 1e-9 : 1e-14 * largestMagnitude(z);
  const size = Math.max(Math.abs(objective), Math.abs(dualObjective), (rounding + (ofRisk.error ?? 0)) / tolerance);
  const imbalance = intercept ? dot(dual, intercept) : 0;
  // The gap is the sum of the two Fenchel gaps below and b·(y·λ).
  const residuals = {
    feasible: infeasibility(problem.regularizer, hasIntercept, w, b),
    balance: Math.max(share(imbalance, sumOfMagnitudes(dual)), share(b * imbalance, size)),
    riskDomain: ofRisk.violation,
    regularizerDomain: ofRegularizer.violation,
    riskSubgradient: share(risk + ofRisk.value - dot(dual, z), size),
    regularizerSubgradient: share(regularizer + rise * sum(dual) + ofRegularizer.value - dot(image, w), size),
  };
  const fails = (condition: Condition) => !(residuals[condition] <= tolerance);
  const failures = (Object.keys(CONDITIONS) as Condition[])
    .filter(fails)
    .map((condition) => ({ condition, message: CONDITIONS[condition] }));
  const dualFails = fails("balance") || fails("riskDomain") || fails("regularizerDomain");
  return {
    optimal: failures.length === 0,
    objective: fails("feasible") ? Infinity : objective,
    dualObjective: dualFails ? -Infinity : dualObjective,
    gap: fails("feasible") || dualFails ? Infinity : share(Math.max(0, objective - dualObjective), size),
    residuals,
    failures,
  };
}
