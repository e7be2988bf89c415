import type { Steps } from "../linalg/steps.js";
import type { Embedding } from "./embedding.js";

/** What an inspection of the iterate asks for: an end, a normal step, or one that only restores feasibility. */
export type Request = "stop" | "advance" | "centre";

export type Ending = "stopped" | "ray" | "stalled";

const MOST_STEPS = 400;
/** The method gives up after this many steps in a row that do not halve the complementarity. */
const PATIENCE = 30;

/**
 * Steps until `inspect`, which sees each iterate with its Newton system factored, asks to stop, or until `onDivergence`
 * takes the iterate for a ray. Without that, the program is known to have an optimum.
 */
export function* iterate(
  embedding: Embedding,
  inspect: () => Steps<Request>,
  onDivergence?: () => boolean,
): Steps<Ending> {
  let [record, idleSteps, first] = [Infinity, 0, 0];
  for (let count = 0; count < MOST_STEPS && idleSteps < PATIENCE; count++) {
    if (embedding.workspace.isInterrupted?.()) return "stopped";
    const factored = yield* embedding.linearise();
    if (embedding.isDiverging && onDivergence?.()) return "ray";
    if (!factored) break;
    const request = yield* inspect();
    if (request === "stop") return "stopped";
    // Centring freezes τ, so it alternates with normal steps.
    if ((yield* embedding.advance(request === "centre" && count % 3 > 0, onDivergence !== undefined)) === 0) break;
    const total = embedding.complementarity + embedding.point.tau * embedding.point.kappa;
    // Far below rounding, the complementarity can fall for ever to no purpose.
    first ||= total;
    if (total < record / 2 && total > 1e-36 * first) [record, idleSteps] = [total, 0];
    else idleSteps++;
    yield;
  }
  return "stalled";
}
