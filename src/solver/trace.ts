/** An algorithm or a reduction that ran. Its runs within one caller are added up. */
export interface TraceEntry {
  readonly name: string;
  /** The rule of the plan that chose it. */
  readonly why: string;
  /** The size of the largest problem that it was given. */
  rows: number;
  columns: number;
  runs: number;
  /** Its steps, and the seconds that they took, with those of the entries inside it. */
  steps: number;
  seconds: number;
  /** What ran on the smaller problems that it posed. */
  readonly inner: TraceEntry[];
}

/** Runs some work, and adds it to a trace. */
export function* traced<Pause, T>(
  trace: TraceEntry[],
  { name, why, rows, columns }: Pick<TraceEntry, "name" | "why" | "rows" | "columns">,
  work: (inner: TraceEntry[]) => Generator<Pause, T, void>,
): Generator<Pause, T, void> {
  let entry = trace.find((known) => known.name === name && known.why === why);
  if (!entry) {
    entry = { name, why, rows, columns, runs: 0, steps: 0, seconds: 0, inner: [] };
    trace.push(entry);
  }
  [entry.rows, entry.columns] = [Math.max(entry.rows, rows), Math.max(entry.columns, columns)];
  entry.runs++;
  const steps = work(entry.inner);
  for (;;) {
    const began = performance.now();
    const step = steps.next();
    entry.seconds += (performance.now() - began) / 1000;
    entry.steps++;
    if (step.done) return step.value;
    yield step.value;
  }
}
