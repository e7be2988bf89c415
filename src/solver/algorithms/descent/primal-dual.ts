// The last digits of a large linear program, by primal-dual hybrid gradient steps with Halpern's anchor and restarts
// (Lu and Yang, 2024). A step costs what a gradient step does, but λ and w advance together.

import type { Separable } from "../../../catalogue/types.js";
import { feasibleDual } from "../../../certificate/closed-dual.js";
import type { LinearCertificate } from "../../../certificate/linear.js";
import { dot, largest, plusScaled, scaled } from "../../../linalg/arrays.js";
import { type Steps, WORK_PER_STEP } from "../../../linalg/steps.js";
import { argumentsAt, correlations } from "../../../problem/evaluate.js";
import type { Point, Problem } from "../../../problem/problem.js";
import { separableOf } from "../../../problem/problem.js";
import { generalWork, Patience, SLOW } from "../patience.js";
import type { Rough } from "./descend.js";
import type { Equation, Pair } from "./restriction.js";
import { Restriction } from "./restriction.js";
import { StepLengths } from "./step-lengths.js";
import type { Iterate } from "./working-set.js";
import { MOVES, statesOfRows, statesOfWeights } from "./working-set.js";

const POWER_STEPS = 10;
/** The power method approaches the largest singular value from below. */
const SAFETY = 1.2;
/** The steps between two looks at the residual, and between two certificates. */
const [REVIEW, CERTIFY] = [20, 150];
/** A working set that is still right is renewed if it could shrink to this share. */
const SHRUNK = 0.6;
/** The power of a column's length by which its step is divided. */
const PRECONDITIONING = 1.5;
const PARTS = ["w", "dual", "gradient"] as const;

/** The equations of b and of an OCE's c. With both, each class holds half of λ. */
function equationsOf(problem: Problem, { w, b }: Point): Equation[] {
  const { intercept, p } = problem;
  const { loss, oce } = separableOf(problem) as Separable;
  if (!oce) return intercept ? [{ column: intercept, total: 0, multiplier: b[0] }] : [];
  const c = Number(loss.bestShift?.(argumentsAt(problem, { w, b }), p));
  if (!intercept) return [{ column: p.map(() => 1), total: 1, multiplier: -c }];
  return [1, -1].map((sign) => ({ column: scaled(intercept, sign / 2, 0.5), total: 0.5, multiplier: sign * b[0] - c }));
}

const interceptOf = ({ intercept }: Problem, [first, second]: readonly Equation[]) =>
  Float64Array.of(!intercept ? 0 : second ? (first.multiplier - second.multiplier) / 2 : first.multiplier);

/** Diagonal preconditioning (Pock and Chambolle, 2011), if the proximal map allows it: short columns take long steps. */
function ratesOf({ columnNorms, regularizer }: Problem): Float64Array {
  const longest = largest(columnNorms);
  return columnNorms.map((norm) => (regularizer.only?.norm.sums && norm > 0 ? (longest / norm) ** PRECONDITIONING : 1));
}

/** That of the matrix with those rates, less what the equations' multipliers absorb. */
function* largestSingularValue(problem: Problem, equations: readonly Equation[], rates: Float64Array): Steps<number> {
  const { p, matrix } = problem;
  const masses = equations.map(({ column }) => column.map((entry, i) => entry * p[i]));
  let w: Float64Array = Float64Array.from({ length: matrix.cols }, (_, j) => Math.sin(1 + j * j));
  const roots = rates.map(Math.sqrt);
  const weighted = (values: Float64Array) => values.map((own, j) => own * roots[j]);
  for (let step = 0; step < POWER_STEPS; step++) {
    let z = argumentsAt(
      { ...problem, offset: undefined },
      { w: weighted(scaled(w, dot(w, w) ** -0.5)), b: Float64Array.of(0) },
    );
    for (const [k, { column }] of equations.entries())
      z = plusScaled(z, -dot(masses[k], z) / dot(masses[k], column), column);
    for (let i = 0; i < z.length; i++) z[i] *= p[i];
    w = weighted(correlations(problem, z));
    yield;
  }
  return SAFETY * dot(w, w) ** 0.25;
}

function iterateAt(problem: Problem, equations: readonly Equation[], { w, dual }: Pick<Iterate, "w" | "dual">) {
  let z = argumentsAt(problem, { w, b: Float64Array.of(0) });
  for (const { column, multiplier } of equations) z = plusScaled(z, multiplier, column);
  return { w, dual, z, gradient: scaled(correlations(problem, dual), -1) };
}

