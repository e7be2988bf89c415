// The points, the boundary and the hulls. Vega-Lite has no contours, so this is plain Vega.
import type { Axis, Data, Mark, Spec } from "vega";
import { colourOf, INK, MUTED, PAGE } from "../../report/charts/look.js";
import { GRID } from "./grid.js";
import { AT, constants, liveView } from "./live-view.js";
import { EXTENT, type Place, type Point } from "./points.js";
import type { Scene } from "./scene.js";
import type { SceneTask } from "./tasks.js";

const contours = (name: string, levels: string): Data => ({
  name,
  source: "grid",
  transform: [
    {
      type: "isocontour",
      thresholds: { signal: levels },
      scale: { signal: "cell" },
      // A value belongs to the middle of its cell.
      translate: { signal: `[-${GRID.border + 0.5} * cell, -${GRID.border + 0.5} * cell]` },
    },
  ],
});

const contourMark = (data: string, look: Record<string, unknown>, zindex: number): Mark => ({
  type: "path",
  name: `${data}Path`,
  from: { data },
  zindex,
  encode: { enter: { ...constants(look), ...(data === "boundary" && { fill: { field: "over" } }) } },
  transform: [{ type: "geopath", field: "datum.contour" }],
});

const hullMark = (series: number): Mark => ({
  type: "line",
  name: `hull${series}Path`,
  from: { data: `hull${series}` },
  zindex: 2,
  encode: {
    enter: constants({
      interpolate: "linear-closed",
      stroke: colourOf(series),
      strokeWidth: 1.5,
      strokeJoin: "round",
      fill: colourOf(series),
      fillOpacity: 0.16,
    }),
    update: AT,
  },
});

const axis = (scale: "x" | "y"): Axis => ({
  scale,
  orient: scale === "x" ? "bottom" : "left",
  values: Array.from({ length: 2 * EXTENT[scale] - 1 }, (_, k) => k + 1 - EXTENT[scale]),
  format: "d",
  grid: true,
  gridColor: INK,
  gridOpacity: 0.06,
  labelPadding: scale === "x" ? -17 : -19,
  labelFontSize: 11,
  zindex: 1,
});

const SPEC: Spec = {
  padding: 0,
  signals: [
    { name: "cell", update: `width * ${GRID.step / (2 * EXTENT.x)}` },
    { name: "zoom", update: "clamp(width / 700, 0.45, 1.1)" },
    { name: "marginLevels", value: [] },
  ],
  data: [
    ...["grid", "points", "hull0", "hull1", "nearest", "cursor"].map((name) => ({ name })),
    contours("boundary", "[0]"),
    contours("margins", "marginLevels"),
  ],
  scales: [
    { name: "x", domain: [-EXTENT.x, EXTENT.x], range: "width" },
    { name: "y", domain: [-EXTENT.y, EXTENT.y], range: "height" },
  ],
  axes: [axis("x"), axis("y")],
  marks: [
    {
      type: "rect",
      from: { data: "grid" },
      encode: {
        update: { width: { signal: "width" }, height: { signal: "height" }, fill: { field: "under" } },
      },
    },
    contourMark("boundary", { stroke: INK, strokeWidth: 2, strokeJoin: "round" }, 0),
    contourMark("margins", { stroke: MUTED, strokeWidth: 1, strokeDash: [5, 4] }, 2),
    hullMark(0),
    hullMark(1),
    {
      type: "symbol",
      name: "pointMarks",
      from: { data: "points" },
      zindex: 2,
      encode: {
        enter: constants({ fillOpacity: 0.85, strokeWidth: 1.1 }),
        update: {
          ...AT,
          shape: { field: "shape" },
          fill: { field: "fill" },
          stroke: { field: "stroke" },
          size: { signal: "max(22, zoom * datum.size)" },
        },
      },
    },
    {
      type: "line",
      from: { data: "nearest" },
      zindex: 2,
      encode: { enter: constants({ stroke: INK, strokeWidth: 2 }), update: AT },
    },
    {
      type: "symbol",
      name: "nearestMarks",
      from: { data: "nearest" },
      zindex: 2,
      encode: {
        enter: constants({ shape: "diamond", fill: INK, stroke: PAGE, strokeWidth: 1.5 }),
        update: { ...AT, size: { signal: "zoom * 220" } },
      },
    },
    {
      type: "symbol",
      from: { data: "cursor" },
      zindex: 2,
      encode: {
        enter: constants({ shape: "M-1 0H-.3M1 0H.3M0-1V-.3M0 1V.3", size: 1100, stroke: INK, strokeWidth: 2 }),
        update: AT,
      },
    },
  ],
};

/** The area of a point that carries an even share of the weight, and of one that carries none. */
const [EVEN_SIZE, IDLE_SIZE] = [50, 34];

/** Each group's shape, and the factor that makes it look as large as a circle. */
const SHAPES = [
  ["circle", 1],
  ["square", 0.8],
  ["triangle-up", 1.3],
] as const;

function markOf({ x, y, group }: Point, weight: number) {
  const [colour, [shape, factor]] = [colourOf(group), SHAPES[group]];
  const size = weight ? Math.round(Math.max(24, Math.min(1500, EVEN_SIZE * weight))) : IDLE_SIZE;
  return { x, y, shape, size: factor * size, fill: weight ? colour : "none", stroke: weight ? PAGE : colour };
}

export function planeChart(container: HTMLElement) {
  const view = liveView(container, SPEC);
  let marks: Record<string, unknown>[] = [];

  /** `weights` sizes the points; those of weight 0 are hollow. */
  function showPoints(points: readonly Point[], weights?: ArrayLike<number>) {
    const next = points.map((point, i) => markOf(point, Math.abs(weights?.[i] ?? 0)));
    if (next.length !== marks.length) {
      marks = next;
      return view.data("points", marks);
    }
    // Changing the marks that are there costs far less than making them anew.
    const changes = view.changeset();
    for (const [i, mark] of next.entries())
      for (const [field, value] of Object.entries(mark))
        if (marks[i][field] !== value) changes.modify(marks[i], field, value);
    return view.change("points", changes);
  }
  const copies = (places: readonly Place[] = []) => places.map((place) => ({ ...place }));
  return {
    showPoints,
    showCursor: (cursor?: Place) => view.data("cursor", copies(cursor && [cursor])),
    showScene({ fit, hulls }: Scene, { fills }: SceneTask) {
      const { fields = [], band = 0, nearest } = fit ?? {};
      const side = (k: number) => (k in fills ? `var(--side-${fills[k]})` : "none");
      const { width, height } = GRID;
      view
        .signal("marginLevels", band > 0 ? [-band, band] : [])
        .data(
          "grid",
          fields.map((values, k) => ({ width, height, values, under: side(0), over: side(k + 1) })),
        )
        .data("hull0", copies(hulls?.[0]))
        .data("hull1", copies(hulls?.[1]))
        .data("nearest", copies(nearest));
    },
    draw: () => view.runAsync(),
  };
}
