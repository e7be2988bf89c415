// What the page says of a scene, in words and legends.
import { areaKey, legend, lineKey } from "../../report/charts/legend.js";
import { colourOf, INK, MUTED, REFERENCE } from "../../report/charts/look.js";
import { html } from "../../report/html.js";
import { number } from "../../report/words.js";
import { byId, say } from "../dom.js";
import type { UsefulNu } from "./advice.js";
import type { Scene } from "./scene.js";
import { FIRST, SECOND } from "./side-charts.js";
import type { SceneTask } from "./tasks.js";

const capitalised = (word: string) => word[0].toUpperCase() + word.slice(1);

function showAdvice({ advice, outcome }: Scene): void {
  const finding = outcome?.status === "optimal" ? "The optimum gives every point the same class. " : "";
  byId("advice").hidden = !advice;
  byId("explanation").textContent = advice ? finding + advice.cause : "";
  say(byId("remedy"), advice?.remedy?.name);
}

function showFigures({ outcome, fit }: Scene, { words, fills }: SceneTask): void {
  const figures = {
    status: outcome && capitalised(outcome.status),
    "errors-name": words.errors,
    errors: fit && (fills.length > 0 ? `${fit.errors} of ${fit.margins.length}` : number(fit.errors)),
    support: fit && `${fit.support.length}`,
    objective: outcome && number(outcome.objective, 6),
    gap: outcome && fit && number(outcome.gap, 1),
    time: outcome && `${number(outcome.milliseconds, 2)} ms`,
  };
  for (const [id, text] of Object.entries(figures)) byId(id).textContent = text ?? "–";
  byId<HTMLDataElement>("objective").value = String(outcome?.objective ?? "");
}

const dot = (radius: number, fill: string) =>
  html`<circle cx="12" cy="6" r="${radius}" fill="${fill}" stroke="${MUTED}"/>`;

const shownLegends = new Map<string, string>();

function showLegends({ fit, hulls }: Scene, { words }: SceneTask, sizedByWorstCase: boolean): void {
  const when = <Entry>(shown: unknown, entry: Entry) => (shown ? [entry] : []);
  const legends = {
    plane: [
      [dot(5, MUTED), sizedByWorstCase ? "Size: π" : "Size: λ"] as const,
      [dot(3, "none"), "No weight"] as const,
      [lineKey({ stroke: INK }), words.line] as const,
      ...when(fit?.band, [lineKey({ stroke: MUTED, strokeDash: [5, 4] }, 1), words.band] as const),
      ...when(hulls, [html`<g stroke="${colourOf(0)}">${areaKey(colourOf(0), 0.4)}</g>`, "Reduced hull"] as const),
      ...when(fit?.nearest, [html`<path d="M12 0l6 6-6 6-6-6z" fill="${INK}"/>`, "Nearest points"] as const),
    ],
    balls: [
      [lineKey(FIRST), "Norm"],
      [lineKey(SECOND), "Dual"],
      [lineKey(REFERENCE, 1), "Circle"],
    ] as const,
    weights: [
      [lineKey(FIRST), "λ"] as const,
      ...when(fit?.worstCase, [lineKey(SECOND), "π"] as const),
      [lineKey(REFERENCE, 1), "Even share"] as const,
    ],
  };
  for (const [id, entries] of Object.entries(legends)) {
    const { markup } = legend(entries);
    if (shownLegends.get(id) !== markup) byId(`${id}-legend`).innerHTML = markup;
    shownLegends.set(id, markup);
  }
}

const rangeOf = ({ from, to }: UsefulNu) =>
  from <= to ? `Useful from ${from} to ${to}` : "No ν gives these points a straight boundary";

export function showReadout(scene: Scene, task: SceneTask, sizedByWorstCase: boolean): void {
  const { usefulNu, fit } = scene;
  say(byId("nu-range"), usefulNu && rangeOf(usefulNu));
  byId("no-weights").hidden = fit !== undefined;
  byId("size-field").hidden = !fit?.worstCase;
  showAdvice(scene);
  showFigures(scene, task);
  showLegends(scene, task, sizedByWorstCase);
}
