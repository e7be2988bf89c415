const GOLDEN = (3 - Math.sqrt(5)) / 2;

/** Minimises a convex function of one variable, to rounding, by golden section. The value is −∞ if it keeps falling. */
export function minimiseOnLine(f: (t: number) => number, start: number, width: number): { at: number; value: number } {
  let best = { at: start, value: f(start) };
  const ends = [-1, 1].map((side) => {
    let steepest = Math.abs(best.value) / width;
    for (let step = width; step < 1e18 * width; step *= 2) {
      const at = best.at + side * step;
      const value = f(at);
      const slope = (best.value - value) / step;
      // A fall this much gentler than those before is rounding on a level stretch.
      if (!(slope > 1e-13 * Math.min(steepest, 1))) return at;
      steepest = Math.max(steepest, slope);
      best = { at, value };
    }
    return side * Infinity;
  });
  if (!ends.every(Number.isFinite)) return { at: best.at, value: -Infinity };
  let [low, high] = ends;
  let [atLow, atHigh] = [Infinity, Infinity];
  while (high - low > 4e-16 * (width + Math.abs(best.at))) {
    // By convexity, the function lies above the secants through the best point on their far sides.
    const ratio = (high - best.at) / (best.at - low);
    if (Math.max((atLow - best.value) * ratio, (atHigh - best.value) / ratio) < 2e-16 * Math.abs(best.value)) break;
    const at = best.at + GOLDEN * (high - best.at > best.at - low ? high - best.at : low - best.at);
    if (at === best.at) break;
    const value = f(at);
    const cut = value < best.value ? best : { at, value };
    if (value < best.value) best = { at, value };
    if (cut.at < best.at) [low, atLow] = [cut.at, cut.value];
    else [high, atHigh] = [cut.at, cut.value];
  }
  return best;
}

export interface Tangent {
  readonly at: number;
  readonly value: number;
  readonly slope: number;
}

/**
 * The minimum of a convex function that has one, from above and to thirteen digits. The tangents on either side bound it
 * from below. The next point is where they cross if the function looks kinked, and else the vertex of a parabola.
 */
export function minimiseByTangents(f: (t: number) => Tangent, start: number, width: number): Tangent {
  let [last, next] = [f(start), undefined as Tangent | undefined];
  for (let step = -Math.sign(last.slope) * width; !next || next.slope * last.slope > 0; step *= 4) {
    last = next ?? last;
    if (!(step !== 0 && Math.abs(step) < 1e18 * width)) return last;
    next = f(last.at + step);
  }
  let [low, high] = last.slope < 0 ? [last, next] : [next, last];
  let best = high.value < low.value ? high : low;
  for (let round = 0; round < 200 && low.slope < 0 && high.slope > 0; round++) {
    const [span, rise] = [high.at - low.at, high.slope - low.slope];
    const crossing = (low.value - high.value + high.slope * span) / rise;
    // The least that f can be, read off the flatter tangent, since the steeper one cancels.
    const floor =
      -low.slope < high.slope ? low.value + low.slope * crossing : high.value - high.slope * (span - crossing);
    if (Number.isFinite(floor) && best.value - floor <= 1e-13 * Math.abs(best.value) + 1e-15 * width) break;
    // On a parabola the tangents cross half way. Down an exponential they would creep.
    const isSmooth = Math.abs(crossing / span - 0.5) < 0.1 && round % 4 < 3;
    const step = isSmooth ? (-low.slope * span) / rise : crossing;
    const isSteep = -low.slope > 1e6 * high.slope && -low.slope > 1e6;
    const at = low.at + (step > 0 && step < span && !isSteep && round % 8 < 7 ? step : span / 2);
    if (at === low.at || at === high.at) break;
    const tangent = f(at);
    if (tangent.value < best.value) best = tangent;
    if (tangent.slope >= 0) high = tangent;
    else low = tangent;
  }
  return best;
}

/** Where to look for a root: from `least` to `most`, and while one side is open, first within `width` of the start. */
interface RootRange {
  readonly least?: number;
  readonly most?: number;
  readonly width?: number;
}

/**
 * Where a falling function comes within its tolerance of 0, or `least` if it is negative there, by Newton's method inside
 * a bracket. f was last called at the result. Without a tolerance, the search ends when its steps come down to rounding.
 */
export function findRoot(
  f: (t: number) => [value: number, slope: number, tolerance?: number],
  start: number,
  { least = -Infinity, most = Infinity, width = Infinity }: RootRange,
): number {
  let [low, high, t, reach] = [-Infinity, most, Math.max(least, Math.min(most, start)), width];
  for (let round = 0; ; round++) {
    const [value, slope, tolerance] = f(t);
    if (value > 0) low = t;
    else high = t;
    if (!(Math.abs(value) > (tolerance ?? 0)) || high === least || round === 200) return t;
    const newton = Math.max(least, slope < 0 ? t - value / slope : value * Infinity);
    if (tolerance === undefined && Math.min(Math.abs(newton - t), high - low) <= 1e-14 * Math.abs(t)) return t;
    const isOpen = high - low === Infinity;
    // Newton's step is trusted inside the bracket, but every fourth round halves it, so that it closes.
    const isTrusted = isOpen
      ? Math.abs(newton - t) <= reach
      : newton > low && newton < high && (round < 8 || round % 4 > 0);
    const next = isTrusted ? newton : isOpen ? Math.max(least, value > 0 ? t + reach : t - reach) : (low + high) / 2;
    if (!isTrusted) reach *= 4;
    if (next === t || next === low || next === high) return t;
    t = next;
  }
}
