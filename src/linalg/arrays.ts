// Passes over vectors that live outside any workspace.

export function dot(a: Float64Array, b: Float64Array): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

/** Σ a, with Kahan's compensation, since probabilities must add up to 1 to the last digit. */
export function sum(a: ArrayLike<number>): number {
  let total = 0;
  let lost = 0;
  for (let i = 0; i < a.length; i++) {
    const term = a[i] - lost;
    const next = total + term;
    lost = next - total - term;
    total = next;
  }
  return total;
}

export function largest(a: Float64Array | Int32Array): number {
  let result = -Infinity;
  for (let i = 0; i < a.length; i++) if (a[i] > result) result = a[i];
  return result;
}

export function smallest(a: Float64Array): number {
  let result = Infinity;
  for (let i = 0; i < a.length; i++) if (a[i] < result) result = a[i];
  return result;
}

export function largestMagnitude(a: Float64Array): number {
  let result = 0;
  for (let i = 0; i < a.length; i++) if (Math.abs(a[i]) > result) result = Math.abs(a[i]);
  return result;
}

/** Σ |a|∘b */
export function weightedMagnitudes(a: Float64Array, b: Float64Array): number {
  let total = 0;
  for (let i = 0; i < a.length; i++) total += Math.abs(a[i]) * b[i];
  return total;
}

export function sumOfMagnitudes(a: Float64Array): number {
  let total = 0;
  for (let i = 0; i < a.length; i++) total += Math.abs(a[i]);
  return total;
}

/** Multiplies a in place. */
export function scale(a: Float64Array, factor: number): Float64Array {
  if (factor !== 1) for (let i = 0; i < a.length; i++) a[i] *= factor;
  return a;
}

/** factor·a + offset */
export function scaled(a: Float64Array, factor: number, offset = 0): Float64Array {
  const result = new Float64Array(a.length);
  for (let i = 0; i < a.length; i++) result[i] = factor * a[i] + offset;
  return result;
}

/** a + factor·b */
export function plusScaled(a: Float64Array, factor: number, b: Float64Array): Float64Array {
  const result = new Float64Array(a.length);
  for (let i = 0; i < a.length; i++) result[i] = a[i] + factor * b[i];
  return result;
}

export function gather(a: ArrayLike<number>, indices: Int32Array): Float64Array {
  const result = new Float64Array(indices.length);
  for (let k = 0; k < indices.length; k++) result[k] = a[indices[k]];
  return result;
}

/** A vector of zeros, with a[k] at indices[k]. */
export function scatter(a: Float64Array, indices: Int32Array, length: number): Float64Array {
  const result = new Float64Array(length);
  for (let k = 0; k < indices.length; k++) result[indices[k]] = a[k];
  return result;
}

export function positiveIndices(a: ArrayLike<number>): Int32Array {
  const indices = new Int32Array(a.length);
  let count = 0;
  for (let i = 0; i < a.length; i++) if (a[i] > 0) indices[count++] = i;
  return indices.subarray(0, count);
}

/** from, from + 1, …, to − 1 */
export function range(from: number, to: number): Int32Array {
  const numbers = new Int32Array(to - from);
  for (let k = 0; k < numbers.length; k++) numbers[k] = from + k;
  return numbers;
}

/** (Σ weights·z₊^power)^(1/power), without overflow. */
export function powerMean(z: Float64Array, weights: Float64Array | undefined, power: number): number {
  let top = 0;
  for (let i = 0; i < z.length; i++) top = Math.max(top, z[i]);
  if (top === 0) return 0;
  let sum = 0;
  for (let i = 0; i < z.length; i++) {
    const share = Math.max(z[i], 0) / top;
    sum += (weights ? weights[i] : 1) * (power === 1 ? share : power === 2 ? share * share : share ** power);
  }
  return top * sum ** (1 / power);
}
