import type { Steps } from "../../linalg/steps.js";
import { type Formulation, formulate } from "../formulate.js";
import { dualBound } from "../interior/bounds.js";
import { type Approach, Embedding } from "../interior/embedding.js";
import { iterate, type Request } from "../interior/iterate.js";
import { INNER_ACCURACY } from "../interior/minimise.js";
import { imprinter, restart } from "../interior/restart.js";
import { type Method, offerPoint, type Search } from "../method.js";
import { madeFeasible, objectiveAt } from "../objective.js";
import { confinesWeights } from "../problem.js";
import { approachesTo } from "./approaches.js";
import { cuttingPlanes } from "./cutting-planes.js";
import { stretch } from "./stretch.js";
import { VanishingWeights } from "./vanishing-weights.js";

/** Past this many entries a solve is long enough to be watched, so an iterate is evaluated now and then. */
const WATCHED_ENTRIES = 1e6;
const WATCHED_EVERY = 6;
/** The further steps that may be spent on making the zeros of w exact. */
const TIDYING_STEPS = 6;

/** The general method: it takes every goal, through the epigraph forms. */
export const interiorPoint: Method = {
  name: "interior point",
  accepts: () => true,
  suits: () => true,
  *run(search) {
    const { goal, y, p, matrix, workspace } = search.problem;
    const formulation = formulate(goal, y, p, matrix.cols);
    const { top } = workspace;
    let { start } = search;
    const withCuts = formulation.program.oracles.length > 0;
    for (const approach of approachesTo(search.problem, withCuts)) {
      yield* (withCuts ? cuttingPlanes : closeBracket)({ ...search, start }, formulation, approach);
      start = undefined;
      workspace.top = top;
      if (search.bracket.verdict) return;
      search.bracket.admitRounding(goal.risk.implicit ? 3 * INNER_ACCURACY : undefined);
      if (search.bracket.verdict) return;
    }
    search.bracket.admitAbsoluteGain();
  },
};

function embed({ problem, start }: Search, { program, intercept }: Formulation, approach: Approach): Embedding {
  const embedding = new Embedding(program, problem, approach);
  if (!start?.trail || restart(embedding, start.trail, start.w, start.b, intercept)) return embedding;
  return new Embedding(program, problem, approach);
}

function* closeBracket(search: Search, { program, intercept }: Formulation, approach: Approach): Steps {
  const { problem, bracket } = search;
  const { goal, matrix } = problem;
  const embedding = embed(search, { program, intercept }, approach);
  const imprint = bracket.trail && imprinter(embedding);
  const vanishing = new VanishingWeights(problem);
  const watched = matrix.entries > WATCHED_ENTRIES && !goal.risk.implicit;
  const current = () => ({ w: embedding.weightsOfPoint(), b: embedding.valueOf(intercept) });
  let [steps, tidyingSteps] = [0, 0];

  function* inspect(): Steps<Request> {
    const { gapEstimate, costEstimate } = embedding;
    const allowance = bracket.allowance(costEstimate);
    const point = current();
    vanishing.record(point.w, gapEstimate);
    if (imprint) bracket.trail?.push(imprint());
    if (stretch(search, point)) return "stop";
    // Bounds are also taken a while before they are needed, in case arithmetic runs out first.
    if (gapEstimate > Math.max(2 * allowance, 1e-9 * Math.abs(costEstimate))) {
      if (watched && ++steps % WATCHED_EVERY === 0) offerPoint(search, point);
      else bracket.offerLatest = () => offerPoint(search, point);
      return "advance";
    }

    const bound = yield* dualBound(embedding, Math.max(Math.abs(costEstimate), 1e-2 * bracket.baseline.scale));
    if (bound) bracket.offerBound(bound.value, bound);
    if (bracket.verdict === "trivial" || (bracket.verdict && matrix.cols === 0)) return "stop";
    if (bound || !goal.risk.implicit) {
      const tidy = madeFeasible(goal, { w: vanishing.zeroed(point.w), b: point.b });
      if (bracket.prefer(tidy, objectiveAt(problem, tidy))) return "stop";
      if (!bracket.verdict && vanishing.found) offerPoint(search, point);
      if (bracket.verdict && ++tidyingSteps > TIDYING_STEPS) return "stop";
    }
    return !bound && gapEstimate < Math.min(allowance, 1e-6 * Math.abs(costEstimate)) ? "centre" : "advance";
  }

  const ending = yield* iterate(embedding, matrix.cols === 0 || !confinesWeights(goal) ? "any" : "none", inspect);
  if (ending === "ray") bracket.unbounded = true;
  else if (!bracket.verdict) offerPoint(search, current());
}
