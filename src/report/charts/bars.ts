import { sum } from "../../linalg/arrays.js";
import type { Html } from "../html.js";
import { isolated, shortened } from "../words.js";
import { type Axis, draw, position } from "./draw.js";
import { colourOf, INK, MUTED } from "./look.js";

export interface Bar {
  readonly name: string;
  readonly value: number;
  /** A value to compare with, drawn as a tick. */
  readonly reference?: number;
}

/** That of a table's row, since a table often stands beside the bars. */
const ROW_HEIGHT = 27;
const [MOST_LETTERS, MOST_WIDTH] = [26, 180];

/** A generous guess, in pixels, since the reader's font is unknown. */
const widthOf = (name: string) =>
  sum(
    [...name].map((letter) =>
      /[MW@%…]|[\u2e00-\u{10ffff}]/u.test(letter) ? 12.5 : /[\p{Lu}mw]/u.test(letter) ? 9.5 : 6.6,
    ),
  );

function fitted(name: string): string {
  let letters = MOST_LETTERS;
  while (widthOf(shortened(name, letters)) > MOST_WIDTH) letters--;
  return shortened(name, letters);
}

/** One named bar for each row. A sign shows in both the side and the colour. */
export function barChart(bars: readonly Bar[], axis: Axis): Promise<Html> {
  const values = bars.map(({ name, value, reference }, row) => ({
    name: isolated(fitted(name)),
    value,
    reference,
    row,
  }));
  const left = 16 + Math.max(...values.map(({ name }) => widthOf(name)));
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
      {
        data: {
          values: values.flatMap(({ reference, row }) => (reference === undefined ? [] : [{ value: reference, row }])),
        },
        mark: { type: "tick", color: INK, opacity: 1, thickness: 2, size: ROW_HEIGHT - 4 },
        encoding: { x, y },
      },
      { data: { values }, mark: { type: "text", align: "right", x: -10 }, encoding: { y, text: { field: "name" } } },
    ],
    { height: ROW_HEIGHT * bars.length, padding: { left } },
  );
}
