/** Factors a small square matrix in place, and returns a function that overwrites a right-hand side with its solution. */
export function luSolver(rows: Float64Array[]): (right: Float64Array) => void {
  const size = rows.length;
  // Pivots are compared after symmetric scaling, as the diagonal may span thirty orders of magnitude.
  const scales = rows.map((row, i) => 1 / Math.sqrt(Math.abs(row[i]) || 1));
  const order = rows.map((_, i) => i);
  for (let k = 0; k < size; k++) {
    const strength = (i: number) => Math.abs(rows[order[i]][k]) * scales[order[i]];
    let best = k;
    for (let i = k + 1; i < size; i++) if (strength(i) > strength(best)) best = i;
    [order[k], order[best]] = [order[best], order[k]];
    const pivot = rows[order[k]];
    pivot[k] ||= Infinity;
    for (let i = k + 1; i < size; i++) {
      const row = rows[order[i]];
      row[k] /= pivot[k];
      for (let j = k + 1; j < size; j++) row[j] -= row[k] * pivot[j];
    }
  }
  return (right) => {
    right.set(order.map((i) => right[i]));
    for (let i = 0; i < size; i++) for (let j = 0; j < i; j++) right[i] -= rows[order[i]][j] * right[j];
    for (let i = size - 1; i >= 0; i--) {
      for (let j = i + 1; j < size; j++) right[i] -= rows[order[i]][j] * right[j];
      right[i] /= rows[order[i]][i];
    }
  };
}
