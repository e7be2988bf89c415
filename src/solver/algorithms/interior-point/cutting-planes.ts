// Kelley's cutting planes with in-out stabilisation (Ben-Ameur and Neto, 2007), for functions known only by values and
// subgradients. Each is replaced by the maximum of its tangent planes so far, which leaves a master problem.

import { Regularizer } from "../../../catalogue/regularizer.js";
import type { ConicForm } from "../../../certificate/conic-form.js";
import type { LinearCertificate } from "../../../certificate/linear.js";
import { Embedding, type Settings } from "../../../conic/embedding.js";
import type { Request } from "../../../conic/iterate.js";
import { iterate } from "../../../conic/iterate.js";
import { sizeOf } from "../../../conic/layout.js";
import { dot, largestMagnitude, plusScaled, scaled, sumOfMagnitudes } from "../../../linalg/arrays.js";
import type { Steps } from "../../../linalg/steps.js";
import { lossesAt } from "../../../problem/evaluate.js";
import type { Point } from "../../../problem/problem.js";
import { between, scaledPoint } from "../../../problem/problem.js";
import type { Search } from "../../algorithm.js";
import { earlyGap, extrapolate, offerMultipliers, pointOf } from "./offers.js";
import { VanishingWeights } from "./vanishing-weights.js";

/** Cuts are made this far from the best point towards the master's, which keeps the master from swinging about. */
const REACH = 0.2;
/** A cut is dropped once it has been slack in this many masters in a row. */
const RETIREMENT = 12;
/** The method gives up after this many masters in a row that do not narrow the gap by a twentieth. */
const PATIENCE = 150;
/** A master that stalls takes the steps of several, and counts as this many. */
const STALL = 15;

/** A point, with each oracle's argument there. */
interface Trial {
  readonly point: Point;
  readonly inputs: readonly Float64Array[];
}

export function* cuttingPlanes({ certificate }: Search, form: ConicForm, settings: Settings): Steps {
  const { problem } = certificate;
  const { workspace, matrix } = problem;
  const freeMaster = workspace.mark();
  const { oracles } = form;
  for (const planes of oracles) planes.cutAt(new Float64Array(sizeOf(planes.use.argument)));
  let best: Trial | undefined;
  let [record, idleRounds, distanceFactor, rays] = [Infinity, 0, 1, 0];

  while (!certificate.verdict && idleRounds++ < PATIENCE) {
    freeMaster();
    const embedding = new Embedding(form.operator(), settings);
    const vanishing = new VanishingWeights(problem);
    const ending = yield* solveMaster(certificate, form, embedding, vanishing);
    const ray = ending === "ray";
    if ((ray && form.offerInfeasibility(embedding.point.z)) || workspace.isInterrupted?.()) return;
    if (ending === "stalled") idleRounds += STALL;
    const point = pointOf(embedding, form);
    const master = { point, inputs: oracles.map(({ use }) => embedding.valuesOf(use.argument, ray)) };
    if (!master.inputs.every((z) => z.every(Number.isFinite)) || extrapolate(certificate, point)) return;

    if (ray) {
      // Cut ever farther along the ray, until it is cut off or the true objective is seen to fall along it without end.
      const length =
        Math.max(...[...master.inputs, lossesAt(problem, point)].map(largestMagnitude)) || largestMagnitude(point.w);

      for (const [k, planes] of oracles.entries()) {
        const { slope } = planes.cutAt(scaled(master.inputs[k], distanceFactor / length));
        const excess = dot(slope, master.inputs[k]) - embedding.valueOf(planes.use.bound);
        if (excess <= 1e-6 * sumOfMagnitudes(slope) * length) distanceFactor = Math.min(1e12, 10 * distanceFactor);
      }
      for (let distance = 1e9; distanceFactor >= 1e9 && distance < 1e30 && !certificate.verdict; distance *= 10)
        yield* certificate.offerPointInSteps(scaledPoint(point, distance / length));
      // Each weight may take a cut or two to confine.
      if (++rays <= 4 * matrix.cols) idleRounds = 0;
      continue;
    }

    for (const planes of oracles) planes.retire((row) => embedding.isSlack(row), RETIREMENT + matrix.cols);
    const upper = certificate.upper;
    if ((yield* certificate.offerPointInSteps({ w: vanishing.zeroed(point.w), b: point.b })).settles) {
      // A value below its planes would close the gap too, so the last point is checked like the others.
      for (const [k, planes] of oracles.entries()) planes.cutAt(master.inputs[k]);
      return;
    }
    if (!best || certificate.upper < upper) best = master;
    const inner = best === master ? master : towards(best, master);
    const before = certificate.upper;
    if (inner !== master) yield* certificate.offerPointInSteps(inner.point);
    if (certificate.upper < before) best = inner;
    for (const [k, planes] of oracles.entries()) {
      const { slope, offset } = planes.cutAt(inner.inputs[k]);
      const atMaster = dot(slope, master.inputs[k]) + offset;
      // Every round must cut the master's point off.
      if (
        inner !== master &&
        atMaster <= embedding.valueOf(planes.use.bound) + 0.1 * (certificate.upper - certificate.lower)
      )
        planes.cutAt(master.inputs[k]);
    }
    if (certificate.upper - certificate.lower < 0.95 * record)
      [record, idleRounds] = [certificate.upper - certificate.lower, 0];
  }
}

const towards = (from: Trial, to: Trial): Trial => ({
  point: between(from.point, to.point, REACH),
  inputs: from.inputs.map((z, k) => plusScaled(scaled(z, 1 - REACH), REACH, to.inputs[k])),
});

/** Solves the master only as closely as the gap asks. It is a relaxation, so its bound holds for the problem. */
function solveMaster(
  certificate: LinearCertificate,
  form: ConicForm,
  embedding: Embedding,
  vanishing: VanishingWeights,
) {
  // A norm that is known only by its cuts confines nothing until there are enough of them.
  const { confines } = new Regularizer(certificate.problem.regularizer.terms.filter(({ norm }) => !norm.opaque));
  const onDivergence = () =>
    (embedding.isRay && (!confines || embedding.leavesWeights)) || form.offerInfeasibility(embedding.point.z);
  return iterate(embedding, inspect, onDivergence);

  function* inspect(): Steps<Request> {
    const { gapEstimate, costEstimate } = embedding;
    vanishing.record(embedding.weightsOfPoint(), gapEstimate);
    const size = Math.max(Math.abs(costEstimate), 1e-2 * certificate.nullModel.scale);
    const known = Math.min(certificate.upper - Math.max(certificate.lower, costEstimate), size);
    const wanted = Math.max(0.1 * known, 0.2 * certificate.allowance(costEstimate));
    if (gapEstimate > Math.max(wanted, earlyGap(embedding, certificate.nullModel.scale))) return "advance";
    const bound = yield* offerMultipliers(embedding, form, certificate.nullModel.scale);
    if (gapEstimate > wanted) return "advance";
    if (bound === undefined) return gapEstimate < 0.1 * certificate.allowance(costEstimate) ? "centre" : "advance";
    return costEstimate - bound > 2 * wanted ? "advance" : "stop";
  }
}
