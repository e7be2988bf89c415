// What the page says of a scene, in words and legends.
import { areaKey, legend, lineKey } from "../../report/charts/legend.js";
import { colourOf, INK, MUTED, REFERENCE } from "../../report/charts/look.js";
import { html } from "../../report/html.js";
import { number } from "../../report/words.js";
import type { NuRange } from "../../solver/useful-nu.js";
import { byId, say } from "../dom.js";
import type { Scene } from "./scene.js";
import { FIRST, SECOND } from "./side-charts.js";

const sentence = (text: string) => `${/^(w|ν) /.test(text) ? text : text[0].toUpperCase() + text.slice(1)}.`;

/** Rounded inwards, so that what is shown lies in the range. */
const lowest = ({ min }: NuRange) => Math.ceil(1000 * min - 1e-6) / 1000 + 0;
const highest = ({ max }: NuRange) => Math.floor(1000 * max + 1e-6) / 1000;

/** Why there is no boundary, or no proof. Where the hulls are drawn, they show the reason. */
function explanation({ outcome, nuRange }: Scene): string {
  if (!outcome) return "Click in the plane to add points of both classes.";
  const { status, reason } = outcome;
  if (!reason) return "";
  if (nuRange && status === "unbounded")
    return `ν is too large. The smaller class cannot fill half of it, so its reduced hull is empty and the risk falls without end. Lower ν to ${highest(nuRange)} or less.`;
  if (nuRange && status === "trivial" && nuRange.min < nuRange.max * (1 - 1e-6))
    return `ν is too small. The reduced hulls overlap, so no line does better than w = 0. Raise ν above ${lowest(nuRange)} to pull them apart.`;
  return sentence(reason);
}

const STATUSES = {
  optimal: "Optimal",
  trivial: "Trivial",
  unbounded: "Unbounded",
  stopped: "Stopped",
  stalled: "Stalled",
};

function showFigures({ outcome, classification }: Scene): void {
  const figures = {
    status: outcome && STATUSES[outcome.status],
    objective: outcome && number(outcome.objective, 6),
    gap: outcome && classification && number(outcome.gap, 1),
    support: classification && `${classification.support.length} of ${classification.margins.length}`,
    errors: classification && `${classification.margins.filter((margin) => margin < 0).length}`,
    time: outcome && `${number(outcome.milliseconds, 2)} ms`,
  };
  for (const [id, text] of Object.entries(figures)) byId(id).textContent = text ?? "–";
  byId<HTMLDataElement>("objective").value = String(outcome?.objective ?? "");
}

const dot = (radius: number, fill: string) =>
  html`<circle cx="12" cy="6" r="${radius}" fill="${fill}" stroke="${MUTED}"/>`;

const shownLegends = new Map<string, string>();

function showLegends({ classification, hulls }: Scene, sizedByWorstCase: boolean): void {
  const when = <Entry>(shown: unknown, entry: Entry) => (shown ? [entry] : []);
  const hasMargin = classification && classification.support.length < classification.margins.length;
  const legends = {
    plane: [
      [dot(5, MUTED), sizedByWorstCase ? "Point (size: π)" : "Support vector (size: λ)"] as const,
      [dot(3, "none"), "No weight"] as const,
      [lineKey({ stroke: INK }), "Boundary"] as const,
      ...when(hasMargin, [lineKey({ stroke: MUTED, strokeDash: [5, 4] }, 1), "Margin"] as const),
      ...when(hulls, [html`<g stroke="${colourOf(0)}">${areaKey(colourOf(0), 0.4)}</g>`, "Reduced hull"] as const),
      ...when(classification?.nearest, [html`<path d="M12 0l6 6-6 6-6-6z" fill="${INK}"/>`, "Nearest points"] as const),
    ],
    balls: [
      [lineKey(FIRST), "Norm"],
      [lineKey(SECOND), "Dual"],
      [lineKey(REFERENCE, 1), "Circle"],
    ] as const,
    weights: [
      [lineKey(FIRST), "λ"] as const,
      ...when(classification?.worstCase, [lineKey(SECOND), "π"] as const),
      [lineKey(REFERENCE, 1), "Even share"] as const,
    ],
  };
  for (const [id, entries] of Object.entries(legends)) {
    const { markup } = legend(entries);
    if (shownLegends.get(id) !== markup) byId(`${id}-legend`).innerHTML = markup;
    shownLegends.set(id, markup);
  }
}

export function showReadout(scene: Scene, sizedByWorstCase: boolean): void {
  const { nuRange, classification } = scene;
  say(byId("explanation"), explanation(scene));
  say(byId("nu-range"), nuRange && `Useful range: ${lowest(nuRange)} < ν ≤ ${highest(nuRange)}`);
  byId("no-weights").hidden = classification !== undefined;
  byId("size-field").hidden = !classification?.worstCase;
  showFigures(scene);
  showLegends(scene, sizedByWorstCase);
}
