import type { Steps } from "../../linalg/steps.js";
import type { Embedding } from "./embedding.js";

/** What an inspection of the iterate asks for: an end, a normal step, or one that only restores feasibility. */
export type Request = "stop" | "advance" | "centre";
/** The rays that can exist. Ruling one out keeps a far optimum from being taken for it. */
export type Rays = "any" | "without weights" | "none";
export type Ending = "stopped" | "ray" | "stalled";

const MOST_STEPS = 400;
/** The method gives up after this many steps in a row that do not halve the complementarity. */
const PATIENCE = 30;

/** Steps until `inspect`, which sees each iterate with its Newton system factored, asks to stop. */
export function* iterate(embedding: Embedding, rays: Rays, inspect: () => Steps<Request>): Steps<Ending> {
  let [record, idleSteps, first] = [Infinity, 0, 0];
  for (let count = 0; count < MOST_STEPS && idleSteps < PATIENCE; count++) {
    const factored = yield* embedding.linearise();
    if (rays !== "none" && embedding.isRay && (rays === "any" || embedding.leavesWeights)) return "ray";
    if (!factored) break;
    const request = yield* inspect();
    if (request === "stop") return "stopped";
    // Centring freezes τ, so it alternates with normal steps.
    if ((yield* embedding.advance(request === "centre" && count % 3 > 0, rays !== "none")) === 0) break;
    const total = embedding.complementarity + embedding.point.tau * embedding.point.kappa;
    // Far below rounding, the complementarity can fall for ever to no purpose.
    first ||= total;
    if (total < record / 2 && total > 1e-36 * first) [record, idleSteps] = [total, 0];
    else idleSteps++;
    yield;
  }
  return "stalled";
}
