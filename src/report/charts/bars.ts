import type { Html } from "../html.js";
import { shortened } from "../words.js";
import { type Axis, draw, position } from "./draw.js";
import { colourOf, MUTED } from "./look.js";

export interface Bar {
  readonly name: string;
  readonly value: number;
}

const ROW_HEIGHT = 24;
const LETTER_WIDTH = 7;

/** One named bar for each row. A sign shows in both the side and the colour. */
export function barChart(bars: readonly Bar[], axis: Axis): Promise<Html> {
  const values = bars.map(({ name, value }, row) => ({ name: shortened(name), value, row }));
  const left = 14 + LETTER_WIDTH * Math.max(...values.map(({ name }) => name.length));
  // Names may repeat once they are shortened, so the rows are placed by their numbers.
  const y = { field: "row", type: "ordinal", axis: null, scale: { paddingInner: 0.35, paddingOuter: 0.2 } } as const;
  const across = position("value", { ...axis, zero: true });
  const x = { ...across, stack: null, axis: { ...across.axis, tickCount: 4 } };
  const side = (sign: number, series: number) => ({
    data: { values: values.filter(({ value }) => sign * value > 0) },
    mark: { type: "bar", color: colourOf(series) } as const,
    encoding: { x, y },
  });
  return draw(
    `${axis.title}: ${values.map(({ name }) => name).join(", ")}`,
    [
      side(1, 0),
      side(-1, 1),
      { data: { values: [{ value: 0 }] }, mark: { type: "rule", color: MUTED }, encoding: { x } },
      { data: { values }, mark: { type: "text", align: "right", x: -10 }, encoding: { y, text: { field: "name" } } },
    ],
    { height: ROW_HEIGHT * bars.length, padding: { left } },
  );
}
