// A heat map is a table, so that its headings stay text that wraps, prints and can be read aloud.
import { type Content, html } from "../html.js";

export interface Cell {
  /** From −1 to 1. The sign picks the colour. */
  readonly shade: number;
  readonly content: Content;
}

/** Up to this many columns have level headings. */
export const FEW_COLUMNS = 3;

export function heatMap(down: readonly string[], across: readonly string[], cellAt: (i: number, j: number) => Cell) {
  const cell = ({ shade, content }: Cell) =>
    html`<td class="${shade < 0 ? "low" : "high"}" style="--shade: ${Math.round(100 * Math.abs(shade))}%">${content}</td>`;
  return html`<div class="scroll"><table class="heat${across.length > FEW_COLUMNS && " many"}" style="--columns: ${across.length}">
<thead><tr><td></td>${across.map((name) => html`<th scope="col"><span>${name}</span></th>`)}</tr></thead>
<tbody>${down.map((name, i) => html`<tr><th scope="row">${name}</th>${across.map((_, j) => cell(cellAt(i, j)))}</tr>`)}</tbody>
</table></div>`;
}
