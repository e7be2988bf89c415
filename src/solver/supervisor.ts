import * as v from "valibot";
import { callable, numberThat } from "../catalogue/entry.js";
import { parseFields } from "../catalogue/parse-fields.js";
import type { Certificate } from "../certificate/certificate.js";
import type { Steps, WaitingSteps } from "../linalg/steps.js";
import type { Workspace } from "../linalg/workspace.js";
import { DEFAULT_TOLERANCE, MAX_THREADS } from "./defaults.js";
import type { Progress, SolveOptions } from "./types.js";

/** The seconds that opening a run may take beyond a stop, so that a stopped solve nearly always has its null model's value. */
const GRACE = 0.5;
/** An opening reports its progress only after this many seconds. */
const QUIET = 0.05;

const isObject = (value: unknown) => typeof value === "object" && value !== null;

const optionsSchema = v.strictObject({
  tolerance: v.optional(
    numberThat((value) => value > 0 && value < 1, "a number between 0 and 1, such as 1e-6"),
    DEFAULT_TOLERANCE,
  ),
  timeLimit: v.optional(
    v.custom<number>((value) => typeof value === "number" && value >= 0, "a number of seconds"),
    Infinity,
  ),
  threads: v.optional(
    numberThat(
      (count) => Number.isInteger(count) && count >= 1 && count <= MAX_THREADS,
      `a whole number from 1 to ${MAX_THREADS}`,
    ),
  ),
  warmStart: v.optional(v.custom(isObject, "the result of an earlier solve")),
  onProgress: v.optional(callable()),
  signal: v.optional(v.custom(isObject, "an AbortSignal")),
});

/** Keeps the clock of one solve, reports its progress and stops it. */
export class Supervisor {
  readonly tolerance: number;
  readonly threads?: number;
  stopped = false;
  private readonly timeLimit: number;
  private readonly began = performance.now();

  constructor(private readonly options: SolveOptions) {
    const { tolerance, timeLimit, threads } = parseFields(optionsSchema, options, "options");
    this.tolerance = tolerance;
    this.threads = threads;
    this.timeLimit = timeLimit;
  }

  /** Runs the opening of a solve to its end. If the solve is stopped meanwhile, its inner solves are cut short. */
  *open<T>(steps: Steps<T>, workspace: Workspace): Generator<Progress, T, void> {
    let abortedAt = Infinity;
    workspace.isInterrupted = () => {
      if (this.aborted) abortedAt = Math.min(abortedAt, this.seconds);
      this.stopped ||= this.seconds > Math.min(this.timeLimit, abortedAt) + GRACE;
      return this.stopped;
    };
    try {
      for (let step = steps.next(); ; step = steps.next()) {
        if (step.done) return step.value;
        if (this.seconds > QUIET) yield this.report();
      }
    } finally {
      workspace.isInterrupted = undefined;
    }
  }

  /** Does the last work of a solve that was stopped. An inner solve in it is cut short after a grace. */
  finish(work: () => void, workspace: Workspace): void {
    const end = this.seconds + GRACE;
    workspace.isInterrupted = () => this.seconds > end;
    try {
      work();
    } finally {
      workspace.isInterrupted = undefined;
    }
  }

  /** Runs the steps to their end, unless the solve is stopped first. */
  *watch<T, Wait = never>(
    steps: WaitingSteps<T, Wait>,
    certificate?: Certificate<unknown>,
  ): Generator<Progress | Wait, T | undefined, void> {
    for (let waited = false; ; ) {
      // What was waited for is always used.
      this.stopped ||= !waited && (this.seconds > this.timeLimit || this.aborted);
      if (this.stopped) return undefined;
      const step = steps.next();
      if (step.done) return step.value;
      waited = step.value !== undefined;
      yield step.value ?? this.report(certificate);
    }
  }

  get aborted(): boolean {
    return this.options.signal?.aborted === true;
  }

  report(certificate?: Certificate<unknown>): Progress {
    const { upper = Infinity, lower = -Infinity, gap = Infinity } = certificate ?? {};
    const progress = { objective: upper, lowerBound: Math.min(lower, upper), gap, seconds: this.seconds };
    this.options.onProgress?.(progress);
    return progress;
  }

  private get seconds(): number {
    return (performance.now() - this.began) / 1000;
  }
}
