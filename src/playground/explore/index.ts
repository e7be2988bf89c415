// The Explore view: every change is solved in the worker and drawn.
import { byId, download, say, urlFields } from "../dom.js";
import { startWorker } from "../start-worker.js";
import { fieldsOf, type State, stateOf } from "./address.js";
import { attachControls } from "./controls.js";
import { attachEditor } from "./editor.js";
import { planeChart } from "./plane-chart.js";
import { type Point, pointsOf } from "./points.js";
import { showReadout } from "./readout.js";
import type { Scene } from "./scene.js";
import { normOf, specOf } from "./settings.js";
import { ballsChart, weightsChart } from "./side-charts.js";
import { codeOf, commandOf, csvOf } from "./snippets.js";

/** Browsers limit how often a page may rewrite its URL. */
const URL_DELAY = 250;

function attachCopying(id: string): void {
  const [button, source] = [byId(`copy-${id}`), byId(id)];
  const name = button.textContent;
  button.addEventListener("click", async () => {
    // A page without https has no clipboard, and the user may refuse it.
    const copied = await navigator.clipboard?.writeText(source.textContent ?? "").then(
      () => true,
      () => false,
    );
    if (!copied) getSelection()?.selectAllChildren(source);
    button.textContent = copied ? "Copied" : "Selected";
    setTimeout(() => button.replaceChildren(name ?? ""), 1500);
  });
}

export function startExplore(): void {
  const [view, worker] = [byId("explore-view"), startWorker()];
  const [plane, showBalls, showWeights] = [
    planeChart(byId("plane")),
    ballsChart(byId("balls")),
    weightsChart(byId("weights")),
  ];
  const sizeByWorstCase = byId<HTMLInputElement>("size-by-worst-case");
  let state = stateOf(urlFields());
  let drawn: { state: State; weights?: Float64Array } | undefined;
  let urlTimer = 0;

  async function draw(solved: State, scene: Scene): Promise<void> {
    const { classification } = scene;
    const worstCase = sizeByWorstCase.checked ? classification?.worstCase : undefined;
    const support = new Set(classification?.support);
    const weights = worstCase ?? classification?.dual.map((weight, i) => (support.has(i) ? weight : 0));
    const newNorm = !drawn || JSON.stringify(normOf(drawn.state.settings)) !== JSON.stringify(normOf(solved.settings));
    drawn = { state: solved, weights };
    plane.showScene(scene);
    showPoints();
    showReadout(scene, worstCase !== undefined);
    const spec = specOf(solved.settings, solved.points.length);
    byId("code").textContent = codeOf(spec, solved.points);
    byId("command").textContent = commandOf(spec);
    await Promise.all([plane.draw(), showWeights(classification), newNorm && showBalls(scene.balls)]);
  }

  /** The points follow the pointer at once, with the weights of the last solve while those still fit. */
  const showPoints = () =>
    plane.showPoints(state.points, drawn?.state.points.length === state.points.length ? drawn.weights : undefined);

  /** One solve runs at a time, and the next takes the newest state, so that a slow one builds no queue. */
  async function catchUp(): Promise<void> {
    if (view.ariaBusy === "true") return;
    view.ariaBusy = "true";
    for (let solved: State | undefined; solved !== state; ) {
      solved = state;
      const { settings, points } = solved;
      try {
        await draw(solved, await worker.call((work) => work.sceneOf(settings, points)));
      } catch (error) {
        await draw(solved, { balls: { norm: [], dual: [] } });
        drawn = undefined;
        say(byId("explanation"), `error: ${(error as Error).message}`);
      }
    }
    view.ariaBusy = "false";
  }

  function update(change: Partial<State>): void {
    state = { ...state, ...change };
    catchUp();
    showSettings(state.settings);
    const link = byId<HTMLAnchorElement>("explore-link");
    link.hash = fieldsOf(state).toString();
    clearTimeout(urlTimer);
    urlTimer = window.setTimeout(() => view.hidden || history.replaceState(null, "", link.hash), URL_DELAY);
  }

  const showSettings = attachControls((change) =>
    update({
      settings: { ...state.settings, ...change },
      ...(change.set && { points: pointsOf(change.set), edited: false }),
    }),
  );
  attachEditor(byId("plane"), {
    points: () => state.points,
    tool: () => Number(view.querySelector<HTMLInputElement>("[name=tool]:checked")?.value) as Point["label"] | 0,
    onEdit(points) {
      update({ points, edited: true });
      showPoints().runAsync();
    },
    onCursor: (cursor) => plane.showCursor(cursor).runAsync(),
  });
  sizeByWorstCase.addEventListener("change", () => update({}));
  byId("reset-points").addEventListener("click", () => update({ points: pointsOf(state.settings.set), edited: false }));
  byId("download-points").addEventListener("click", () => download("points.csv", csvOf(state.points), "text/csv"));
  for (const id of ["code", "command"]) attachCopying(id);
  addEventListener("hashchange", () => view.hidden || update(stateOf(urlFields())));
  update({});
}
