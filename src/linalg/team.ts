// Threads that share a workspace's memory, in Node. They run no code of ours but its WebAssembly: the calls that make up a
// part of some work are written down, and whichever thread is free first makes them.
import type { Simd } from "./module.generated.js";

// Looked up and not imported, so that this file also runs in a browser.
const builtIn = globalThis.process?.getBuiltinModule as typeof process.getBuiltinModule | undefined;

/** The threads that a solve uses unless it is told. A program that runs it in a worker has shared out the cores itself. */
export const defaultThreads = () =>
  builtIn?.("node:worker_threads").isMainThread ? Math.min(builtIn("node:os").availableParallelism(), 8) : 1;

export const canShareMemory = builtIn !== undefined;

/** The words of the shared state. The start of each part's calls follows them. */
const [UNCLAIMED, FINISHED, FAILED, HIRED, PAGES, STARTS] = [0, 1, 2, 3, 4, 5];
/** The numbers that describe the calls of one round. */
const SCRIPT_LENGTH = 2 ** 17;
/** A thread takes some 30 ms to start, so none is hired before about that much work has been done. */
const WORK_BEFORE_HIRING = 2e8;
/** An idle thread ends after this long, and so lets go of the memory. */
const IDLE_MILLISECONDS = 1000;

// The instance is made within a part, since that rewrites the module's static data, which no part uses.
const HELPER = `
const { module, memory, names, state, script } = require("node:worker_threads").workerData;
for (let loops, pages; ; ) {
  const part = Atomics.load(state, ${UNCLAIMED});
  if (part === 0 && Atomics.wait(state, ${UNCLAIMED}, 0, ${IDLE_MILLISECONDS}) === "timed-out") break;
  if (part === 0 || Atomics.compareExchange(state, ${UNCLAIMED}, part, part - 1) !== part) continue;
  try {
    if (pages !== state[${PAGES}]) pages = memory.grow(0);
    if (!loops) {
      const { exports } = new WebAssembly.Instance(module, { env: { memory } });
      loops = names.map((name) => exports[name]);
    }
    for (let at = state[${STARTS} + part]; at < state[${STARTS + 1} + part]; at += 2 + script[at + 1])
      loops[script[at]](...script.subarray(at + 2, at + 2 + script[at + 1]));
  } catch {
    Atomics.store(state, ${FAILED}, 1);
  }
  Atomics.add(state, ${FINISHED}, 1);
  Atomics.notify(state, ${FINISHED});
}
Atomics.sub(state, ${HIRED}, 1);`;

/** The same module, but importing a shared memory of up to 4 GiB. The memory is its only import. */
export function withSharedMemory(bytes: Uint8Array): Uint8Array<ArrayBuffer> {
  const at = Buffer.from(bytes).indexOf("\x01\x03env\x06memory\x02\x00");
  const [flags, end] = [at + 13, at + bytes[at - 1]];
  const patched = Uint8Array.from([...bytes.subarray(0, end), 0x80, 0x80, 0x04, ...bytes.subarray(end)]);
  [patched[at - 1], patched[flags]] = [bytes[at - 1] + 3, 3];
  return patched;
}

export class Team {
  /** Several for each thread, so that one that is held up delays little. */
  readonly parts: number;
  private readonly state: Int32Array;
  private readonly script = new Float64Array(new SharedArrayBuffer(8 * SCRIPT_LENGTH));
  private readonly names: string[];
  /** Stands in for the loops, and writes their calls into the script. */
  private readonly recorder: Simd;
  private written = 0;
  private work = 0;

  constructor(
    readonly threads: number,
    private readonly module: WebAssembly.Module,
    private readonly memory: WebAssembly.Memory,
    private readonly owner: { simd: Simd },
  ) {
    this.parts = 4 * threads;
    this.state = new Int32Array(new SharedArrayBuffer(4 * (STARTS + this.parts + 1)));
    this.names = Object.keys(owner.simd);
    const recording =
      (loop: number) =>
      (...numbers: number[]) => {
        const { script } = this;
        script[this.written++] = loop;
        script[this.written++] = numbers.length;
        for (const number of numbers) script[this.written++] = number;
      };
    this.recorder = Object.fromEntries(this.names.map((name, k) => [name, recording(k)])) as unknown as Simd;
  }

  /** Has `run` done for each part, here or elsewhere. They take `work` multiplications in all. */
  share(parts: number, work: number, run: (part: number) => void): void {
    const { state } = this;
    this.work += work;
    if (this.work > WORK_BEFORE_HIRING) this.hire();
    if (Atomics.load(state, HIRED) === 0 || !this.record(parts, run)) {
      for (let part = 0; part < parts; part++) run(part);
      return;
    }
    [state[FINISHED], state[PAGES]] = [0, this.memory.buffer.byteLength / 65_536];
    Atomics.store(state, UNCLAIMED, parts - 1);
    Atomics.notify(state, UNCLAIMED);
    run(0);
    let others = parts - 1;
    for (let part = Atomics.load(state, UNCLAIMED); part > 0; part = Atomics.load(state, UNCLAIMED)) {
      if (Atomics.compareExchange(state, UNCLAIMED, part, part - 1) !== part) continue;
      run(part);
      others--;
    }
    for (let done = Atomics.load(state, FINISHED); done < others; done = Atomics.load(state, FINISHED))
      Atomics.wait(state, FINISHED, done);
    if (Atomics.exchange(state, FAILED, 0)) throw new Error("a thread failed in a matrix product; give threads: 1");
  }

  /** Writes down all parts but the first, and tells whether they fit. */
  private record(parts: number, run: (part: number) => void): boolean {
    const { owner, state } = this;
    const { simd } = owner;
    [owner.simd, this.written] = [this.recorder, 0];
    for (let part = 1; part < parts; part++) {
      state[STARTS + part] = this.written;
      run(part);
    }
    state[STARTS + parts] = this.written;
    owner.simd = simd;
    return this.written <= SCRIPT_LENGTH;
  }

  /** A thread that fails to start claims no part, so the result is the same without it. */
  private hire(): void {
    const { module, memory, names, state, script } = this;
    while (builtIn && Atomics.load(state, HIRED) < this.threads - 1) {
      Atomics.add(state, HIRED, 1);
      try {
        const workerData = { module, memory, names, state, script };
        new (builtIn("node:worker_threads").Worker)(HELPER, { eval: true, execArgv: [], workerData })
          .on("error", () => {})
          .unref();
      } catch {
        // Node's permission model may forbid threads.
      }
    }
  }
}
