/** Work that pauses now and then, and ends with an output. */
export type Work<Output> = Generator<unknown, Output, void>;

/**
 * Independent tasks on shared data. The data, the tasks and the outputs cross between threads, so they are plain
 * objects, arrays and typed arrays. An output must depend on nothing but the data and its task.
 */
export interface Job<Shared, Task, Output> {
  /** How a worker finds the job in the list of worker.ts. */
  readonly name: string;
  /** Called once on each thread, which may keep what its tasks have in common. */
  open(shared: Shared): (task: Task) => Work<Output>;
}

/** What every thread gets. They all take their tasks from one counter, so none is idle while tasks remain. */
export interface SharedJob {
  readonly name: string;
  readonly shared: unknown;
  readonly tasks: readonly unknown[];
  readonly counter: Int32Array;
}

/** The other threads at work on a job. */
export interface Workers {
  /** Holds the number of the next task. */
  readonly counter: Int32Array;
  /** Settles once every worker has run out of tasks or died. */
  readonly finished: Promise<unknown>;
  /** Tells of a worker that died, if one did. Call it once the job has succeeded, as a task's own error also ends one. */
  reportFailure(): void;
  /** Lets the process end without them. With `interrupt`, also stops their tasks. */
  release(interrupt: boolean): void;
}

/** Starts workers for `threads` threads in all, or none where that is impossible. */
export type StartWorkers = (
  job: SharedJob,
  threads: number | undefined,
  onOutput: (index: number, output: unknown) => void,
) => Workers | undefined;
