import { type Html, html } from "../html.js";
import { shortened } from "../words.js";
import { type Axis, draw, type Layer, position } from "./draw.js";
import { legend, lineKey } from "./legend.js";
import { colourOf, INK, MOST_SERIES, PAGE, QUIET, REFERENCE, strokeOf } from "./look.js";

export interface Point {
  readonly x: number;
  readonly y: number;
  /** Half the height of a band around the line. */
  readonly error?: number;
}

interface Series {
  readonly name?: string;
  /** In the order of drawing. A y that is NaN breaks the line. */
  readonly points: readonly Point[];
}

export interface Lines {
  readonly x: Axis;
  readonly y: Axis;
  /** The first few are named in a legend; the others are grey. */
  readonly series: readonly Series[];
  readonly dots?: boolean;
  /** A line to compare with, such as that of guessing. */
  readonly reference?: Series;
  readonly marker?: Point & { readonly name: string };
}

const valuesOf = (points: readonly Point[], group = 0) =>
  points.map(({ x, y, error = 0 }, order) => ({ x, y, low: y - error, high: y + error, order, group }));

/** Whole powers of ten, and some multiples of them over a short range. */
function logTicks(values: readonly number[]): number[] | undefined {
  const [from, to] = [Math.min(...values), Math.max(...values)];
  const [first, last] = [Math.floor(Math.log10(from)), Math.ceil(Math.log10(to))];
  const stride = Math.ceil((last - first + 1) / 7);
  const ticks: number[] = [];
  for (let power = first; power <= last; power += stride)
    for (const factor of to / from < 100 ? [1, 2, 5] : to / from < 1000 ? [1, 3] : [1])
      ticks.push(Number(`${factor}e${power}`));
  const inside = ticks.filter((tick) => tick >= from && tick <= to);
  return inside.length > 1 ? inside : undefined;
}

export async function lineChart({ x, y, series, dots, reference, marker }: Lines): Promise<Html> {
  const across = position("x", x);
  const ticks = x.log && logTicks(series.flatMap(({ points }) => points.map((point) => point.x)));
  const at = {
    x: ticks ? { ...across, axis: { ...across.axis, values: ticks, tickCount: ticks.length } } : across,
    y: position("y", y),
  };
  const along = { ...at, order: { field: "order" }, detail: { field: "group" } };
  const [named, others] = [series.slice(0, MOST_SERIES), series.slice(MOST_SERIES)];
  const layers: Layer[] = [];
  const line = (values: object[], stroke: { stroke: string; strokeDash?: number[] }, strokeWidth: number) =>
    layers.push({
      data: { values },
      mark: { type: "line", strokeJoin: "round", strokeWidth, ...stroke },
      encoding: along,
    });

  if (reference) line(valuesOf(reference.points), REFERENCE, 1);
  if (others.length > 0)
    line(
      others.flatMap(({ points }, k) => valuesOf(points, k)),
      { stroke: QUIET },
      1,
    );
  for (const [k, { points }] of named.entries()) {
    const [values, color] = [valuesOf(points), colourOf(k)];
    if (points.some(({ error }) => error))
      layers.push({
        data: { values },
        mark: { type: "area", color, opacity: 0.14 },
        encoding: { x: at.x, y: position("low", y), y2: { field: "high" } },
      });
    line(values, strokeOf(k), 2);
    if (dots) layers.push({ data: { values }, mark: { type: "circle", color, opacity: 1, size: 26 }, encoding: at });
  }
  if (marker)
    layers.push({
      data: { values: valuesOf([marker]) },
      mark: { type: "point", size: 90, stroke: INK, fill: PAGE, strokeWidth: 2, opacity: 1 },
      encoding: at,
    });

  const keys = named.flatMap(({ name }, k) =>
    name === undefined ? [] : [[lineKey(strokeOf(k)), shortened(name, 40)] as const],
  );
  if (others.length > 0) keys.push([lineKey({ stroke: QUIET }, 1), `${others.length} more`]);
  if (marker)
    keys.push([html`<circle cx="12" cy="6" r="4.5" fill="none" stroke="${INK}" stroke-width="2"/>`, marker.name]);
  if (reference?.name) keys.push([lineKey(REFERENCE, 1), reference.name]);
  return html`${await draw(`${y.title} against ${x.title}`, layers)}${keys.length > 0 && legend(keys)}`;
}
