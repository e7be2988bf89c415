import type { Certificate } from "../certificate/certificate.js";
import type { FitOptions } from "../tasks/options.js";
import type { RemoteTable } from "./remote-table.js";

/** Tells `onProgress` of each scan and each step. */
export class Reporter {
  certificate?: Certificate<unknown>;
  classifiersDone = 0;
  classifiers = 1;
  private readonly began = performance.now();

  constructor(
    private readonly table: RemoteTable,
    private readonly options: FitOptions,
  ) {
    table.onUsage = () => this.report();
  }

  get seconds(): number {
    return (performance.now() - this.began) / 1000;
  }

  get isLate(): boolean {
    return this.seconds > (this.options.timeLimit ?? Infinity);
  }

  report(): void {
    const { upper = Infinity, lower = -Infinity, gap = Infinity } = this.certificate ?? {};
    const {
      classifiersDone,
      classifiers,
      seconds,
      table: { scans, rowsFetched },
    } = this;
    this.options.onProgress?.({
      objective: upper,
      lowerBound: Math.min(lower, upper),
      gap,
      seconds,
      classifiersDone,
      classifiers,
      scans,
      rowsFetched,
    });
  }
}
