// From Vega-Lite layers to an inline SVG. Users' text enters only as data or as a title, never as an expression.
import { parse, View } from "vega";
import { compile, type TopLevelSpec } from "vega-lite";
import { Html, html } from "../html.js";
import { CONFIG, PLAIN_NUMBER } from "./look.js";

export type Layer = Extract<TopLevelSpec, { layer: unknown }>["layer"][number];

/** Near the width of a phone, and of half a page, so that text is about as large on both. */
const WIDTH = 400;
const PLOT_HEIGHT = 230;
const PADDING = { left: 62, right: 20, top: 10, bottom: 44 };

export interface Axis {
  readonly title: string;
  readonly domain?: readonly [number, number];
  /** In d3's notation. */
  readonly format?: string;
  readonly log?: boolean;
  readonly zero?: boolean;
  /** The values are days since 1970. */
  readonly dates?: boolean;
}

const DATE_LABELS = { labelExpr: "utcFormat(864e5 * datum.value, '%Y-%m-%d')", tickCount: 3 };

/** The margins have no room for six digits, so an axis that reaches them reads 50k, 100k and 1.5M. */
const shortLabels = (scale: string) =>
  `datum.label && max(-domain('${scale}')[0], domain('${scale}')[1]) >= 1e5 ? format(datum.value, '.9~s') : datum.label`;

export const position = (field: string, { title, domain, format = PLAIN_NUMBER, log, zero = false, dates }: Axis) => ({
  field,
  type: "quantitative" as const,
  scale: {
    ...(log ? { type: "log" as const, nice: false } : { zero }),
    ...(domain && { domain: [...domain], nice: false }),
  },
  axis: { title, format, ...(dates && DATE_LABELS) },
});

export interface Frame {
  readonly height?: number;
  readonly padding?: Partial<typeof PADDING>;
}

/** `description` is what a screen reader says in place of the chart. */
export async function draw(description: string, layer: Layer[], frame: Frame = {}): Promise<Html> {
  const padding = { ...PADDING, ...frame.padding };
  const { spec } = compile({
    layer,
    width: WIDTH - padding.left - padding.right,
    height: frame.height ?? PLOT_HEIGHT,
    padding,
    // Without a canvas Vega can only guess the width of text, so the margins are fixed.
    autosize: "none",
    config: {
      ...CONFIG,
      view: { stroke: null },
      axisX: { titleY: 26, labelExpr: shortLabels("x") },
      axisY: { titleX: 16 - padding.left, labelExpr: shortLabels("y") },
    },
  });
  const view = new View(parse(spec), { renderer: "none" });
  const svg = await view.toSVG();
  view.finalize();
  return html`<div class="chart" role="img" aria-label="${description}">${new Html(svg)}</div>`;
}
