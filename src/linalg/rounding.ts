/** To so many significant digits. */
export const rounded = (value: number, digits = 4) => Number(value.toPrecision(digits));

/** A round number above `below`, and at most `above`. */
export function roundBetween(below: number, above: number): number {
  for (let digits = 1; digits < 16; digits++) {
    const edge = rounded(below / 2 + above / 2, digits);
    if (edge > below && edge <= above) return edge + 0;
  }
  return above + 0;
}
