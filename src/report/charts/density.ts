import { type Html, html } from "../html.js";
import { centralRange } from "../margins.js";
import { draw, position } from "./draw.js";
import { areaKey, legend, lineKey } from "./legend.js";
import { colourOf, REFERENCE } from "./look.js";

const CELLS = 32;

/** True against predicted amounts, as the density of the rows, so that its size does not grow with them. */
export async function densityChart(
  predicted: Float64Array,
  truth: Float64Array,
  weights?: Float64Array,
): Promise<Html> {
  const ends = [predicted, truth].flatMap(centralRange);
  const low = Math.min(...ends);
  const step = (Math.max(...ends) - low) / CELLS || 1;
  const cellOf = (value: number) => Math.max(0, Math.min(CELLS - 1, Math.floor((value - low) / step)));
  const masses = new Float64Array(CELLS ** 2);
  for (const [row, value] of predicted.entries())
    masses[cellOf(value) * CELLS + cellOf(truth[row])] += weights?.[row] ?? 1;
  const most = Math.max(...masses);
  const cells = [...masses].flatMap((mass, at) => {
    const [x, y] = [low + step * Math.floor(at / CELLS), low + step * (at % CELLS)];
    return mass > 0
      ? [{ x, y, x2: x + step, y2: y + step, shade: Number((0.12 + 0.88 * Math.sqrt(mass / most)).toFixed(2)) }]
      : [];
  });
  const domain = [low, low + CELLS * step] as const;
  const at = { x: position("x", { title: "Predicted", domain }), y: position("y", { title: "True", domain }) };
  const chart = await draw("True against predicted amounts", [
    {
      data: { values: cells },
      mark: { type: "rect", color: colourOf(0) },
      encoding: {
        ...at,
        x2: { field: "x2" },
        y2: { field: "y2" },
        opacity: { field: "shade", type: "quantitative", scale: null },
      },
    },
    {
      data: { values: domain.map((x) => ({ x, y: x })) },
      mark: { type: "line", strokeWidth: 1, ...REFERENCE },
      encoding: at,
    },
  ]);
  return html`${chart}${legend([
    [areaKey(colourOf(0), 0.6), "Rows"],
    [lineKey(REFERENCE, 1), "No error"],
  ])}`;
}
