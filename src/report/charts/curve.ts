import { type Html, html } from "../html.js";
import { type Axis, draw, type Layer, position } from "./draw.js";
import { areaKey, legend, lineKey } from "./legend.js";
import type { Point } from "./lines.js";
import { colourOf, PAGE, QUIET, REFERENCE, strokeOf } from "./look.js";

export interface Curves {
  readonly x: Axis;
  readonly y: Axis;
  /** `exact` are values that have an effect of their own. */
  readonly series: readonly {
    readonly name?: string;
    readonly points: readonly Point[];
    readonly exact: readonly Point[];
  }[];
  /** Bins of one width, with the number of rows in each. */
  readonly density: readonly { readonly from: number; readonly to: number; readonly rows: number }[];
}

/** In pixels: of the plot, and of the strip at its foot that shows the density. */
const [HEIGHT, STRIP] = [190, 36];

/** Curves above the distribution of the column that they are drawn along. */
export async function curveChart({ x, y, series, density }: Curves): Promise<Html> {
  const up = position("y", y);
  const along = position("x", x);
  // Upright grid lines would be only as long as the curve's part of the plot.
  const at = {
    x: { ...along, axis: { ...along.axis, grid: false } },
    y: { ...up, scale: { ...up.scale, range: [HEIGHT - STRIP - 8, 0] } },
  };
  const tallest = Math.max(1, ...density.map(({ rows }) => rows));
  const bars = density.map(({ from, to, rows }) => ({ x: from, to, top: HEIGHT - (STRIP * rows) / tallest }));
  const layers: Layer[] = [
    {
      data: { values: bars },
      mark: { type: "rect", color: QUIET, xOffset: 0.5, x2Offset: -0.5, y: { expr: "datum.top" }, y2: HEIGHT },
      encoding: { x: at.x, x2: { field: "to" } },
    },
    { data: { values: [{ y: 0 }] }, mark: { type: "rule", ...REFERENCE }, encoding: { y: at.y } },
    ...series.flatMap(({ points, exact }, k): Layer[] => [
      {
        data: { values: [...points] },
        mark: { type: "line", strokeJoin: "round", strokeWidth: 2, ...strokeOf(k) },
        encoding: at,
      },
      {
        data: { values: [...exact] },
        mark: { type: "point", stroke: colourOf(k), fill: PAGE, opacity: 1 },
        encoding: at,
      },
    ]),
  ];
  const keys = series.flatMap(({ name }, k) => (name ? [[lineKey(strokeOf(k)), name] as const] : []));
  if (series[0].exact.length > 0)
    keys.push([
      html`<circle cx="12" cy="6" r="3" fill="none" stroke="${colourOf(0)}" stroke-width="2"/>`,
      "An exact value",
    ]);
  keys.push([areaKey(QUIET), "Rows"]);
  return html`${await draw(`${y.title} against ${x.title}`, layers, { height: HEIGHT })}${legend(keys)}`;
}
