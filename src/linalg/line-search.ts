const GOLDEN = (3 - Math.sqrt(5)) / 2;

/** Minimises a convex function of one variable that is bounded below, to rounding, by golden section. */
export function minimiseOnLine(f: (t: number) => number, start: number, width: number): { at: number; value: number } {
  let best = { at: start, value: f(start) };
  const ends = [-1, 1].map((side) => {
    for (let step = side * width; ; step *= 2) {
      const at = best.at + step;
      const value = f(at);
      if (!(value < best.value - 1e-15 * Math.abs(value))) return at;
      best = { at, value };
    }
  });
  let [low, high] = ends;
  while (high - low > 4e-16 * (width + Math.abs(best.at))) {
    const at = best.at + GOLDEN * (high - best.at > best.at - low ? high - best.at : low - best.at);
    if (at === best.at) break;
    const value = f(at);
    const cut = value < best.value ? best.at : at;
    if (value < best.value) best = { at, value };
    if (cut < best.at) low = cut;
    else high = cut;
  }
  return best;
}
