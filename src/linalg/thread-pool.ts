// A pool of threads that share a workspace's memory, in Node. They run no code of ours but its WebAssembly: the calls that
// make up a part of some work are recorded in a command buffer, and whichever thread is free first makes them.
import type { Simd } from "./module.generated.js";

// Looked up and not imported, so that this file also runs in a browser.
const builtIn = globalThis.process?.getBuiltinModule as typeof process.getBuiltinModule | undefined;

/** The threads that a solve uses unless it is told. A program that runs it in a worker has shared out the cores itself. */
export const defaultThreads = () =>
  builtIn?.("node:worker_threads").isMainThread ? Math.min(builtIn("node:os").availableParallelism(), 8) : 1;

export const canShareMemory = builtIn !== undefined;

/**
 * The words of the shared state. The first three count parts since the pool began. After the last comes a ring, which
 * holds where each part's commands begin and end.
 */
const [POSTED, CLAIMED, FINISHED, FAILED, SPAWNED, PAGES, RANGES] = [0, 1, 2, 3, 4, 5, 6];
/** A command is a loop's number, the count of its arguments, and those. */
const [BUFFER_LENGTH, MOST_ARGUMENTS] = [2 ** 17, 10];
/** A thread takes some 30 ms to start, so none is spawned before about that much work has been done. */
const WORK_BEFORE_SPAWNING = 2e8;
/** An idle thread ends after this long, and so lets go of the memory. */
const IDLE_MILLISECONDS = 1000;
/** Waking a thread takes as long as a small part does, so one first polls this often, for about 0.2 ms. */
const SPINS = 30_000;

// The instance is made within a part, since that rewrites the module's static data, which no part uses. A loop ignores
// the arguments past its own.
const WORKER = `
const { module, memory, names, state, commands, parts } = require("node:worker_threads").workerData;
for (let loops, pages, spins = 0; ; ) {
  const next = Atomics.load(state, ${CLAIMED});
  if (next === Atomics.load(state, ${POSTED})) {
    if (++spins > ${SPINS} && Atomics.wait(state, ${POSTED}, next, ${IDLE_MILLISECONDS}) === "timed-out") break;
    continue;
  }
  if (Atomics.compareExchange(state, ${CLAIMED}, next, next + 1) !== next) continue;
  try {
    if (pages !== state[${PAGES}]) pages = memory.grow(0);
    if (!loops) {
      const { exports } = new WebAssembly.Instance(module, { env: { memory } });
      loops = names.map((name) => exports[name]);
    }
    const range = ${RANGES} + 2 * (next % parts);
    for (let at = state[range], end = state[range + 1]; at < end; at += 2 + commands[at + 1])
      loops[commands[at]](${Array.from({ length: MOST_ARGUMENTS }, (_, k) => `commands[at + ${k + 2}]`)});
  } catch {
    Atomics.store(state, ${FAILED}, 1);
  }
  spins = 0;
  Atomics.add(state, ${FINISHED}, 1);
  Atomics.notify(state, ${FINISHED});
}
Atomics.sub(state, ${SPAWNED}, 1);`;

/** The same module, but importing a shared memory of up to 4 GiB. The memory is its only import. */
export function withSharedMemory(bytes: Uint8Array): Uint8Array<ArrayBuffer> {
  const at = Buffer.from(bytes).indexOf("\x01\x03env\x06memory\x02\x00");
  const [flags, end] = [at + 13, at + bytes[at - 1]];
  const patched = Uint8Array.from([...bytes.subarray(0, end), 0x80, 0x80, 0x04, ...bytes.subarray(end)]);
  [patched[at - 1], patched[flags]] = [bytes[at - 1] + 3, 3];
  return patched;
}

export class ThreadPool {
  /** Several for each thread, so that one that is held up delays little. */
  readonly parts: number;
  private readonly state: Int32Array;
  private readonly commands = new Float64Array(new SharedArrayBuffer(8 * BUFFER_LENGTH));
  private readonly names: string[];
  /** Stands in for the loops, and writes their calls into the command buffer. */
  private readonly recorder: Simd;
  private written = 0;
  private work = 0;

  constructor(
    readonly threads: number,
    private readonly module: WebAssembly.Module,
    private readonly memory: WebAssembly.Memory,
    private readonly owner: { simd: Simd },
  ) {
    this.parts = 8 * threads;
    this.state = new Int32Array(new SharedArrayBuffer(4 * (RANGES + 2 * this.parts)));
    this.names = Object.keys(owner.simd);
    const recording =
      (loop: number) =>
      (...numbers: number[]) => {
        const { commands, written } = this;
        commands[written] = loop;
        commands[written + 1] = numbers.length;
        for (let k = 0; k < numbers.length; k++) commands[written + 2 + k] = numbers[k];
        this.written = numbers.length > MOST_ARGUMENTS ? Infinity : written + 2 + numbers.length;
      };
    this.recorder = Object.fromEntries(this.names.map((name, k) => [name, recording(k)])) as unknown as Simd;
  }

  /** Has `run` done for each part, here or elsewhere. They take `work` multiplications in all. */
  share(parts: number, work: number, run: (part: number) => void): void {
    const { state } = this;
    this.work += work;
    if (this.work > WORK_BEFORE_SPAWNING) this.spawn();
    const first = state[POSTED];
    // This thread's own share is not worth recording.
    const posted = Atomics.load(state, SPAWNED) > 0 ? this.post(parts - Math.ceil(parts / this.threads / 2), run) : 0;
    for (let part = posted; part < parts; part++) run(part);
    const end = first + posted;
    for (let next = Atomics.load(state, CLAIMED); next < end; next = Atomics.load(state, CLAIMED)) {
      if (Atomics.compareExchange(state, CLAIMED, next, next + 1) !== next) continue;
      run(next - first);
      Atomics.add(state, FINISHED, 1);
    }
    for (let spins = 0, done = Atomics.load(state, FINISHED); done < end; done = Atomics.load(state, FINISHED))
      if (++spins > SPINS) Atomics.wait(state, FINISHED, done);
    if (Atomics.exchange(state, FAILED, 0)) throw new Error("a thread failed in a matrix product; give threads: 1");
  }

  /** Records the first parts and hands each over at once. Returns how many of them fitted into the buffer. */
  private post(parts: number, run: (part: number) => void): number {
    const { owner, state } = this;
    const { simd } = owner;
    [owner.simd, this.written, state[PAGES]] = [this.recorder, 0, this.memory.buffer.byteLength / 65_536];
    let part = 0;
    for (; part < parts; part++) {
      const range = RANGES + 2 * (state[POSTED] % this.parts);
      state[range] = this.written;
      run(part);
      if (this.written > BUFFER_LENGTH) break;
      state[range + 1] = this.written;
      Atomics.add(state, POSTED, 1);
      if (part < this.threads) Atomics.notify(state, POSTED);
    }
    owner.simd = simd;
    return part;
  }

  /** A thread that fails to start claims no part, so the result is the same without it. */
  private spawn(): void {
    const { module, memory, names, state, commands, parts } = this;
    while (builtIn && Atomics.load(state, SPAWNED) < this.threads - 1) {
      Atomics.add(state, SPAWNED, 1);
      try {
        const workerData = { module, memory, names, state, commands, parts };
        new (builtIn("node:worker_threads").Worker)(WORKER, { eval: true, execArgv: [], workerData })
          .on("error", () => {})
          .unref();
      } catch {
        // Node's permission model may forbid threads.
      }
    }
  }
}
