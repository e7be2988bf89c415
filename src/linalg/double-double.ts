// Double-double arithmetic (Dekker, 1971): a number is the unevaluated sum of two doubles, which holds about 31 digits.

/** The entries of a sparse vector. Each is high + low. */
export interface SparseEntries {
  readonly indices: number[];
  readonly high: number[];
  readonly low: number[];
}

export const noEntries = (): SparseEntries => ({ indices: [], high: [], low: [] });

export function append(entries: SparseEntries, index: number, high: number, low = 0): void {
  entries.indices.push(index);
  entries.high.push(high);
  entries.low.push(low);
}

/** The leading 26 bits of x. The product of two such halves is exact. */
function upperHalf(x: number): number {
  const spread = (2 ** 27 + 1) * x;
  return spread - (spread - x);
}

/** A dense vector of double-doubles. `high` holds each entry rounded to a double. */
export class DoubleDoubles {
  readonly high: Float64Array;
  readonly low: Float64Array;
  private isListed?: Uint8Array;

  constructor(length: number) {
    [this.high, this.low] = [new Float64Array(length), new Float64Array(length)];
  }

  set(i: number, high: number, low = 0): void {
    this.high[i] = high;
    this.low[i] = low;
  }

  /** this[i] += a·b */
  addProduct(i: number, aHigh: number, aLow: number, bHigh: number, bLow: number): void {
    const a = upperHalf(aHigh);
    const b = upperHalf(bHigh);
    const product = aHigh * bHigh;
    const productError = a * b - product + a * (bHigh - b) + (aHigh - a) * b + (aHigh - a) * (bHigh - b);
    const before = this.high[i];
    const sum = before + product;
    const taken = sum - before;
    const sumError = before - (sum - taken) + (product - taken);
    const rest = sumError + productError + (aHigh * bLow + aLow * bHigh) + this.low[i];
    this.high[i] = sum + rest;
    this.low[i] = rest - (this.high[i] - sum);
  }

  /** this[i] /= d */
  divide(i: number, dHigh: number, dLow: number): void {
    const first = this.high[i] / dHigh;
    this.addProduct(i, -first, 0, dHigh, dLow);
    this.set(i, this.high[i] / dHigh);
    this.addProduct(i, first, 0, 1, 0);
  }

  /** this += α·v, leaving out the first `from` entries of v. */
  add(alphaHigh: number, alphaLow: number, { indices, high, low }: SparseEntries, from = 0): void {
    for (let k = from; k < indices.length; k++) this.addProduct(indices[k], alphaHigh, alphaLow, high[k], low[k]);
  }

  /** this[i] −= v·x */
  subtractDot(i: number, { indices, high, low }: SparseEntries, x: DoubleDoubles): void {
    for (let k = 0; k < indices.length; k++)
      this.addProduct(i, -high[k], -low[k], x.high[indices[k]], x.low[indices[k]]);
  }

  /** Moves out the entries, in increasing order, at the indices above `after` that any of the parts has. */
  take(parts: readonly SparseEntries[], after = -1): SparseEntries {
    this.isListed ??= new Uint8Array(this.high.length);
    const { isListed } = this;
    const taken = noEntries();
    for (const { indices } of parts)
      for (const i of indices) {
        if (i > after && !isListed[i]) taken.indices.push(i);
        isListed[i] = +(i > after);
      }
    for (const i of taken.indices.sort((a, b) => a - b)) {
      taken.high.push(this.high[i]);
      taken.low.push(this.low[i]);
      this.high[i] = this.low[i] = isListed[i] = 0;
    }
    return taken;
  }
}
