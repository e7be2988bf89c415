// Node's side of the pool. It uses worker_threads directly, since the calling thread must work too, and a thread that
// exits must be noticed.
import { availableParallelism, freemem } from "node:os";
import { Worker } from "node:worker_threads";
import type { StartWorkers } from "./job.js";

/** The bundled code of worker.ts, filled in by the build. */
declare const RISKSVM_WORKER: string;

/** A worker waits this long for another job, with its code compiled, before it gives its memory back. */
const IDLE_MILLISECONDS = 2000;
/** A thread holds its own prepared rows and its solver's memory: about this many times the shared data. */
const COPIES_PER_THREAD = 4;

/** Deno would ask for a permission before it told. */
const freeBytes = () => ("Deno" in globalThis ? 2 ** 32 : freemem());

const idle = new Map<Worker, NodeJS.Timeout>();
/** What breaks one worker usually breaks them all, so a process warns once. */
let hasWarned = false;

function warn(cause: string): void {
  if (!hasWarned)
    process.emitWarning(
      `a worker thread of risksvm failed (${cause}). Its tasks ran on the calling thread: the result is the same, but slower`,
      { code: "RISKSVM_WORKER_FAILED" },
    );
  hasWarned = true;
}

function takeWorker(): Worker {
  for (const [worker, timer] of idle) {
    clearTimeout(timer);
    idle.delete(worker);
    worker.ref();
    return worker;
  }
  const worker = new Worker(RISKSVM_WORKER, { eval: true, execArgv: [] });
  // An error is followed by an exit, and the caller then does the tasks that are missing.
  return worker.on("error", () => {}).on("exit", () => idle.delete(worker));
}

function keepIdle(worker: Worker): void {
  worker.unref();
  const retire = () => {
    idle.delete(worker);
    void worker.terminate();
  };
  idle.set(worker, setTimeout(retire, IDLE_MILLISECONDS).unref());
}

/** The value with its typed arrays in shared memory, and what stands in the way of sending it. */
function share(root: unknown) {
  const copies = new Map<unknown, unknown>();
  const found = { bytes: 0, hasFunction: false };
  const copyOf = (value: object): unknown => {
    if (Array.isArray(value)) return value.map(visit);
    if (ArrayBuffer.isView(value)) {
      found.bytes += value.byteLength;
      const buffer = new SharedArrayBuffer(value.byteLength);
      new Uint8Array(buffer).set(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
      return Reflect.construct(value.constructor, [buffer]);
    }
    if (Object.getPrototypeOf(value) !== Object.prototype) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, visit(item)]));
  };
  const visit = (value: unknown): unknown => {
    found.hasFunction ||= typeof value === "function";
    if (typeof value !== "object" || value === null) return value;
    if (!copies.has(value)) copies.set(value, copyOf(value));
    return copies.get(value);
  };
  return { value: visit(root), ...found };
}

export const startWorkers: StartWorkers = (job, threads, onOutput) => {
  const wanted = Math.min((threads ?? availableParallelism()) - 1, job.tasks.length - job.counter[0]);
  if (wanted < 1) return undefined;
  const { value, bytes, hasFunction } = share(job);
  const count = threads ? wanted : Math.min(wanted, Math.floor(freeBytes() / (COPIES_PER_THREAD * bytes)) - 1);
  if (hasFunction || count < 1) return undefined;

  const busy = new Set(Array.from({ length: count }, takeWorker));
  let failure: string | undefined;
  const onError = (error: Error) => {
    failure ??= error.message;
  };
  const runs = [...busy].map(
    (worker) =>
      new Promise<void>((resolve) => {
        const leave = () => {
          busy.delete(worker);
          worker.off("message", listen).off("error", onError).off("exit", onExit);
          resolve();
        };
        const onExit = (code: number) => {
          failure ??= `it exited with the code ${code}`;
          leave();
        };
        const listen = (message: { index: number; output: unknown } | "done") => {
          if (message !== "done") return onOutput(message.index, message.output);
          leave();
          keepIdle(worker);
        };
        worker.on("message", listen).on("error", onError).on("exit", onExit).postMessage(value);
      }),
  );
  return {
    counter: (value as typeof job).counter,
    finished: Promise.all(runs),
    reportFailure: () => failure !== undefined && warn(failure),
    release(interrupt) {
      for (const worker of busy) {
        worker.unref();
        if (interrupt) void worker.removeAllListeners("message").terminate();
      }
    },
  };
};
