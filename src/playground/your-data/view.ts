// The view of a state, in three steps: the table, the training, and the model at work.
import { html, nothing } from "lit-html";
import { keyed } from "lit-html/directives/keyed.js";
import { isolated, percent } from "../../report/words.js";
import { counted } from "../../wording.js";
import { download } from "../dom.js";
import { DECISION, METHOD, READING, ROLES, SCORING, TARGET, TRAINING, valuesOf } from "./fields.js";
import { capitalised, controls, excerptTable, type Form, fileButton, noticeList, problemBox, select } from "./parts.js";
import type { Preview } from "./preview.js";
import { answerTo, type Job, pageOf, type Slot, type Source, type State, withRole } from "./state.js";

export interface Actions {
  update(change: Partial<State>): void;
  open(slot: Slot, file: File): void;
  openExample(): void;
  cancel(): void;
}

/** Excel takes a CSV file for UTF-8 only if it starts with this. */
const BYTE_ORDER_MARK = "\ufeff";

const readingForm = (slot: Slot, source: Source, { update }: Actions): Form => ({
  fields: slot === "training" ? READING : SCORING,
  chosen: source.reading,
  onChange: (reading) => update({ [slot]: { ...source, reading } }),
});

const trainingForm = ({ setup, answers }: State, { update }: Actions): Form => ({
  fields: TRAINING,
  chosen: setup.values,
  facts: answers.preview?.value,
  onChange: (values) => update({ setup: { ...setup, values } }),
});

const roleSetter =
  ({ setup }: State, { update }: Actions) =>
  (column: string, role: string) =>
    update({ setup: withRole(setup, column, role) });

const readingControls = (form: Form) =>
  html`<details><summary>How the file is read</summary><div class="fields">${controls(form)}</div></details>`;

function progress({ running }: State, { cancel }: Actions, job: Job) {
  if (running?.job !== job) return nothing;
  return html`<div class="running">
    <progress aria-label="Progress" value=${running.share ?? nothing}></progress>
    <span class="note">${capitalised(running.text)}</span>
    <button type="button" @click=${cancel}>Cancel</button>
  </div>`;
}

function columnsTable(state: State, actions: Actions, preview: Preview) {
  const { excerpt, kinds, problem } = preview;
  const { label } = valuesOf(TARGET, state.setup.values, preview);
  const roles = Object.entries(ROLES).map(([key, { name }]) => [key, name] as const);
  const role = (j: number) => {
    const [column, { kind, reason }] = [excerpt.columns[j], kinds[j]];
    if (column === label) return html`<span class="target">Answers</span>`;
    const chosen = state.setup.roles.get(column) ?? "";
    const detected = chosen ? "Detect" : reason ? "Left out" : capitalised(kind);
    const onChange = (next: string) => roleSetter(state, actions)(column, next);
    return select(
      [["", detected], ...roles.filter(([, name]) => name !== detected)],
      chosen,
      onChange,
      `Role of ${column}`,
    );
  };
  const leftOut = kinds.flatMap(({ reason }, j) =>
    reason ? [`"${excerpt.columns[j]}" is left out, as it is ${reason}`] : [],
  );
  return html`${excerptTable("The first rows", excerpt, role, problem)}${noticeList(leftOut.slice(0, 5))}`;
}

function tableStep(state: State, actions: Actions) {
  const { training, order, answers } = state;
  const choose = fileButton("Choose a file", (file) => actions.open("training", file));
  if (!training)
    return html`<div class="drop ${order ? "" : "first"}">
      <h2>Drop a table here, or a saved model</h2>
      <p class="note">CSV, Excel, Parquet, JSON Lines or LIBSVM. It is read and trained on in this browser, and sent nowhere.</p>
      <div class="toolbar">${choose}<button type="button" @click=${actions.openExample}>Try the example</button></div>
    </div>`;
  // The last preview stays while the next is made, so that a control keeps its place and the focus.
  const { value: preview, problem = preview?.problem, notices } = answers.preview ?? {};
  const reading = readingForm("training", training, actions);
  return html`<section class="step" id="table-step">
    <div class="toolbar"><h2><bdi>${training.file.name}</bdi> <span>${preview?.summary}</span></h2>${choose}</div>
    ${answers.preview ? nothing : progress(state, actions, "preview")}
    ${problemBox(problem, [reading, trainingForm(state, actions)], roleSetter(state, actions))}
    ${preview && columnsTable(state, actions, preview)}${noticeList(notices)}${readingControls(reading)}
  </section>`;
}

