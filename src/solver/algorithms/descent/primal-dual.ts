// The last digits of a large linear program, by primal-dual hybrid gradient steps with Halpern's anchor and restarts
// (Lu and Yang, 2024). A step costs what a gradient step does, but λ and w advance together.
import type { LinearCertificate } from "../../../certificate/linear.js";
import { dot } from "../../../linalg/arrays.js";
import { type Steps, WORK_PER_STEP } from "../../../linalg/steps.js";
import { type Address, padded } from "../../../linalg/workspace.js";
import { generalWork, Patience, SLOW } from "../patience.js";
import { CentredPosition } from "./centred-position.js";
import type { Rough } from "./descend.js";
import { Position } from "./position.js";
import { type Distances, StepLengths } from "./step-lengths.js";

const POWER_STEPS = 25;
/** The power method approaches the largest singular value from below. */
const SAFETY = 1.05;
/** The steps between two looks at the residual, and between two certificates. */
const [REVIEW, CERTIFY] = [20, 100];

/** A pair of x = (w, b, c) and λ, with the gradient in x that this λ gives. */
type Iterate = Record<"x" | "dual" | "gradient", Address>;

function* largestSingularValue(position: Position, space: CentredPosition): Steps<number> {
  const { workspace } = position.problem;
  const x = workspace.store(Float64Array.from({ length: position.size }, (_, j) => Math.sin(1 + j * j)));
  let length = Math.sqrt(space.inner(x, x));
  for (let step = 0; step < POWER_STEPS; step++) {
    workspace.simd.scale(x, 1 / length, x, position.size);
    length = space.amplify(x);
    yield;
  }
  return SAFETY * Math.sqrt(length);
}

export function* stepPrimalDual(certificate: LinearCertificate, { point, dual }: Rough): Steps {
  const { problem } = certificate;
  const { workspace, matrix, p } = problem;
  const { simd } = workspace;
  const position = new Position(problem, point);
  const space = new CentredPosition(position);
  const { size, losses } = position;
  const parts = [
    ["x", size],
    ["dual", matrix.rows],
    ["gradient", size],
  ] as const;
  const iterate = (): Iterate => ({ x: space.store(), dual: workspace.store(dual), gradient: workspace.vector(size) });
  const [here, anchor, next, change] = [iterate(), iterate(), iterate(), iterate()];
  const inverseMasses = workspace.store(p.map((mass) => 1 / mass));
  const patience = new Patience(generalWork(problem), 8);
  const work = 2 * matrix.entries + 20 * matrix.cols;

  const dualLength = (at: Address) => Math.sqrt(simd.weightedSquares(at, inverseMasses, padded(matrix.rows, 2)));

  function copy(target: Iterate, source: Iterate): void {
    for (const [part, length] of parts) simd.copy(target[part], source[part], length);
  }

  /** The distances of `next` from an iterate, in x and in λ. */
  function distancesFrom(other: Iterate): Distances {
    for (const [part, length] of parts) simd.combine(change[part], 1, next[part], -1, other[part], length);
    return [Math.sqrt(space.inner(change.x, change.x)), dualLength(change.dual)];
  }

  function stepDual(length: number): void {
    losses.smoothAround(workspace.view(here.dual, matrix.rows), 1 / length);
    space.moveTo(here.x, next.gradient);
    simd.copy(next.dual, losses.dual, matrix.rows);
  }

  const balance = (0.5 * dualLength(here.dual)) / Math.sqrt(dot(point.w, point.w));
  if (!(balance > 0 && balance < Infinity)) return;
  const lengths = new StepLengths(1 / (yield* largestSingularValue(position, space)), balance);
  stepDual(0);
  for (const { gradient } of [here, anchor]) simd.copy(gradient, next.gradient, size);

  for (let step = 1, run = 0; !certificate.verdict; step++) {
    stepDual(lengths.dual);
    simd.combine(change.gradient, 2, next.gradient, -1, here.gradient, size);
    space.stepFrom(here.x, change.gradient, lengths.primal, next.x);

    if (step % CERTIFY === 0) {
      certificate.offerDual(workspace.view(next.dual, matrix.rows));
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
    const pull = 1 / (++run + 1);
    for (const [part, length] of parts) {
      simd.combine(here[part], 2, next[part], -1, here[part], length);
      simd.combine(here[part], 1 - pull, here[part], pull, anchor[part], length);
    }
  }
}
