import { type Html, html } from "../html.js";
import type { MarginBin } from "../margins.js";
import { draw, type Layer, position } from "./draw.js";
import { areaKey, legend, lineKey } from "./legend.js";
import { colourOf, INK, QUIET, REFERENCE } from "./look.js";

const TAIL = colourOf(1);

interface Names {
  readonly title: string;
  /** Of the rows at the foot of the bars, and of the line of the risk's weights. Without a name, each is left out. */
  readonly tail?: string;
  readonly attention?: string;
}

export async function histogram(bins: readonly MarginBin[], { title, tail, attention }: Names): Promise<Html> {
  const last = bins[bins.length - 1];
  const x = position("from", { title, domain: [bins[0].from, last.to] });
  const y = (field: string) => position(field, { title: "Share of the rows", format: "~%", zero: true });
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
  const chart = await draw(`The distribution of: ${title}`, [
    bars("rows", QUIET),
    ...(tail ? [bars("tail", TAIL)] : []),
    ...(attention ? [weights] : []),
    { data: { values: [{ from: 0 }] }, mark: { type: "rule", ...REFERENCE }, encoding: { x } },
  ]);
  const keys = [
    ...(tail ? [[areaKey(TAIL), tail] as const, [areaKey(QUIET), "Other rows"] as const] : []),
    ...(attention ? [[lineKey({ stroke: INK }, 1.5), attention] as const] : []),
  ];
  return html`${chart}${keys.length > 0 && legend(keys)}`;
}
