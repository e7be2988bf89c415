// The Explore view: every change is solved in the worker and drawn.
import { byId, download, urlFields } from "../dom.js";
import { startWorker } from "../start-worker.js";
import { fieldsOf, type State, stateOf } from "./address.js";
import { attachControls } from "./controls.js";
import { attachEditor } from "./editor.js";
import { planeChart } from "./plane-chart.js";
import { pointsOf } from "./points.js";
import { showReadout } from "./readout.js";
import type { Scene } from "./scene.js";
import { normOf, type Settings, settingsOf, specOf } from "./settings.js";
import { ballsChart, weightsChart } from "./side-charts.js";
import { codeOf, commandOf, csvOf } from "./snippets.js";
import { SCENES } from "./tasks.js";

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
  const view = byId("explore-view");
  const [plane, showBalls, showWeights] = [
    planeChart(byId("plane")),
    ballsChart(byId("balls")),
    weightsChart(byId("weights")),
  ];
  const sizeByWorstCase = byId<HTMLInputElement>("size-by-worst-case");
  const worker = startWorker();
  let state = stateOf(urlFields());
  /** The states before each change of the points. */
  const earlier: State[] = [];
  let drawn: { state: State; scene: Scene; weights?: Float64Array } | undefined;
  let urlTimer = 0;

  async function draw(solved: State, scene: Scene): Promise<void> {
    const { fit } = scene;
    const worstCase = solved.sizedByWorstCase ? fit?.worstCase : undefined;
    const support = new Set(fit?.support);
    const weights = worstCase ?? fit?.dual.map((weight, i) => (support.has(i) ? weight : 0));
    const newNorm = !drawn || JSON.stringify(normOf(drawn.state.settings)) !== JSON.stringify(normOf(solved.settings));
    drawn = { state: solved, scene, weights };
    const task = SCENES[solved.settings.task];
    plane.showScene(scene, task);
    showPoints();
    showReadout(scene, task, worstCase !== undefined);
    const spec = specOf(solved.settings, solved.points.length);
    byId("code").textContent = codeOf(spec, task, solved.points);
    byId("command").textContent = commandOf(spec, task);
    await Promise.all([plane.draw(), showWeights(task.words.margin, fit), newNorm && showBalls(scene.balls)]);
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
        const cause = `The solve failed: ${(error as Error).message}.`;
        await draw(solved, { balls: { norm: [], dual: [] }, advice: { cause } });
        drawn = undefined;
      }
    }
    view.ariaBusy = "false";
  }

  function update(change: Partial<State>): void {
    state = { ...state, ...change };
    catchUp();
    if (change.points) showPoints().runAsync();
    showSettings(state.settings);
    sizeByWorstCase.checked = state.sizedByWorstCase;
    byId<HTMLButtonElement>("undo").disabled = earlier.length === 0;
    const link = byId<HTMLAnchorElement>("explore-link");
    link.hash = fieldsOf(state).toString();
    clearTimeout(urlTimer);
    urlTimer = window.setTimeout(() => view.hidden || history.replaceState(null, "", link.hash), URL_DELAY);
  }

  function changeSettings(change: Partial<Settings> = {}): void {
    const { task } = change;
    const settings = task ? settingsOf((name) => (name === "task" ? task : null)) : { ...state.settings, ...change };
    const replacesPoints = task || change.set;
    if (replacesPoints) earlier.push(state);
    update({ settings, ...(replacesPoints && { points: pointsOf(settings.set), edited: false }) });
  }

  function undo(): void {
    const { points, edited, settings } = earlier.pop() ?? state;
    const sameTask = settings.task === state.settings.task;
    update({ points, edited, settings: sameTask ? { ...state.settings, set: settings.set } : settings });
  }

  const showSettings = attachControls(changeSettings);
  attachEditor(byId("plane"), {
    points: () => state.points,
    tool() {
      const value = view.querySelector<HTMLInputElement>("[name=tool]:checked")?.value;
      return value ? Number(value) : undefined;
    },
    onEdit(points, continued) {
      if (!continued) earlier.push(state);
      update({ points, edited: true });
    },
    onCursor: (cursor) => plane.showCursor(cursor).runAsync(),
  });
  sizeByWorstCase.addEventListener("change", () => update({ sizedByWorstCase: sizeByWorstCase.checked }));
  byId("remedy").addEventListener("click", () => changeSettings(drawn?.scene.advice?.remedy?.change));
  byId("reset-points").addEventListener("click", () => changeSettings({ set: state.settings.set }));
  byId("undo").addEventListener("click", undo);
  addEventListener(
    "keydown",
    ({ key, ctrlKey, metaKey }) => key === "z" && (ctrlKey || metaKey) && !view.hidden && undo(),
  );
  byId("download-points").addEventListener("click", () =>
    download("points.csv", csvOf(SCENES[state.settings.task], state.points), "text/csv"),
  );
  for (const id of ["code", "command"]) attachCopying(id);
  addEventListener("hashchange", () => view.hidden || update(stateOf(urlFields())));
  update({});
}
