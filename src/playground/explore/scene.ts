// Solves the problem on screen, and works out all that is drawn of it. This runs in the worker.
import type { NormSpec, Spec } from "../../catalogue/spec.js";
import type { Norm } from "../../catalogue/types.js";
import { scaled, sumOfMagnitudes } from "../../linalg/arrays.js";
import { decisionFunction } from "../../solver/score.js";
import { solve } from "../../solver/solve.js";
import type { AnyResult, Outcome } from "../../solver/types.js";
import { type NuRange, usefulNu } from "../../solver/useful-nu.js";
import { nearestPoints, riskTraits, supportVectors } from "../../theory/index.js";
import { normOn } from "../../theory/norms.js";
import { gridRows } from "./grid.js";
import { reducedHull } from "./hull.js";
import { dataOf, type Place, type Point } from "./points.js";
import { normOf, type Settings, specOf } from "./settings.js";

export interface Classification {
  /** At the places of `gridRows`. */
  readonly scores: Float64Array;
  readonly margins: Float64Array;
  /** λ and the worst distribution π, as multiples of an even share. */
  readonly dual: Float64Array;
  readonly worstCase?: Float64Array;
  readonly support: readonly number[];
  readonly nearest?: readonly Place[];
}

export interface Scene {
  readonly balls: Record<"norm" | "dual", readonly Place[]>;
  /** Left out until there are points of both classes. */
  readonly outcome?: Pick<Outcome, "status" | "reason" | "objective" | "gap"> & { readonly milliseconds: number };
  readonly classification?: Classification;
  /** Of the positive class and of the negative one. */
  readonly hulls?: readonly (readonly Place[])[];
  readonly nuRange?: NuRange;
}

/** A page that waits longer than this seems broken. */
const TIME_LIMIT = 10;
const BALL_CORNERS = 160;
const GRID_ROWS = gridRows();

/** Keeps the last answer, since a slider changes only some of what a scene depends on. */
function remembered<Input, Output>(compute: (input: Input) => Output): (input: Input) => Output {
  let last: { key: string; output: Output } | undefined;
  return (input) => {
    const key = JSON.stringify(input);
    if (key !== last?.key) last = { key, output: compute(input) };
    return last.output;
  };
}

const ballsOf = remembered((spec: NormSpec) => {
  const outline = (norm: Norm) =>
    Array.from({ length: BALL_CORNERS }, (_, k) => {
      const angle = (2 * Math.PI * k) / BALL_CORNERS;
      const [x, y] = [Math.cos(angle), Math.sin(angle)];
      const size = norm.value(Float64Array.of(x, y));
      return { x: x / size, y: y / size };
    });
  const norm = normOn(spec, 2);
  return { norm: outline(norm), dual: outline(norm.dual()) };
});

const nuRangeOf = remembered((points: readonly Point[]) => usefulNu(dataOf(points)));

function classificationOf(data: ReturnType<typeof dataOf>, spec: Spec, result: AnyResult): Classification {
  const evenly = (weights: Float64Array) => scaled(weights, weights.length / (sumOfMagnitudes(weights) || 1));
  const nearest = !spec.kernel && riskTraits(spec.risk).translationInvariant && nearestPoints(data, spec, result);
  return {
    scores: decisionFunction(result, GRID_ROWS),
    margins: decisionFunction(result, data.x).map((score, i) => data.y[i] * score),
    dual: evenly(result.dual),
    worstCase: result.worstCase && evenly(result.worstCase),
    support: supportVectors(data, result),
    nearest: nearest ? [nearest.positive, nearest.negative].map(([x, y]) => ({ x, y })) : undefined,
  };
}

export function sceneOf(settings: Settings, points: readonly Point[]): Scene {
  const balls = ballsOf(normOf(settings));
  const classes = [1, -1].map((label) => points.filter((point) => point.label === label));
  if (classes.some((own) => own.length === 0)) return { balls };

  const [data, spec, start] = [dataOf(points), specOf(settings, points.length), performance.now()];
  const result: AnyResult = solve(data, spec, { timeLimit: TIME_LIMIT });
  const { status, reason, objective, gap } = result;
  const outcome = { status, reason, objective, gap, milliseconds: performance.now() - start };
  const hasHulls = spec.risk.type === "cvar" && !spec.kernel;
  return {
    balls,
    outcome,
    classification: status === "trivial" || status === "unbounded" ? undefined : classificationOf(data, spec, result),
    hulls: hasHulls ? classes.map((own) => reducedHull(own, 2 / (points.length * settings.nu))) : undefined,
    nuRange: hasHulls ? nuRangeOf(points) : undefined,
  };
}
