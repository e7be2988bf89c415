import { SolveContext } from "../solver/context.js";
import type { Data } from "../solver/types.js";

const isSame = (a?: ArrayLike<number>, b?: ArrayLike<number>) =>
  a === b || (a?.length === b?.length && Array.prototype.every.call(a, (value, i) => value === b?.[i]));

/** Keeps the data of the last solve loaded, with its kernel cache, for as long as the next has the same. */
export class ContextCache {
  private context?: SolveContext;

  contextFor(data: Data): SolveContext {
    const kept = this.context?.data;
    if (kept?.x !== data.x || !(["y", "weights", "offset"] as const).every((key) => isSame(kept[key], data[key])))
      this.release();
    this.context ??= new SolveContext(data);
    return this.context;
  }

  release(): void {
    this.context?.release();
    this.context = undefined;
  }
}
