import { type Html, html } from "../html.js";
import type { MarginBin } from "../margins.js";
import { draw, type Layer, position } from "./draw.js";
import { areaKey, legend, lineKey } from "./legend.js";
import { colourOf, INK, QUIET, REFERENCE } from "./look.js";

const TAIL = colourOf(1);

/** The margins' distribution. With `attended`, the risk's tail is at the foot of the bars and its weights are a line. */
export async function marginChart(bins: readonly MarginBin[], attended: boolean): Promise<Html> {
  const last = bins[bins.length - 1];
  const x = position("from", { title: "Margin", domain: [bins[0].from, last.to] });
  const y = (field: string) => position(field, { title: "Share", format: "~%", zero: true });
  const bars = (field: string, color: string): Layer => ({
    data: { values: bins.filter(({ rows }) => rows > 0) },
    mark: { type: "rect", color, xOffset: 0.5, x2Offset: -0.5 },
    encoding: { x, x2: { field: "to" }, y: y(field), y2: { datum: 0 } },
  });
  const weights: Layer = {
    data: { values: [...bins, { ...last, from: last.to }] },
    mark: { type: "line", interpolate: "step-after", stroke: INK, strokeWidth: 1.5 },
    encoding: { x, y: y("attention") },
  };
  const chart = await draw("The distribution of the margins", [
    bars("rows", QUIET),
    ...(attended ? [bars("tail", TAIL), weights] : []),
    { data: { values: [{ from: 0 }] }, mark: { type: "rule", ...REFERENCE }, encoding: { x } },
  ]);
  const keys = [
    [areaKey(TAIL), "Rows in the tail"],
    [areaKey(QUIET), "Other rows"],
    [lineKey({ stroke: INK }, 1.5), "The risk's weight"],
  ] as const;
  return html`${chart}${attended && legend(keys)}`;
}
