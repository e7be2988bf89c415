import { InputError, TooLargeError } from "../errors.js";
import { base64, records, type Simd } from "./module.generated.js";
import { canShareMemory, ThreadPool, withSharedMemory } from "./thread-pool.js";

/** A byte offset into a workspace's memory. */
export type Address = number;

type Records = typeof records;

const PAGE = 65_536;
/** All that 32-bit WebAssembly can address, less one page so that no end address wraps around. */
export const MEMORY_LIMIT = 2 ** 32 - PAGE;
/** A larger idle workspace is held weakly, so that the collector can give its memory back. */
const IDLE_LIMIT = 2 ** 25;

/** Fewer multiplications than this take less time than waking a thread does. */
const LEAST_SHARED_WORK = 1e6;

/** For a memory of one thread, and for a shared one. */
const compiled: (WebAssembly.Module | undefined)[] = [];
let idle: { deref(): Workspace | undefined } | undefined;

function compile(isShared: boolean): WebAssembly.Module {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  try {
    return new WebAssembly.Module(isShared ? withSharedMemory(bytes) : bytes);
  } catch (cause) {
    throw new InputError(
      "this runtime cannot compile WebAssembly with SIMD, which fits and kernels need; train elsewhere, and score " +
        'here with the "js" export of the model or with "risksvm/predict"',
      { code: "unsupported", cause },
    );
  }
}

/** The WebAssembly memory of one live solve, used as a stack. Allocating detaches views that were taken before. */
export class Workspace {
  simd: Simd;
  /** The whole memory; the double at `address` is `f64[address / 8]`. */
  f64: Float64Array;
  /** The next free address. Save it and assign it back to free all that was allocated in between. */
  top: Address;
  /** While it is set and says so, the inner solves in this workspace give up, and report what they have proved so far. */
  isInterrupted?: () => boolean;
  private readonly memory: WebAssembly.Memory;

  private readonly pool?: ThreadPool;

  private constructor(readonly threads: number) {
    const shared = threads > 1;
    compiled[+shared] ??= compile(shared);
    const module = compiled[+shared] as WebAssembly.Module;
    this.memory = new WebAssembly.Memory({ initial: 16, ...(shared && { shared, maximum: 2 ** 32 / PAGE }) });
    this.simd = new WebAssembly.Instance(module, { env: { memory: this.memory } }).exports as unknown as Simd;
    this.f64 = new Float64Array(this.memory.buffer);
    this.top = this.bottom();
    if (shared) this.pool = new ThreadPool(threads, module, this.memory, this);
  }

  /** A workspace for the caller alone. Reusing the last one saves the page faults of fresh memory. */
  static acquire(mostThreads = 1): Workspace {
    const threads = canShareMemory ? mostThreads : 1;
    const last = idle?.deref();
    idle = undefined;
    return last?.threads === threads ? last : new Workspace(threads);
  }

  /** The most parts that `split` makes. */
  get parts(): number {
    return this.pool?.parts ?? 1;
  }

  /**
   * Runs `each` on the items 0 to count − 1, which take `work` multiplications, on all threads. It may only call loops of
   * `this.simd` that return nothing, and write where no other item does, or to the scratch of its part.
   */
  split(count: number, work: number, each: (item: number, part: number) => void): void {
    const parts = work < LEAST_SHARED_WORK ? 1 : Math.min(count, this.parts);
    const run = (part: number) => {
      const end = Math.floor((count * (part + 1)) / parts);
      for (let item = Math.floor((count * part) / parts); item < end; item++) each(item, part);
    };
    if (parts > 1) this.pool?.share(parts, work, run);
    else if (count > 0) run(0);
  }

  release(): void {
    this.isInterrupted = undefined;
    this.top = this.bottom();
    idle = this.f64.byteLength > IDLE_LIMIT ? new WeakRef(this) : { deref: () => this };
  }

  /** Uninitialised bytes, aligned to 32. */
  allocate(byteCount: number): Address {
    const address = this.top;
    const end = address + Math.ceil(byteCount / 32) * 32;
    // Loads of two lanes may run one double past the last vector.
    if (end + 32 > this.f64.byteLength) this.grow(end + 32);
    this.top = end;
    return address;
  }

  /** `length` zeros, followed by zeros up to a multiple of four. */
  vector(length: number): Address {
    const address = this.allocate(8 * length);
    this.simd.clear(address, (this.top - address) / 8);
    return address;
  }

  store(values: ArrayLike<number>): Address {
    const address = this.vector(values.length);
    this.f64.set(values, address / 8);
    return address;
  }

  storeIntegers(values: ArrayLike<number>): Address {
    const address = this.allocate(4 * values.length);
    this.integers(address, values.length).set(values);
    return address;
  }

  /** The arguments of a loop that takes many, laid out as its class in assembly/ declares them. */
  record<Name extends keyof Records>(
    name: Name,
    values: Record<keyof Records[Name], number | { address: Address }>,
  ): Address {
    const fields: Record<string, string> = records[name];
    const address = this.allocate(8 * Object.keys(fields).length);
    const words = new Int32Array(this.f64.buffer, address, (this.top - address) / 4);
    let word = 0;
    for (const field in fields) {
      const value = values[field as keyof Records[Name]];
      if (fields[field] === "f64") {
        word = padded(word, 2) + 2;
        this.f64[address / 8 + word / 2 - 1] = value as number;
      } else words[word++] = typeof value === "number" ? value : value.address;
    }
    return address;
  }

  /** A function that frees all that has been allocated since this call. It is for loops that hold one thing at a time. */
  mark(): () => void {
    const { top } = this;
    return () => {
      this.top = top;
    };
  }

  /** The bytes that can still be allocated. */
  get room(): number {
    return MEMORY_LIMIT - this.top;
  }

  view(address: Address, length: number): Float64Array {
    return new Float64Array(this.f64.buffer, address, length);
  }

  integers(address: Address, length: number): Int32Array {
    return new Int32Array(this.f64.buffer, address, length);
  }

  /** A copy that outlives the workspace. */
  read(address: Address, length: number): Float64Array {
    return this.f64.slice(address / 8, address / 8 + length);
  }

  /** Runs `work`, then frees what it allocated. */
  scoped<T>(work: () => T): T {
    const { top } = this;
    const result = work();
    this.top = top;
    return result;
  }

  /** `scoped`, for work that pauses. The steps must not have begun. */
  *scopedSteps<Pause, T>(steps: Generator<Pause, T, void>): Generator<Pause, T, void> {
    const { top } = this;
    const result = yield* steps;
    this.top = top;
    return result;
  }

  private bottom(): Address {
    return Math.ceil(this.simd.heapBase() / 32) * 32;
  }

  private grow(needed: number): void {
    if (needed > MEMORY_LIMIT)
      throw new TooLargeError(
        `this problem needs at least ${(needed / 2 ** 30).toFixed(1)} GiB, and a solve in memory is limited to 4 GiB`,
      );
    // Pages cost nothing until they are touched, whereas each growth may start a garbage collection.
    const size = Math.min(MEMORY_LIMIT, 1.5 * needed);
    this.memory.grow(Math.ceil((size - this.f64.byteLength) / PAGE));
    this.f64 = new Float64Array(this.memory.buffer);
  }
}

/** `count` rounded up to a multiple of `unit`. */
export const padded = (count: number, unit: number) => Math.ceil(count / unit) * unit;
