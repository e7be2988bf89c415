// How the results of an anomaly model are told. Where the rows have a label, it is also judged as a classifier.
import { largest, scaled, smallest } from "../../linalg/arrays.js";
import { increasingOrder } from "../../linalg/order.js";
import { hasKernel } from "../../model/model.js";
import { rowsOfTable } from "../../table/subset.js";
import { counted } from "../../wording.js";
import { barChart } from "../charts/bars.js";
import { histogram } from "../charts/histogram.js";
import { distributionOf } from "../margins.js";
import { panel, section, table } from "../page.js";
import { confusion } from "../sections/confusion.js";
import { effects } from "../sections/effects.js";
import { groups } from "../sections/groups.js";
import { ranking } from "../sections/ranking.js";
import { trainingTable } from "../sections/risk.js";
import { tuning } from "../sections/tuning.js";
import type { Presentation, Subject, Tile } from "../subject.js";
import { count, number, percent, rowHeading, rowNumber, shortened } from "../words.js";
import { classification } from "./classification.js";

type Alarms = Subject<"anomaly">;

/** Of the most unusual rows: how many are listed, and how many are asked for their columns. */
const [LISTED, EXPLAINED] = [10, 200];
const MOST_COLUMNS = 10;
/** A column is a reason for a row if it has at least this share of the leading column's part. */
const REASON = 0.3;

const labelled = (subject: Alarms) => (subject.evaluation.confusion ? (subject as unknown as Subject) : undefined);

const intended = ({ model }: Alarms) => Number(model.data.decision?.budget);

/** For each of these rows, the columns that make it unusual. Only the RBF kernel's score can be taken apart. */
function reasonsOf({ model, table }: Alarms, rows: Int32Array): string[][] {
  const [first] = model.data.classifiers;
  if (hasKernel(model.data) && !("kernel" in first && first.kernel.type === "rbf")) return [];
  return model
    .explain(rowsOfTable(table, rows), { top: 3, allowDrift: true })
    .map(({ contributions }) =>
      contributions
        .filter(({ contribution }) => contribution > REASON * Math.abs(contributions[0].contribution))
        .map(({ column }) => column),
    );
}

/** The flagged rows, or else a few. Training rows on the boundary tie in their scores, so their λ decides among them. */
function mostUnusual(subject: Alarms): Int32Array {
  const [scores] = subject.outcomes.scores;
  const order = increasingOrder(scores).reverse().slice(0, EXPLAINED);
  const flagged = order.filter((row) => scores[row] >= 0);
  const heavy = subject.model.data.explanation?.heaviestRows[0].map(({ row }) => row) ?? [];
  const isTraining = trainingTable(subject, heavy, scaled(scores, -1)) === subject.table;
  // Every row in the tail has the same λ, so a heavy row counts only if its score is as good as tied with the listed ones.
  const least = scores[order[Math.min(LISTED, order.length) - 1]] - 1e-3 * (largest(scores) - smallest(scores));
  const all = new Set([...flagged, ...(isTraining ? heavy.filter((row) => scores[row] >= least) : []), ...order]);
  return Int32Array.from(all).slice(0, Math.max(LISTED, flagged.length));
}

async function alarms(subject: Alarms) {
  const { table: rows, outcomes } = subject;
  const [[scores], weights] = [outcomes.scores, outcomes.weights];
  const worst = mostUnusual(subject);
  const reasons = reasonsOf(subject, worst);
  const leads = new Map<string, number>();
  for (const [column] of reasons.filter((own) => own.length > 0))
    leads.set(column, (leads.get(column) ?? 0) + 1 / worst.length);
  const bars = [...leads].map(([name, value]) => ({ name, value })).sort((a, b) => b.value - a.value);
  return section("Unusual rows", [
    panel(
      "Scores",
      "The higher, the more unusual. A row is flagged from 0 up.",
      await histogram(
        distributionOf(scores, weights, (score) => score >= 0),
        { title: "Score", tail: "Flagged" },
      ),
    ),
    bars.length > 0 &&
      panel(
        "What makes rows unusual",
        `The leading column of each of the ${counted(worst.length, "most unusual row")}.`,
        await barChart(bars.slice(0, MOST_COLUMNS), { title: "Share of those rows", format: "~%" }),
      ),
    panel(
      "The most unusual rows",
      "Look at these first. Unusual does not mean wrong.",
      table(
        [rowHeading(rows), "Score", "Unusual in"],
        Array.from(worst.subarray(0, LISTED), (row, place) => [
          rowNumber(rows, row),
          number(scores[row]),
          reasons[place]?.map((column) => shortened(column)).join(", "),
        ]),
      ),
      { wide: true },
    ),
  ]);
}

function tiles(subject: Alarms): readonly Tile[] {
  const { rows, alarmRate } = subject.evaluation;
  const rate: Tile = ["Alarm rate", percent(alarmRate), "of these rows are flagged"];
  const known = labelled(subject);
  if (known) return [rate, ...classification.tiles(known).toSpliced(2, 1)];
  return [
    rate,
    ["Intended", percent(intended(subject)), "of new rows like the training ones"],
    ["Flagged", count(subject.outcomes.scores[0].filter((score) => score >= 0).length), "rows to look at"],
    ["Rows", count(rows), "were scored"],
  ];
}

export const anomaly: Presentation<"anomaly"> = {
  purpose: () => "flags rows that are unlike the others",
  result(subject) {
    const { alarmRate, recall } = subject.evaluation;
    const caught = Number.isFinite(recall) ? `, and catches ${percent(Number(recall))} of the known anomalies` : "";
    const seen =
      subject.provenance.kind === "training" && alarmRate < intended(subject)
        ? ". Rows that it was trained on look more usual to it"
        : "";
    return `it flags ${percent(alarmRate)}, where it was set to flag ${percent(intended(subject))} of new rows${caught}${seen}`;
  },
  fault(subject) {
    const known = labelled(subject);
    return known && classification.fault(known);
  },
  tiles,
  higher: () => "an anomaly",
  groups: ({ evaluation }) => ({
    axis: { title: "Alarm rate", format: "~%" },
    loss: ({ alarmRate }) => alarmRate,
    metrics: evaluation.confusion ? ["alarmRate", "recall", "precision"] : ["alarmRate"],
  }),
  sections: [
    alarms,
    ...[confusion, ranking].map((own) => (subject: Alarms) => {
      const known = labelled(subject);
      return known && own(known);
    }),
    effects,
    groups,
    tuning,
  ],
};