/** Runs of steps on one working set, each drawn towards its anchor. */
class HalpernSteps {
  readonly next: Pair;
  private readonly here: Pair;
  private readonly anchor: Pair;
  private readonly change: Pair;
  private run = 0;

  constructor(
    readonly restriction: Restriction,
    private readonly lengths: StepLengths,
  ) {
    const { w, dual, gradient } = restriction.start;
    const pair = () => ({ w: w.copy(), dual: dual.copy(), gradient: gradient.copy() });
    [this.here, this.anchor, this.next, this.change] = [pair(), pair(), pair(), pair()];
  }

  /** `count` is the number of this step, over all working sets. */
  step(count: number): void {
    const { restriction, lengths, here, anchor, next } = this;
    restriction.stepDual(here, lengths.dual, next);
    restriction.stepWeights(here, lengths.primal, next);
    const advice =
      this.run % REVIEW === 0
        ? lengths.review(restriction.distances(next, here, this.change), this.run, count)
        : "go on";
    if (advice === "restart") {
      this.endRun();
      for (const part of PARTS) anchor[part].assign(next[part]);
    }
    // The reflection through `next`, drawn back towards the anchor.
    this.run = advice === "go on" ? this.run + 1 : 0;
    const share = 1 / (this.run + 1);
    for (const part of PARTS)
      here[part].combine(2, next[part], -1, here[part]).combine(1 - share, here[part], share, anchor[part]);
  }

  endRun(): void {
    if (this.run >= REVIEW) this.lengths.renew(this.restriction.distances(this.next, this.anchor, this.change));
  }
}

export function* stepPrimalDual(certificate: LinearCertificate, { point, dual: rough }: Rough): Steps {
  const { problem } = certificate;
  const { workspace, matrix, p } = problem;
  const dual = feasibleDual(separableOf(problem) as Separable, problem, rough);
  const rates = ratesOf(problem);
  const squares = (values: Float64Array, by: Float64Array) =>
    values.reduce((total, own, k) => total + own ** 2 / by[k], 0);
  const balance = 0.5 * Math.sqrt(squares(rough, p) / squares(point.w, rates));
  if (!(dual && balance > 0 && balance < Infinity)) return;
  const equations = equationsOf(problem, point);
  const lengths = new StepLengths(1 / (yield* largestSingularValue(problem, equations, rates)), balance);
  const patience = new Patience(generalWork(problem), 8);
  const freeLast = workspace.mark();
  // What had to move after it was left out stays in, so that the working sets cannot cycle.
  const strays = [new Uint8Array(matrix.rows), new Uint8Array(matrix.cols)];
  let iterate = iterateAt(problem, equations, { w: point.w, dual });
  let steps: HalpernSteps | undefined;

  for (let count = 0; !certificate.verdict; ) {
    const rows = statesOfRows(problem, iterate);
    const wanted = [rows, statesOfWeights(problem, iterate, rows)];
    const had = steps && [steps.restriction.hasRow, steps.restriction.hasWeight];
    const isKept = wanted.map((states, k) => keepsUp(states, had?.[k], strays[k]));
    if (!steps || isKept.includes(false)) {
      steps?.endRun();
      freeLast();
      steps = new HalpernSteps(new Restriction(problem, iterate, equations, rates, wanted[0], wanted[1]), lengths);
    }
    const { restriction, next } = steps;
    for (const end = count + CERTIFY; count < end; ) {
      steps.step(++count);
      if (count % Math.ceil(WORK_PER_STEP / (SLOW * restriction.work)) === 0) yield;
    }
    iterate = iterateAt(problem, equations, restriction.lifted(next));
    certificate.offerDual(iterate.dual);
    certificate.offerPoint({ w: iterate.w, b: interceptOf(problem, equations) });
    const { upper, lower } = certificate;
    if (patience.isSpent(upper - lower, certificate.allowance(upper), CERTIFY * restriction.work + 4 * matrix.entries))
      return;
    yield;
  }
}

/** Adds the strays, old and new, to the states. Returns whether the last working set can stay. */
function keepsUp(states: Uint8Array, had: Uint8Array | undefined, strays: Uint8Array): boolean {
  if (!had) return false;
  let [before, now, missed] = [0, 0, 0];
  for (let k = 0; k < states.length; k++) {
    if (states[k] === MOVES && !had[k]) [strays[k], missed] = [MOVES, missed + 1];
    states[k] ||= strays[k];
    before += +(had[k] > 0);
    now += +(states[k] > 0);
  }
  return missed === 0 && now >= SHRUNK * before;
}
