import type { AmountMetrics } from "./amounts.js";
import type { Metrics } from "./measure.js";

/** The others are there if the rows have a label. */
export interface AlarmMetrics extends Partial<Metrics> {
  readonly rows: number;
  /** The share of the rows that are called anomalies. */
  readonly alarmRate: number;
}

export interface MetricsOf {
  classification: Metrics;
  regression: AmountMetrics;
  anomaly: AlarmMetrics;
}

/** Of whichever task. */
export type AnyMetrics = { readonly rows: number } & Partial<Metrics & AmountMetrics & AlarmMetrics>;
