// How new rows differ from those that a model was trained on.

import type { Bin, ColumnDrift, Drift, Monitoring } from "../model/drift/monitor.js";
import { listed } from "../table/names.js";
import { figure } from "../tasks/metrics/wording.js";
import { counted } from "../wording.js";
import { barChart } from "./charts/bars.js";
import { areaKey, legend } from "./charts/legend.js";
import { colourOf, INK } from "./charts/look.js";
import { html } from "./html.js";
import { callout, page, panel, section, table } from "./page.js";
import { dayName, fileName, number, percent, shortened } from "./words.js";

const [MOST_CHARTS, MOST_BARS, MOST_ROWS] = [11, 20, 100];

const keys = (bar: string, tick: string) =>
  legend([
    [areaKey(colourOf(0)), bar],
    [html`<path d="M12 0V12" stroke="${INK}" stroke-width="2"/>`, tick],
  ]);

function binName({ from, below, level }: Bin, spell: (edge: number) => string): string {
  if (from !== undefined) return below === undefined ? `${spell(from)} and over` : `${spell(from)} to ${spell(below)}`;
  return below === undefined ? (level ?? "(all others)") : `under ${spell(below)}`;
}

async function binsPanel(title: string, caption: string, { bins }: Drift, spell = (edge: number) => number(edge, 4)) {
  const bars = bins
    .filter(({ now, training }) => now > 0 || training > 0)
    .map((bin) => ({ name: binName(bin, spell), value: bin.now, reference: bin.training }));
  const chart = bars.length > 0 && (await barChart(bars, { title: "Share of the rows", format: "~%" }));
  return chart && panel(title, caption, [chart, keys("Now", "In training")]);
}

function findingsOf({ causes, missing, missingInTraining, unseen, outOfRange }: ColumnDrift): string {
  const findings = {
    psi: "its values have shifted",
    missing: `${percent(missing)} of its cells are missing, against ${percent(Number(missingInTraining))} in training`,
    unseen: `${percent(Number(unseen))} of its cells are new categories`,
    outOfRange: `${percent(Number(outOfRange))} of its cells lie outside the training range`,
  };
  return causes.map((cause) => findings[cause]).join("; ");
}

function verdict({ drifted, score }: Monitoring, moved: readonly ColumnDrift[]) {
  if (!drifted)
    return callout(
      "No drift.",
      "These rows differ from the training rows by too little to matter, or no more than chance allows.",
    );
  const effect = score.drifted
    ? "The model's scores have shifted"
    : score.psi === null
      ? "The scores cannot be compared"
      : "The scores have not shifted";
  return callout(
    moved.length > 0
      ? `Drift in ${listed(
          moved.map(({ column }) => column),
          5,
        )}.`
      : "Drift in the score.",
    `${effect}. Look first for a change in how the data is recorded. If the change is real, test the model on recent labelled rows.`,
    { warning: true },
  );
}

export async function monitorPage(monitoring: Monitoring, source?: string): Promise<string> {
  const { rows, score } = monitoring;
  const columns = monitoring.columns.toSorted((a, b) => +b.drifted - +a.drifted || Number(b.psi) - Number(a.psi));
  const moved = columns.filter(({ drifted }) => drifted);
  const indices = [{ ...score, column: "(score)" }, ...columns]
    .flatMap(({ column, psi, limit }) =>
      psi === null ? [] : [{ name: column, value: psi, reference: limit ?? undefined }],
    )
    .slice(0, MOST_BARS);
  const share = (value: number | null) => percent(value ?? Number.NaN);
  const cells = columns
    .slice(0, MOST_ROWS)
    .map(({ column, drifted, psi, missing, unseen, outOfRange }) => [
      drifted ? html`<strong>${shortened(column, 60)}</strong>` : shortened(column, 60),
      figure(psi, 3),
      ...[missing, unseen, outOfRange].map(share),
    ]);
  const charts = columns
    .slice(0, MOST_CHARTS)
    .map((one) =>
      binsPanel(
        shortened(one.column, 60),
        one.drifted ? `Drift: ${findingsOf(one)}.` : "No drift.",
        one,
        one.kind === "date" ? dayName : undefined,
      ),
    );
  return page(
    `Drift report${source ? `: ${shortened(fileName(source), 80)}` : ""}`,
    [
      html`<p class="lead">${counted(rows, "row")}, compared with those that the model was trained on. ${moved.length} of ${counted(columns.length, "column")} drifted.</p>`,
      verdict(monitoring, moved),
    ],
    [
      section("How far each column moved", [
        indices.length > 0 &&
          panel(
            "Population stability index",
            "0 means no change. The limit allows for the number of rows, and later dates are no drift.",
            [await barChart(indices, { title: "PSI" }), keys("PSI", "Limit")],
          ),
        panel(
          "Missing, new and extreme cells",
          `Columns that drifted are in bold.${cells.length < columns.length ? ` These are the first ${cells.length}.` : ""}`,
          table(["Column", "PSI", "Missing", "Unseen", "Out of range"], cells),
        ),
      ]),
      section(
        "Now and in training",
        await Promise.all([
          binsPanel("The model's score", score.drifted ? "Drift: its values have shifted." : "No drift.", score),
          ...charts,
        ]),
      ),
    ],
  );
}
