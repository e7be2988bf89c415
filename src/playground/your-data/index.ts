// The Your data view: every change makes a new state, which is drawn, and the worker supplies the answers that it lacks.
import { proxy } from "comlink";
import { render } from "lit-html";
import { byId } from "../dom.js";
import { startWorker } from "../start-worker.js";
import { problemOf } from "./problem.js";
import { remember, remembered, savedPartsOf } from "./session.js";
import { type Answer, answerTo, EMPTY, inputsOf, type Job, nextJob, type Slot, type State, stands } from "./state.js";
import { type Actions, viewOf } from "./view.js";

const STARTING: Record<Job, string> = {
  preview: "reading",
  model: "training",
  report: "drawing the report",
  predictions: "scoring",
};

/** A model file names its format first, unless a tool has sorted its keys, so this much of a JSON file is searched. */
const SEARCHED_BYTES = 2 ** 27;

const isModelFile = async (file: File) =>
  /"format"\s*:\s*"risksvm-model"/.test(await file.slice(0, /\.json$/i.test(file.name) ? SEARCHED_BYTES : 200).text());

export function startYourData(): void {
  const view = byId("your-data-view");
  let state: State = { ...EMPTY, order: remembered() };
  let worker: ReturnType<typeof startWorker> | undefined;
  let filesOpened = 0;
  let survivesReload = true;

  function show(next: State): void {
    const [before, after] = [savedPartsOf(state), savedPartsOf(next)];
    if (before.json !== after.json || before.page !== after.page) survivesReload = remember(after);
    state = next;
    view.ariaBusy = String(nextJob(state) !== undefined);
    render(viewOf(state, actions), view);
  }

  function cancel(): void {
    worker?.stop();
    worker = undefined;
  }

  async function ask(job: Job): Promise<Answer<unknown>> {
    const { answers, running, ...inputs } = state;
    const request = { ...inputs, json: answerTo(state, "model")?.value?.json };
    const onProgress = (text: string, share: number) =>
      state.running?.job === job && show({ ...state, running: { job, text, share } });
    worker ??= startWorker();
    try {
      return await worker.call((work) => work.answer(job, request, proxy(onProgress)));
    } catch (error) {
      cancel();
      return (error as Error).name === "AbortError"
        ? { notices: ["Cancelled."] }
        : { problem: problemOf(error), notices: [] };
    }
  }

  /** One job runs at a time, until the state lacks no answer. */
  async function catchUp(): Promise<void> {
    for (let job = nextJob(state); job && !state.running; job = nextJob(state)) {
      const inputs = inputsOf(state, job) ?? [];
      show({ ...state, running: { job, text: STARTING[job] } });
      const answer = await ask(job);
      const answers = { ...state.answers, ...(stands(state, job, inputs) && { [job]: { ...answer, inputs } }) };
      show({ ...state, answers, running: undefined });
    }
  }

  function update(change: Partial<State>): void {
    const { order, running } = state;
    show({ ...state, ...change });
    if (running?.job === "model" && state.order !== order) cancel();
    catchUp();
  }

  async function open(slot: Slot, file: File): Promise<void> {
    view.ariaBusy = "true";
    // A new table or a new model starts the page afresh.
    const fresh = {
      ...EMPTY,
      training: undefined,
      heldOut: undefined,
      scoring: undefined,
      order: undefined,
      by: undefined,
    };
    if (await isModelFile(file).catch(() => false)) return update({ ...fresh, order: { file } });
    // Files from one place tend to be written alike.
    const { sheet, ...reading } = (slot !== "training" && state.training?.reading) || {};
    update({ ...(slot === "training" && fresh), [slot]: { id: ++filesOpened, file, reading } });
  }

  const actions: Actions = {
    update,
    open,
    cancel,
    async openExample() {
      view.ariaBusy = "true";
      await open("training", new File([await (await fetch("loans.csv")).blob()], "loans.csv"));
    },
  };

  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    const field = event.target instanceof Element ? event.target.closest<HTMLElement>("[data-slot]") : null;
    byId("your-data-link").click();
    open((field?.dataset.slot as Slot | undefined) ?? "training", file);
  });
  addEventListener("beforeunload", (event) => survivesReload || event.preventDefault());
  update({});
}