function trainingStep(state: State, actions: Actions) {
  const { training, setup, order, running, answers } = state;
  const preview = answers.preview?.value;
  if (!training || !preview) return nothing;
  const form = trainingForm(state, actions);
  const { positive } = valuesOf(TRAINING, setup.values, preview);
  const rare = preview.inferred.rule !== undefined;
  const model = answerTo(state, "model");
  const outdated = model?.value && order && "setup" in order && (order.setup !== setup || order.training !== training);
  // The button stays enabled and keeps the focus, so that a second Enter does nothing.
  const idle = (order !== undefined && !model) || preview.problem !== undefined;
  return html`<section class="step" id="training-step">
    <h2>What to learn</h2>
    <div class="fields">${controls(form, Object.keys({ ...TARGET, ...DECISION }))}</div>
    ${rare ? html`<p class="note">Only ${percent(Number(preview.rate))} of the rows are “<bdi>${positive}</bdi>”, so flagging only the likely ones would catch few of them.</p>` : nothing}
    <div class="fields">
      ${controls(form, Object.keys(METHOD))}
      <button id="train" class="primary" type="button" aria-disabled=${idle}
        @click=${() => idle || actions.update({ order: { training, setup } })}>Train</button>
    </div>
    ${progress(state, actions, "model")}
    ${outdated && !running ? html`<p class="note">The model below was trained before these choices. Train again to use them.</p>` : nothing}
    ${problemBox(model?.problem, [readingForm("training", training, actions), form], roleSetter(state, actions))}
    ${noticeList(model?.notices.filter((notice) => !answers.preview?.notices.includes(notice)))}
  </section>`;
}

const USES = {
  heldOut: {
    job: "report",
    title: "Test it",
    hint: "on rows with known answers that it has not seen.",
    button: "Choose held-out rows",
  },
  scoring: {
    job: "predictions",
    title: "Use it",
    hint: "on new rows, which need no answers.",
    button: "Choose rows to score",
  },
} as const;

function fileField(state: State, actions: Actions, slot: keyof typeof USES) {
  const [source, { job, title, hint, button }] = [state[slot], USES[slot]];
  const [answer, form] = [answerTo(state, job), source && readingForm(slot, source, actions)];
  return html`<div class="drop" data-slot=${slot}>
    <p><b>${title}</b> ${hint}</p>
    <div class="toolbar">${
      source
        ? html`<bdi>${source.file.name}</bdi>
          <button type="button" aria-label="Remove ${source.file.name}" @click=${() => actions.update({ [slot]: undefined })}>Remove</button>`
        : fileButton(button, (file) => actions.open(slot, file))
    }</div>
    ${progress(state, actions, job)}${problemBox(answer?.problem, form ? [form] : [])}${noticeList(answer?.notices)}
    ${form && readingControls(form)}
  </div>`;
}

function predictionsPart(state: State) {
  const predictions = answerTo(state, "predictions")?.value;
  if (!predictions) return nothing;
  const save = () => download("predictions.csv", BYTE_ORDER_MARK + predictions.csv, "text/csv");
  return html`<div class="toolbar">
      <h3>Predictions <span>${counted(predictions.rows, "row")}</span></h3>
      <button class="primary" type="button" @click=${save}>Save the predictions</button>
    </div>
    ${excerptTable("The first predictions", predictions.excerpt)}`;
}

/** The frame grows with the report, so that the page has one scroll bar. */
function followHeight({ target }: Event): void {
  const frame = target as HTMLIFrameElement;
  const body = frame.contentDocument?.body;
  if (body) new ResizeObserver(() => frame.style.setProperty("height", `${body.offsetHeight + 2}px`)).observe(body);
}

function reportPart(state: State, { update }: Actions, page: string) {
  const columns = state.answers.preview?.value?.columns.map((name) => [name, name] as const);
  return html`<div class="toolbar">
      <h3>Report</h3>
      ${columns && select([["", "No groups"], ...columns.map(([key, name]) => [key, `By ${name}`] as const)], state.by ?? "", (by) => update({ by }), "Results by group")}
      <button type="button" ?disabled=${!page} @click=${() => download("report.html", page, "text/html")}>Save the report</button>
    </div>
    ${page && keyed(page, html`<iframe id="report" title="The model report" sandbox="allow-same-origin" srcdoc=${page} @load=${followHeight}></iframe>`)}`;
}

function modelStep(state: State, actions: Actions) {
  const { order, training, heldOut } = state;
  const { value: model, problem } = answerTo(state, "model") ?? {};
  if (!order || !model) return training ? nothing : problemBox(problem, []);
  const page = pageOf(state);
  const origin = "file" in order ? order.file.name : `trained on ${order.training.file.name}`;
  return html`<section class="step" id="model-step">
    <div class="toolbar">
      <h2>The model <span><bdi>${origin}</bdi></span></h2>
      <button class="primary" type="button" @click=${() => download("model.json", model.json, "application/json")}>Save the model</button>
    </div>
    <div class="uses">${fileField(state, actions, "heldOut")}${fileField(state, actions, "scoring")}</div>
    ${predictionsPart(state)}
    ${
      page || training || heldOut
        ? reportPart(state, actions, page ?? "")
        : html`<dl class="account">${model.description.map(([heading, text]) => html`<dt>${heading}</dt><dd>${isolated(text)}</dd>`)}</dl>`
    }
  </section>`;
}

export const viewOf = (state: State, actions: Actions) =>
  [tableStep, trainingStep, modelStep].map((step) => step(state, actions));
