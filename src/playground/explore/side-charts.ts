// The unit balls, and the weights against the margins.
import type { Mark } from "vega";
import { increasingOrder } from "../../linalg/order.js";
import { colourOf, PLAIN_NUMBER, REFERENCE, strokeOf } from "../../report/charts/look.js";
import { AT, constants, liveView } from "./live-view.js";
import type { Fit, Scene } from "./scene.js";

/** The first two colours stand for the classes. */
export const FIRST = { stroke: colourOf(2) };
export const SECOND = { ...strokeOf(1), stroke: colourOf(3) };

const line = (data: string, look: Record<string, unknown>): Mark => ({
  type: "line",
  from: { data },
  encode: { enter: constants({ strokeWidth: 2, strokeJoin: "round", ...look }), update: AT },
});

export function ballsChart(container: HTMLElement) {
  const closed = { interpolate: "linear-closed" };
  const view = liveView(container, {
    padding: 2,
    signals: [
      { name: "reach", value: 1 },
      { name: "half", update: "min(width, height) / 2" },
    ],
    data: [{ name: "norm" }, { name: "dual" }],
    scales: [
      { name: "x", domain: { signal: "[-reach, reach]" }, range: { signal: "[width / 2 - half, width / 2 + half]" } },
      { name: "y", domain: { signal: "[-reach, reach]" }, range: { signal: "[height / 2 + half, height / 2 - half]" } },
    ],
    marks: [
      line("norm", { ...closed, ...FIRST, fill: FIRST.stroke, fillOpacity: 0.12 }),
      line("dual", { ...closed, ...SECOND }),
      {
        type: "symbol",
        encode: {
          enter: constants({ ...REFERENCE, strokeWidth: 1, fill: "none" }),
          update: {
            x: { scale: "x", value: 0 },
            y: { scale: "y", value: 0 },
            size: { signal: "pow(2 * half / reach, 2)" },
          },
        },
      },
    ],
  });
  return ({ norm, dual }: Scene["balls"]) =>
    view
      .signal("reach", 1.04 * Math.max(1, ...[...norm, ...dual].map(({ x }) => x)))
      .data("norm", norm)
      .data("dual", dual)
      .runAsync();
}

export function weightsChart(container: HTMLElement) {
  const domain = (field: string) => ({ fields: ["dual", "worstCase", "even"].map((data) => ({ data, field })) });
  const view = liveView(container, {
    padding: { left: 30, right: 14, top: 8, bottom: 40 },
    signals: [{ name: "title", value: "" }],
    data: [{ name: "dual" }, { name: "worstCase" }, { name: "even" }],
    scales: [
      { name: "x", domain: domain("x"), range: "width" },
      { name: "y", domain: domain("y"), range: "height", nice: true },
    ],
    axes: [
      {
        scale: "x",
        orient: "bottom",
        title: { signal: "title" },
        titleY: 24,
        tickCount: 4,
        format: PLAIN_NUMBER,
        grid: true,
      },
      { scale: "y", orient: "left", tickCount: 3, format: PLAIN_NUMBER, grid: true },
    ],
    marks: [line("even", { ...REFERENCE, strokeWidth: 1 }), line("dual", FIRST), line("worstCase", SECOND)],
  });
  return (title: string, fit?: Fit) => {
    const { margins = Float64Array.of(-1, 1), dual, worstCase } = fit ?? {};
    const order = Array.from(increasingOrder(margins));
    const along = (weights?: Float64Array) => (weights ? order.map((i) => ({ x: margins[i], y: weights[i] })) : []);
    const even = [order[0], order[order.length - 1]].map((i) => ({ x: margins[i], y: 1 }));
    return view
      .signal("title", title)
      .data("dual", along(dual))
      .data("worstCase", along(worstCase))
      .data("even", even)
      .runAsync();
  };
}
