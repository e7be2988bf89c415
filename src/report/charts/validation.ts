import { headingOf } from "../../tasks/metrics/wording.js";
import { symbolOf } from "../words.js";
import type { Axis } from "./draw.js";
import { type Lines, lineChart } from "./lines.js";

/** Logarithmic where the values span more than a factor of 30. */
export function parameterAxis(parameter: string, values: readonly number[]): Axis {
  const [from, to] = [Math.min(...values), Math.max(...values)];
  return { title: symbolOf(parameter), log: from > 0 && to > 30 * from, ...(from < to && { domain: [from, to] }) };
}

/** A cross-validated score along one parameter: a tuning curve, or that of a path. */
export const validationChart = (x: Axis, metric: string, lines: Pick<Lines, "series" | "marker">) =>
  lineChart({ x, y: { title: headingOf(metric) }, dots: true, ...lines });
