// The last digits of a large linear program, by primal-dual hybrid gradient steps with Halpern's anchor and restarts
// (Lu and Yang, 2024). A step costs what a gradient step does, but λ and w advance together.

import type { LinearCertificate } from "../../../certificate/linear.js";
import { dot } from "../../../linalg/arrays.js";
import { type Steps, WORK_PER_STEP } from "../../../linalg/steps.js";
import { Vector } from "../../../linalg/vector.js";
import { generalWork, Patience, SLOW } from "../patience.js";
import { CentredPosition } from "./centred-position.js";
import type { Rough } from "./descend.js";
import { Position } from "./position.js";
import type { SeparableLosses } from "./row-losses.js";
import { type Distances, StepLengths } from "./step-lengths.js";

const POWER_STEPS = 25;
/** The power method approaches the largest singular value from below. */
const SAFETY = 1.05;
/** The steps between two looks at the residual, and between two certificates. */
const [REVIEW, CERTIFY] = [20, 100];

/** A pair of x = (w, b, c) and λ, with the gradient in x that this λ gives. */
type Pair = Record<(typeof PARTS)[number], Vector>;
const PARTS = ["x", "dual", "gradient"] as const;

function* largestSingularValue(position: Position, space: CentredPosition): Steps<number> {
  const { workspace } = position.problem;
  const x = Vector.of(
    workspace,
    Float64Array.from({ length: position.x.length }, (_, j) => Math.sin(1 + j * j)),
  );
  let length = Math.sqrt(space.inner(x, x));
  for (let step = 0; step < POWER_STEPS; step++) {
    length = space.amplify(x.scale(1 / length));
    yield;
  }
  return SAFETY * Math.sqrt(length);
}

export function* stepPrimalDual(certificate: LinearCertificate, { point, dual }: Rough): Steps {
  const { problem } = certificate;
  const { workspace, matrix, p } = problem;
  const position = new Position(problem, { ...point, dual }, true);
  const space = new CentredPosition(position);
  const losses = position.losses as SeparableLosses;
  const pair = (): Pair => ({ x: space.store(), dual: Vector.of(workspace, dual), gradient: position.gradient.copy() });
  const [here, anchor, next, change] = [pair(), pair(), pair(), pair()];
  const inverseMasses = Vector.of(
    workspace,
    p.map((mass) => 1 / mass),
  );
  const patience = new Patience(generalWork(problem), 8);
  const work = 2 * matrix.entries + 20 * matrix.cols;

  const dualLength = (own: Vector) => Math.sqrt(losses.change.multiply(own, inverseMasses).dot(own));

  function copy(target: Pair, source: Pair): void {
    for (const part of PARTS) target[part].assign(source[part]);
  }

  /** The distances of `next` from a pair, in x and in λ. */
  function distancesFrom(other: Pair): Distances {
    for (const part of PARTS) change[part].combine(1, next[part], -1, other[part]);
    return [Math.sqrt(space.inner(change.x, change.x)), dualLength(change.dual)];
  }

  function stepDual(length: number): void {
    losses.smoothAround(here.dual, 1 / length);
    space.moveTo(here.x, next.gradient);
    next.dual.assign(losses.dual);
  }

  const balance = (0.5 * dualLength(here.dual)) / Math.sqrt(dot(point.w, point.w));
  if (!(balance > 0 && balance < Infinity)) return;
  const lengths = new StepLengths(1 / (yield* largestSingularValue(position, space)), balance);
  stepDual(0);
  for (const { gradient } of [here, anchor]) gradient.assign(next.gradient);

  for (let step = 1, run = 0; !certificate.verdict; step++) {
    stepDual(lengths.dual);
    change.gradient.combine(2, next.gradient, -1, here.gradient);
    space.stepFrom(here.x, change.gradient, lengths.primal, next.x);

    if (step % CERTIFY === 0) {
      certificate.offerDual(next.dual.values);
      certificate.offerPoint(space.pointAt(next.x));
      if (
        patience.isSpent(
          certificate.upper - certificate.lower,
          certificate.allowance(certificate.upper),
          CERTIFY * work,
        )
      )
        return;
    }
    if (step % Math.ceil(WORK_PER_STEP / (SLOW * work)) === 0) yield;

    const advice = run % REVIEW === 0 ? lengths.review(distancesFrom(here), run, step) : "go on";
    if (advice === "restart") {
      lengths.renew(distancesFrom(anchor));
      copy(anchor, next);
    }
    if (advice !== "go on") {
      copy(here, anchor);
      run = 0;
      continue;
    }
    // The reflection through `next`, drawn back towards the anchor.
    const share = 1 / (++run + 1);
    for (const part of PARTS)
      here[part].combine(2, next[part], -1, here[part]).combine(1 - share, here[part], share, anchor[part]);
  }
}
