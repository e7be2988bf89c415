/** Long work that pauses now and then, so that its caller can report progress, wait or give up. */
export type Steps<T = void> = Generator<void, T, void>;

/** About this many multiplications pass between two pauses. */
export const WORK_PER_STEP = 2e8;

/** Runs a generator to its end. */
export function drain<T>(steps: Generator<unknown, T, void>): T {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** The same work, without what it reports at each pause. Giving up closes it too, so that it frees what it holds. */
export function* quietly<T>(steps: Generator<unknown, T, void>): Steps<T> {
  try {
    for (let step = steps.next(); ; step = steps.next()) {
      if (step.done) return step.value;
      yield;
    }
  } finally {
    steps.return(undefined as T);
  }
}

/** Steps that may also hand their driver something to wait for, such as a query. */
export type WaitingSteps<T, Wait> = Steps<T> | Generator<Wait | undefined, T, void>;
