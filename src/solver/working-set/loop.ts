// At the optimum only a thin band of rows lies near the kinks of a piecewise-linear risk. The others act through their sums.
import { plusScaled, scaled } from "../../linalg/arrays.js";
import { Bracket } from "../bracket.js";
import type { Imprint } from "../interior/restart.js";
import { type Method, runMethods, type Start } from "../method.js";
import type { Point, Problem } from "../problem.js";
import type { Reading, RowSource, Survey } from "./source.js";

/** The distance to the optimum, and so the share of the rows that a band must hold, goes with the root of the gap. */
const BAND_PER_ROOT_GAP = 1.6;

/** The rows that a guess from a sample of the given size leaves on an uncertain side of a kink. */
const bandAfterSample = (rows: number, cols: number, sampled: number) => 2 * rows * Math.sqrt((cols + 2) / sampled);

/** Fewer rows than this do not pin down w. */
export const leastBand = (cols: number) => 6 * cols + 60;

/** A few rows prove little unless the point is much nearer the optimum than the tolerance asks. */
const FINE = 1e-4;

export interface WorkingSetPlan {
  readonly bracket: Bracket<Point>;
  /** A feasible guess. */
  readonly start?: Start;
  /** How many weights the rows must pin down, if the regularizer is known to hold the others. */
  readonly freeWeights?: number;
  /** For the sample, which may be large enough for a working set of its own. */
  readonly sampleMethods: readonly Method[];
  readonly bandMethods: readonly Method[];
}

/** Narrows the bracket until it has a verdict, or until the band would hold half of the rows. Returns its best guess then. */
export function* closeByFolding<Wait>(source: RowSource<Wait>, plan: WorkingSetPlan): Reading<Wait, Start | undefined> {
  const { bracket } = plan;
  const { rows, sampleSize } = source;
  const cols = plan.freeWeights ?? source.cols;
  let size = Math.max(leastBand(cols), bandAfterSample(rows, cols, plan.start ? 4 * rows : sampleSize));
  let guess = plan.start;
  let trail = guess?.trail ?? [];
  if (!guess) {
    // A sample's optimum is itself only a few times cols/sampleSize from the true one.
    const tolerance = Math.max(bracket.tolerance, Math.min(0.01, (2 * (cols + 2)) / sampleSize));
    const rough = yield* solveApart(yield* source.sample(sampleSize), bracket, tolerance, plan.sampleMethods);
    if (rough.verdict !== "optimal") return;
    guess = rough.point as Point;
    trail = rough.trail ?? [];
  }

  let centre = yield* source.survey(guess, size);
  bracket.offerPoint(centre.point, centre.objective);
  bracket.trail &&= [...trail];
  while (!bracket.verdict && size < rows / 2) {
    const folded = yield* centre.fold(size);
    if (!folded) break;
    const before = bracket.upper - bracket.lower;
    // A wide band is solved only until a narrow one will do.
    const narrow = 2 * leastBand(cols);
    const rough = source.cheapPasses && size > 1.5 * narrow ? (narrow / (BAND_PER_ROOT_GAP * rows)) ** 2 : 0;
    const tolerance = Math.max(bracket.tolerance / 2, Math.min(rough, bracket.gap / 30));
    const start = { ...centre.point, trail };
    const relaxed = yield* solveApart(folded.problem, bracket, tolerance, plan.bandMethods, start);
    if (relaxed.proof && relaxed.lower > bracket.lower) bracket.offerBound(relaxed.lower, folded.unfold(relaxed.proof));
    if (bracket.verdict === "trivial" || (bracket.verdict && folded.estimate)) return;
    if (relaxed.point) folded.missed?.(relaxed.point);
    const proposed = folded.estimate
      ? yield* solveApart(folded.estimate, bracket, FINE * bracket.tolerance, plan.bandMethods, centre.point)
      : relaxed;

    let next: Survey<Wait> | undefined;
    if (proposed.point && !proposed.unbounded && proposed.verdict !== "trivial") {
      next = yield* source.survey(proposed.point, size);
      if (next.objective < centre.objective) trail = continued(trail, proposed.trail);
      bracket.trail &&= [...trail];
      if (bracket.prefer(next.point, next.objective)) return;
    }
    // Close to the optimum, an estimate gains more in the next bound than rounding lets the objective show.
    const slack = folded.estimate ? FINE * bracket.allowance(centre.objective) : 0;
    const better = next && next.objective < centre.objective + slack;
    // A good start can beat a rough solve of a band that was wide enough.
    if (
      next &&
      (better || (tolerance > bracket.tolerance && next.objective - relaxed.upper < relaxed.upper - relaxed.lower))
    ) {
      if (better) centre = next;
      const enough = Math.max(leastBand(cols), BAND_PER_ROOT_GAP * rows * Math.sqrt(bracket.gap));
      size = bracket.upper - bracket.lower < before / 4 ? Math.min(size, enough) : 2 * size;
      continue;
    }
    size *= 2;
    if (!next) continue;
    // The relaxation overshot. Its direction is still one of descent.
    const share = Math.min(0.5, (0.5 * (centre.objective - proposed.upper)) / (next.objective - proposed.upper));
    if (!(share > 0)) continue;
    const nearer = yield* source.survey(between(centre.point, next.point, share), size);
    bracket.offerPoint(nearer.point, nearer.objective);
    if (nearer.objective < centre.objective) centre = nearer;
  }
  return { ...centre.point, trail };
}

const continued = (trail: readonly Imprint[], later: readonly Imprint[] = []) =>
  later.length > 0 ? [...trail.filter(({ gap }) => gap > later[0].gap), ...later] : trail;

const between = (from: Point, to: Point, share: number): Point => ({
  w: plusScaled(scaled(from.w, 1 - share), share, to.w),
  b: from.b + share * (to.b - from.b),
});

/** Solves a smaller problem with the same class masses, and so the same baseline. */
function* solveApart(
  problem: Problem,
  outer: Bracket<Point>,
  tolerance: number,
  methods: readonly Method[],
  start?: Start,
) {
  const bracket = new Bracket<Point>(outer.baseline, tolerance);
  bracket.trail = [];
  bracket.rounding = outer.rounding / 2;
  for (const _ of runMethods({ problem, bracket, methods, start })) yield undefined;
  return bracket;
}
