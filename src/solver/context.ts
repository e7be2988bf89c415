import type { Spec } from "../catalogue/spec.js";
import { isKernelSpec } from "../catalogue/spec.js";
import type { Sample } from "../catalogue/types.js";
import { isBinned, isSparse } from "../linalg/rows.js";
import type { Steps } from "../linalg/steps.js";
import { defaultThreads } from "../linalg/thread-pool.js";
import type { Address } from "../linalg/workspace.js";
import { Workspace } from "../linalg/workspace.js";
import type { Data } from "../problem/sample.js";
import { readSample } from "../problem/sample.js";

interface Kept {
  readonly key: readonly unknown[];
  readonly value: unknown;
  /** The workspace's top once it was made. */
  readonly top: Address;
}

/** Whether a solve will spend its time on matrix products, which threads share. Their memory is slower to copy to and from. */
function hasLargeProducts({ x }: Data, { p: { length: rows }, inputColumns: cols }: Sample, spec: Spec): boolean {
  if (isKernelSpec(spec)) return rows >= 3000;
  return rows * cols >= 1e6 && cols >= 100 && !(isSparse(x) || isBinned(x));
}

/** One data set, with what its solves have in common: the loaded rows or the kernel, its cache, and its factors. */
export class SolveContext {
  readonly sample: Sample;
  readonly workspace: Workspace;
  private readonly bottom: Address;
  private readonly kept: Kept[] = [];

  /** Call `release` when done. The data must not change until then. Without a spec, one thread works on it. */
  constructor(
    readonly data: Data,
    spec?: Spec,
    threads?: number,
  ) {
    this.sample = readSample(data);
    this.workspace = Workspace.acquire(
      spec && hasLargeProducts(data, this.sample, spec) ? (threads ?? defaultThreads()) : 1,
    );
    this.bottom = this.workspace.top;
  }

  /**
   * What `make` made for the same key, or else anew. The workspace is a stack, so each level stands on those before it,
   * and all else that lies above it is freed.
   */
  *keep<T>(level: number, key: readonly unknown[], make: () => Steps<T> | T): Steps<T> {
    const { kept, workspace } = this;
    const known = kept[level];
    if (!(known?.key.length === key.length && key.every((part, k) => part === known.key[k]))) {
      this.forget(level);
      const made = make();
      const value = Symbol.iterator in Object(made) ? yield* made as Steps<T> : made;
      kept.push({ key, value, top: workspace.top });
    }
    workspace.top = kept[kept.length - 1].top;
    return kept[level].value as T;
  }

  /** Where the memory above a level begins. */
  topOf(level: number): Address {
    return this.kept[level].top;
  }

  /** Frees a level and those above it. */
  forget(level: number): void {
    this.kept.length = Math.min(this.kept.length, level);
    this.workspace.top = this.kept.at(-1)?.top ?? this.bottom;
  }

  release(): void {
    this.workspace.release();
  }
}
