import type { NormSpec } from "../../catalogue/spec.js";
import type { Norm } from "../../catalogue/types.js";
import { scaled, sumOfMagnitudes } from "../../linalg/arrays.js";
import { drain } from "../../linalg/steps.js";
import { ContextCache } from "../../selection/context-cache.js";
import { decisionFunction } from "../../solver/score.js";
import { solveIn } from "../../solver/solve.js";
import type { AnyResult, Outcome } from "../../solver/types.js";
import { usefulNu } from "../../solver/useful-nu.js";
import { nearestPoints, riskTraits, supportVectors } from "../../theory/index.js";
import { normOn } from "../../theory/norms.js";
import { type Advice, adviceOn, type UsefulNu } from "./advice.js";
import { gridPlaces } from "./grid.js";
import { reducedHull } from "./hull.js";
import type { Place, Point } from "./points.js";
import { normOf, type Settings, specOf } from "./settings.js";
import { dataOf, SCENES } from "./tasks.js";

export interface Fit {
  /** At `gridPlaces`. The zero contours are drawn, and with a `band` also those at plus and minus that. */
  readonly fields: readonly Float64Array[];
  readonly band: number;
  readonly margins: Float64Array;
  /** The points on the wrong side, or for a plain line their mean distance from it. */
  readonly errors: number;
  /** λ and the worst distribution π, as multiples of an even share. */
  readonly dual: Float64Array;
  readonly worstCase?: Float64Array;
  readonly support: readonly number[];
  readonly nearest?: readonly Place[];
}

export interface Scene {
  readonly balls: Record<"norm" | "dual", readonly Place[]>;
  /** Left out until there are points of every class. */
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
const GRID_PLACES = gridPlaces();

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
  const { min, max } = usefulNu(dataOf(SCENES.two, points));
  return { from: Math.floor(100 * min + 1 + 1e-6) / 100, to: Math.floor(100 * max + 1e-6) / 100 };
});

/** The same points stay loaded, with their kernel's factor, while a slider moves. */
const loaded = new ContextCache();
const rowsOf = remembered(([task, points]: [Settings["task"], readonly Point[]]) => dataOf(SCENES[task], points));

/** Solves the points under some settings. `fieldsAt` is for a result that has a model. */
function solved(settings: Settings, points: readonly Point[], timeLimit: number) {
  const task = SCENES[settings.task];
  const [data, spec, start] = [rowsOf([settings.task, points]), specOf(settings, points.length), performance.now()];
  const result: AnyResult = drain(solveIn(loaded.contextFor(data), spec, { timeLimit }));
  const milliseconds = performance.now() - start;
  const scoresAt = (places: readonly Place[]) => {
    const all = decisionFunction(result, places.map(task.row));
    const count = all.length / places.length;
    return Array.from({ length: count }, (_, k) => new Float64Array(places.length).map((_, i) => all[i * count + k]));
  };
  const fieldsAt = (places: readonly Place[]) => task.fields(scoresAt(places), places, scoresAt(points), settings);
  return { task, data, spec, result, milliseconds, fieldsAt };
}

type Solved = ReturnType<typeof solved>;

/** Whether it is proved, and any boundary between classes passes among the points. */
const hasPicture = ({ task, result, fieldsAt }: Solved, points: readonly Point[]) =>
  result.status === "optimal" &&
  (task.tools.length === 1 ||
    fieldsAt(points).some((field) => field.some((value) => value >= 0) && field.some((value) => value < 0)));

function fitOf({ task, data, spec, result, fieldsAt }: Solved, points: readonly Point[]): Fit {
  const evenly = (weights: Float64Array) => scaled(weights, weights.length / (sumOfMagnitudes(weights) || 1));
  const isLinear = task === SCENES.two && !spec.kernel && result.status === "optimal";
  const nearest = isLinear && riskTraits(spec.risk).translationInvariant && nearestPoints(data, spec, result);
  const fields = fieldsAt(points);
  const margins = Float64Array.from(points, (point, i) =>
    task.margin(
      fields.map((field) => field[i]),
      point,
    ),
  );
  // With many classes a point has a λ for each.
  const outputs = result.dual.length / points.length;
  const dual = margins.map((_, i) => sumOfMagnitudes(result.dual.subarray(i * outputs, (i + 1) * outputs)));
  const support = supportVectors(data, { dual, gap: result.gap });
  // A tie goes to the first class.
  const wrong = points.filter(({ group }, i) => (group === 0 ? margins[i] < 0 : margins[i] <= 0));
  return {
    fields: fieldsAt(GRID_PLACES),
    band: support.length > 0 && support.length < points.length ? task.band(support.map((i) => margins[i])) : 0,
    margins,
    errors: task.fills.length > 0 ? wrong.length : sumOfMagnitudes(margins) / points.length,
    dual: evenly(outputs > 1 ? dual : result.dual),
    worstCase: result.worstCase && evenly(result.worstCase),
    support,
    nearest: nearest ? [nearest.positive, nearest.negative].map(([x, y]) => ({ x, y })) : undefined,
  };
}

export function sceneOf(settings: Settings, points: readonly Point[], timeLimit = TIME_LIMIT): Scene {
  const balls = ballsOf(normOf(settings));
  const groups = SCENES[settings.task].tools.map((_, group) => points.filter((point) => point.group === group));
  if (points.length < 2 || groups.some((own) => own.length === 0))
    return {
      balls,
      advice: { cause: `Click in the plane to add points${groups.length > 1 ? " of every class" : ""}.` },
    };

  const own = solved(settings, points, timeLimit);
  const { status, objective, gap } = own.result;
  const hasHulls = settings.risk === "cvar" && own.spec.risk.type === "cvar" && !own.spec.kernel;
  // A kernel or a radius moves the least useful ν, but the classes' sizes always bound the largest.
  const largestNu = Math.floor((200 * Math.min(...groups.map(({ length }) => length))) / points.length) / 100;
  const range = hasHulls ? usefulNuOf(points) : { from: Math.min(largestNu, settings.nu + 0.01), to: largestNu };
  const works = (other: Settings) => hasPicture(solved(other, points, TRIAL_LIMIT), points);
  return {
    balls,
    outcome: { status, objective, gap, milliseconds: own.milliseconds },
    fit: status === "trivial" || status === "unbounded" ? undefined : fitOf(own, points),
    hulls: hasHulls ? groups.map((group) => reducedHull(group, 2 / (points.length * settings.nu))) : undefined,
    usefulNu: hasHulls ? range : undefined,
    advice: hasPicture(own, points)
      ? undefined
      : adviceOn(settings, status, settings.risk === "cvar" ? range : undefined, works),
  };
}
