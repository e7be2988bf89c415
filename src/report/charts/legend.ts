// Legends are HTML, so that they wrap on a narrow screen.
import { type Html, html } from "../html.js";

export const lineKey = ({ stroke, strokeDash = [] }: { stroke: string; strokeDash?: readonly number[] }, width = 2) =>
  html`<path d="M0 6H24" stroke="${stroke}" stroke-width="${width}" stroke-dasharray="${strokeDash.join(" ") || "none"}"/>`;

export const areaKey = (fill: string, opacity = 1) =>
  html`<rect x="4" width="16" height="12" fill="${fill}" opacity="${opacity}"/>`;

export const legend = (entries: readonly (readonly [key: Html, name: string])[]) =>
  html`<ul class="legend">${entries.map(
    ([key, name]) => html`<li><svg viewBox="0 0 24 12" aria-hidden="true">${key}</svg>${name}</li>`,
  )}</ul>`;
