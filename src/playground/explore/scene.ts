// Solves the problem on screen, and works out all that is drawn of it. This runs in the worker.
import type { NormSpec, Spec } from "../../catalogue/spec.js";
import type { Norm } from "../../catalogue/types.js";
import { scaled, sumOfMagnitudes } from "../../linalg/arrays.js";
import { decisionFunction } from "../../solver/score.js";
import { solve } from "../../solver/solve.js";
import type { AnyResult, Outcome } from "../../solver/types.js";
import { usefulNu } from "../../solver/useful-nu.js";
import { nearestPoints, riskTraits, supportVectors } from "../../theory/index.js";
import { normOn } from "../../theory/norms.js";
import { type Advice, adviceOn, type UsefulNu } from "./advice.js";
import { gridRows } from "./grid.js";
import { reducedHull } from "./hull.js";
import { dataOf, type Place, type Point } from "./points.js";
import { normOf, type Settings, specOf } from "./settings.js";

export interface Fit {
  /** At the places of `gridRows`. */
  readonly scores: Float64Array;
  readonly margins: Float64Array;
  readonly errors: number;
  /** λ and the worst distribution π, as multiples of an even share. */
  readonly dual: Float64Array;
  readonly worstCase?: Float64Array;
  readonly support: readonly number[];
  readonly nearest?: readonly Place[];
}

export interface Scene {
  readonly balls: Record<"norm" | "dual", readonly Place[]>;
  /** Left out until there are points of both classes. */
  readonly outcome?: Pick<Outcome, "status" | "objective" | "gap"> & { readonly milliseconds: number };
  readonly fit?: Fit;
  /** Of the positive class and of the negative one. */
  readonly hulls?: readonly (readonly Place[])[];
  readonly usefulNu?: UsefulNu;
  /** Given if there is no boundary, or no proof. */
  readonly advice?: Advice;
}

/** In seconds, for a solve and for each trial of a remedy. A page that waits longer seems broken. */
const [TIME_LIMIT, TRIAL_LIMIT] = [10, 2];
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

/** Rounded inwards to the slider's steps. */
const usefulNuOf = remembered((points: readonly Point[]): UsefulNu => {
  const { min, max } = usefulNu(dataOf(points));
  return { from: Math.floor(100 * min + 1 + 1e-6) / 100, to: Math.floor(100 * max + 1e-6) / 100 };
});

const hasModel = ({ status }: AnyResult) => status !== "trivial" && status !== "unbounded";

function partsThePoints(result: AnyResult, { x }: ReturnType<typeof dataOf>): boolean {
  const scores = result.status === "optimal" ? decisionFunction(result, x) : [];
  return scores.some((score) => score >= 0) && scores.some((score) => score < 0);
}

function fitOf(data: ReturnType<typeof dataOf>, spec: Spec, result: AnyResult): Fit {
  const evenly = (weights: Float64Array) => scaled(weights, weights.length / (sumOfMagnitudes(weights) || 1));
  const hasNearest = result.status === "optimal" && !spec.kernel && riskTraits(spec.risk).translationInvariant;
  const nearest = hasNearest && nearestPoints(data, spec, result);
  const scores = decisionFunction(result, data.x);
  return {
    scores: decisionFunction(result, GRID_ROWS),
    margins: scores.map((score, i) => data.y[i] * score),
    errors: scores.filter((score, i) => score >= 0 !== data.y[i] > 0).length,
    dual: evenly(result.dual),
    worstCase: result.worstCase && evenly(result.worstCase),
    support: supportVectors(data, result),
    nearest: nearest ? [nearest.positive, nearest.negative].map(([x, y]) => ({ x, y })) : undefined,
  };
}

export function sceneOf(settings: Settings, points: readonly Point[], timeLimit = TIME_LIMIT): Scene {
  const balls = ballsOf(normOf(settings));
  const classes = [1, -1].map((label) => points.filter((point) => point.label === label));
  if (classes.some((own) => own.length === 0))
    return { balls, advice: { cause: "Click in the plane to add points of both classes." } };

  const [data, spec, start] = [dataOf(points), specOf(settings, points.length), performance.now()];
  const result: AnyResult = solve(data, spec, { timeLimit });
  const { status, objective, gap } = result;
  const outcome = { status, objective, gap, milliseconds: performance.now() - start };
  const hasHulls = spec.risk.type === "cvar" && !spec.kernel;
  // A kernel or a radius moves the least useful ν, but the classes' sizes always bound the largest.
  const largestNu = Math.floor((200 * Math.min(...classes.map((own) => own.length))) / points.length) / 100;
  const range = hasHulls ? usefulNuOf(points) : { from: Math.min(largestNu, settings.nu + 0.01), to: largestNu };
  const works = (other: Settings) =>
    partsThePoints(solve(data, specOf(other, points.length), { timeLimit: TRIAL_LIMIT }), data);
  return {
    balls,
    outcome,
    fit: hasModel(result) ? fitOf(data, spec, result) : undefined,
    hulls: hasHulls ? classes.map((own) => reducedHull(own, 2 / (points.length * settings.nu))) : undefined,
    usefulNu: hasHulls ? range : undefined,
    advice: partsThePoints(result, data)
      ? undefined
      : adviceOn(settings, status, settings.risk === "cvar" ? range : undefined, works),
  };
}
