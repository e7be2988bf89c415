// The Your data view: open a file, train on it, read the report and keep the model.
import { proxy } from "comlink";
import { count, number } from "../../report/words.js";
import type { FitOptions } from "../../tasks/options.js";
import { byId, download, fillChoices, say } from "../dom.js";
import { startWorker } from "../start-worker.js";
import type { News, Order } from "./training.js";

const MOST_NOTICES = 20;

const select = (id: string) => byId<HTMLSelectElement>(id);
const input = (id: string) => byId<HTMLInputElement>(id);

function orderFor(file: File): Order {
  const [model, kernel] = [select("model").value, select("data-kernel").value];
  const search = model === "tune";
  const options = {
    label: select("label").value,
    ...(!search && { preset: model, calibrate: input("calibrate").checked }),
    ...(kernel && { kernel }),
  } as FitOptions;
  return { file, heldOut: input("held-out").files?.[0], search, options, by: select("by").value || undefined };
}

function showNews(news: News): void {
  const [notices, bar] = [byId("notices"), byId<HTMLProgressElement>("progress")];
  if ("notice" in news) {
    const text = `note: ${news.notice}`;
    if (notices.children.length < MOST_NOTICES && ![...notices.children].some((item) => item.textContent === text))
      notices.appendChild(document.createElement("li")).textContent = text;
    return;
  }
  if (news.share === undefined) bar.removeAttribute("value");
  else bar.value = news.share;
  byId("progress-text").textContent = news.text;
}

/** The frame grows with the report, so that the page has one scroll bar. */
function showReport(page = ""): void {
  const frame = byId<HTMLIFrameElement>("report");
  frame.hidden = byId("download-report").hidden = page === "";
  frame.onload = () => {
    const body = frame.contentDocument?.body;
    if (body) new ResizeObserver(() => frame.style.setProperty("height", `${body.offsetHeight + 2}px`)).observe(body);
  };
  frame.srcdoc = page;
}

export function startYourData(): void {
  const view = byId("your-data-view");
  let worker: ReturnType<typeof startWorker> | undefined;
  let file: File | undefined;
  let running: object | undefined;

  function cancel(): void {
    worker?.stop();
    worker = undefined;
  }

  /** Runs one piece of work with the progress bar. A failure shows as the command would print it. */
  async function run(text: string, task: (call: NonNullable<typeof worker>["call"]) => Promise<void>): Promise<void> {
    if (running) cancel();
    const self = {};
    const showBusy = (busy: boolean) => {
      running = busy ? self : undefined;
      view.ariaBusy = String(busy);
      byId("running").hidden = !busy;
      byId<HTMLFieldSetElement>("choices").disabled = busy || !file;
    };
    say(byId("error"));
    say(byId("outcome"));
    showBusy(true);
    showNews({ text });
    try {
      worker ??= startWorker();
      await task(worker.call);
    } catch (error) {
      const { name, message } = error as Error;
      if (name !== "AbortError") say(byId("error"), `error: ${message}`);
      else if (running === self) say(byId("outcome"), "Cancelled.");
    }
    if (running === self) showBusy(false);
  }

  function open(source: () => Promise<File> | File): Promise<void> {
    file = undefined;
    byId("notices").replaceChildren();
    say(byId("file-summary"));
    input("held-out").value = "";
    return run("reading", async (call) => {
      const chosen = await source();
      const { rows, columns, notices } = await call((work) => work.open(chosen));
      const choices = columns.map((name) => [name, name] as const);
      fillChoices(select("label"), choices);
      fillChoices(select("by"), [["", "None"], ...choices]);
      select("label").selectedIndex = columns.length - 1;
      for (const notice of notices) showNews({ notice });
      say(byId("file-summary"), `${chosen.name}: ${count(rows)} rows, ${count(columns.length)} columns`);
      file = chosen;
    });
  }

  async function train(order: Order): Promise<void> {
    const start = performance.now();
    const finished = run("training", async (call) => {
      const { model, page, problem, status, objective } = await call((work) => work.train(order, proxy(showNews)));
      const seconds = number((performance.now() - start) / 1000, 2);
      byId("result-text").textContent =
        `${order.file.name}: ${status}, objective ${number(objective, 9)}, in ${seconds} s`;
      byId("download-model").onclick = () => download("model.json", model, "application/json");
      byId("download-report").onclick = () => download("report.html", page ?? "", "text/html");
      byId("result").hidden = false;
      say(byId("error"), problem && `error: ${problem}`);
      showReport(page);
    });
    // The button that had the focus is now disabled, or about to be hidden.
    byId("cancel").focus({ preventScroll: true });
    await finished;
    if (!running) byId("train").focus({ preventScroll: true });
  }

  input("file").addEventListener("change", () => {
    const chosen = input("file").files?.[0];
    // The same file may be chosen again once it is mended.
    input("file").value = "";
    if (chosen) open(() => chosen);
  });
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    const dropped = event.dataTransfer?.files[0];
    if (!dropped) return;
    byId("your-data-link").click();
    open(() => dropped);
  });
  byId("example").addEventListener("click", () =>
    open(async () => new File([await (await fetch("loans.csv")).blob()], "loans.csv")),
  );
  select("model").addEventListener("change", () => {
    input("calibrate").disabled = select("model").value === "tune";
    if (input("calibrate").disabled) input("calibrate").checked = true;
  });
  byId("train").addEventListener("click", () => file && train(orderFor(file)));
  byId("cancel").addEventListener("click", cancel);
}
