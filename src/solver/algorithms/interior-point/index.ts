// A primal-dual interior point method on the homogeneous self-dual embedding of the problem's cone program (Dahl and
// Andersen, 2022). conic/embedding.ts has its equations. It takes every problem.

import type { ConicForm } from "../../../certificate/conic-form.js";
import type { Settings } from "../../../conic/embedding.js";
import { Embedding } from "../../../conic/embedding.js";
import type { Request } from "../../../conic/iterate.js";
import { iterate } from "../../../conic/iterate.js";
import { recorder, restart } from "../../../conic/restart.js";
import type { Steps } from "../../../linalg/steps.js";
import { isFeasibilityProblem } from "../../../problem/problem.js";
import type { Algorithm, Search } from "../../algorithm.js";
import { runPlan } from "../../algorithm.js";
import { cuttingPlanes } from "./cutting-planes.js";
import { earlyGap, extrapolate, feasiblePointOf, offerMultipliers, pointOf } from "./offers.js";
import { settingsFor } from "./settings.js";
import { VanishingWeights } from "./vanishing-weights.js";

/** Past this many entries a solve is long enough to be watched, so an iterate is evaluated now and then. */
const WATCHED_ENTRIES = 1e6;
const WATCHED_EVERY = 6;
/** The further steps that may be spent on making the zeros of w exact. */
const TIDYING_STEPS = 6;

export const interiorPoint: Algorithm = {
  name: "interior point",
  accepts: () => true,
  *run(search) {
    const { certificate } = search;
    const { problem } = certificate;
    let { start } = search;
    let form = certificate.conicForm();
    const withCuts = form.oracles.length > 0;
    let mayBeInfeasible = problem.constraints.length > 0 && !isFeasibilityProblem(problem);
    for (const settings of settingsFor(problem, form)) {
      yield* problem.workspace.scopedSteps(
        (withCuts ? cuttingPlanes : followPath)({ ...search, start }, form, settings),
      );
      if (mayBeInfeasible && certificate.upper === Infinity && !certificate.verdict) yield* findFeasiblePoint(search);
      if (certificate.verdict) return;
      certificate.admitRounding();
      if (certificate.verdict) return;
      [start, mayBeInfeasible] = [undefined, false];
      if (withCuts) form = certificate.conicForm();
    }
    certificate.admitAbsoluteGain();
  },
};

/** Only the constraints alone can be proved infeasible. A ray needs such a point too. */
function* findFeasiblePoint({ certificate, plan, trace }: Search): Steps {
  const feasibility = certificate.feasibility();
  yield* runPlan({ certificate: feasibility, plan, trace });
  feasibility.lift();
  if (feasibility.point) yield* certificate.offerPointInSteps(feasibility.point);
}

function embed({ start }: Search, form: ConicForm, settings: Settings): Embedding {
  const operator = form.operator();
  const embedding = new Embedding(operator, settings);
  if (!start?.history || restart(embedding, start.history, start.w, start.b, form.intercepts)) return embedding;
  return new Embedding(operator, settings);
}

function* followPath(search: Search, form: ConicForm, settings: Settings): Steps {
  const { certificate, history } = search;
  const { problem } = certificate;
  const { matrix, risk, regularizer, constraints } = problem;
  const embedding = embed(search, form, settings);
  const record = history && recorder(embedding);
  const vanishing = new VanishingWeights(problem);
  const watched = matrix.entries > WATCHED_ENTRIES && !risk.implicit;
  let [steps, tidyingSteps] = [0, 0];

  function* inspect(): Steps<Request> {
    const { gapEstimate, costEstimate } = embedding;
    const allowance = certificate.allowance(costEstimate);
    const point = pointOf(embedding, form);
    vanishing.record(point.w, gapEstimate);
    if (record) history?.push(record());
    if (extrapolate(certificate, point)) return "stop";
    if (gapEstimate > Math.max(2 * allowance, earlyGap(embedding, certificate.nullModel.scale))) {
      if (watched && ++steps % WATCHED_EVERY === 0) yield* certificate.offerPointInSteps(point);
      else certificate.offerLatest = () => certificate.offerPoint(point);
      return "advance";
    }

    const isBounded = (yield* offerMultipliers(embedding, form, certificate.nullModel.scale)) !== undefined;
    if (certificate.verdict === "trivial" || (certificate.verdict && matrix.cols === 0)) return "stop";
    if (isBounded || !risk.implicit) {
      const { w, b } = yield* feasiblePointOf(embedding, form, problem);
      if ((yield* certificate.offerPointInSteps({ w: vanishing.zeroed(w), b })).settles) return "stop";
      if (!certificate.verdict && vanishing.found) yield* certificate.offerPointInSteps({ w, b });
      if (certificate.verdict && ++tidyingSteps > TIDYING_STEPS) return "stop";
    }
    return !isBounded && gapEstimate < Math.min(allowance, 1e-6 * Math.abs(costEstimate)) ? "centre" : "advance";
  }

  function onDivergence(): boolean {
    const { x, z, tau, kappa } = embedding.point;
    const seemsInfeasible = certificate.upper === Infinity && tau < 1e-14 * kappa;
    return form.offerRay(x) || form.offerInfeasibility(z) || (constraints.length > 0 && seemsInfeasible);
  }

  const mayDiverge = matrix.cols === 0 || !regularizer.confines || constraints.length > 0;
  const ending = yield* iterate(embedding, inspect, mayDiverge ? onDivergence : undefined);
  if (ending !== "ray" && !certificate.verdict) yield* certificate.offerPointInSteps(pointOf(embedding, form));
}
