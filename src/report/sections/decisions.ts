// Probabilities, the threshold, and the errors that follow.

import { sum } from "../../linalg/arrays.js";
import { counted } from "../../model/account.js";
import { thresholdOf } from "../../model/decision-account.js";
import { probabilitiesOf } from "../../tasks/decision/probability.js";
import { operatingPoints, reliability } from "../../tasks/metrics/curves.js";
import { rank } from "../../tasks/metrics/ranking.js";
import { figure, headingOf, namesIn } from "../../tasks/metrics/wording.js";
import { decisionsOf } from "../../tasks/predictions.js";
import { lineChart } from "../charts/lines.js";
import { html } from "../html.js";
import { panel, section, table } from "../page.js";
import { commonest, type Subject } from "../subject.js";
import { count, number, shortened } from "../words.js";
import { DIAGONAL, shareAxis } from "./ranking.js";

/** A larger confusion matrix does not fit a page. */
const MOST_CLASSES = 12;

async function calibration({ model, outcomes: { scores, truth, weights }, evaluation }: Subject) {
  const { classes, score, probability } = decisionsOf(model.data, scores);
  const many = scores.length > 1;
  const y = many ? truth.map((own, i) => +(own === classes[i])) : truth;
  const bins = reliability({ scores: probability ?? score, y, weights });
  const chart = await lineChart({
    x: probability ? shareAxis("Probability") : { title: "Score" },
    y: shareAxis(many ? "Share that is right" : "Share that is positive"),
    series: [{ points: bins.map((bin) => ({ x: bin.meanProbability, y: bin.rate })) }],
    dots: true,
    reference: probability && { name: "Perfect calibration", points: DIAGONAL },
  });
  const grouped = `Rows in ${bins.length === 1 ? "one group" : `${bins.length} groups`} by ${many ? "the predicted class's " : ""}`;
  const caption = probability
    ? `${grouped}probability, against what happened. The Brier score is ${figure(evaluation.brier, 3)}.`
    : `${grouped}score, against what happened. The model has no probabilities; tune or --calibrate adds them.`;
  return panel("Calibration", caption, chart);
}

async function cost({ model, outcomes: { scores, truth, weights }, evaluation, costs }: Subject) {
  if (scores.length > 1) return undefined;
  const { missed, falseAlarm } = costs ?? { missed: 1, falseAlarm: 1 };
  const { calibration } = model.data;
  const onAxis = (cut: number) =>
    calibration ? probabilitiesOf([Float64Array.of(cut)], 0, calibration, new Float64Array(2))[1] : cut;
  const ranking = rank({ scores: scores[0], y: truth, weights });
  const cuts = operatingPoints(ranking);
  const points = cuts.flatMap((point, k) => {
    const y = missed * point.missed + falseAlarm * point.falseAlarms;
    // The cost stays the same down to the next score. Where scores were left out, a slope is nearer the truth.
    const ends = cuts.length === ranking.cuts.length ? cuts.slice(k, k + 2) : [point];
    return ends.map(({ cut }) => ({ x: onAxis(cut), y }));
  });
  const chart = await lineChart({
    x: calibration ? shareAxis("Threshold on the probability") : { title: "Threshold on the score" },
    y: costs
      ? { title: "Cost per row", format: Math.max(missed, falseAlarm) < 1e4 ? undefined : "~s", zero: true }
      : { title: "Error rate", format: "~%", zero: true },
    series: [{ points }],
    marker: {
      name: "The model's threshold",
      x: calibration ? thresholdOf(calibration) : 0,
      y: evaluation.cost ?? 1 - evaluation.accuracy,
    },
  });
  const caption = costs
    ? `A missed case costs ${number(missed, 6)} and a false alarm ${number(falseAlarm, 6)}.`
    : "No costs were given, so a missed case and a false alarm count the same.";
  return panel("Cost against threshold", caption, chart);
}

function confusion({ model, evaluation, outcomes }: Subject) {
  const masses = evaluation.confusion.map(sum);
  const kept = commonest(masses, MOST_CLASSES);
  const cell = (truth: number, called: number) => {
    const text = count(evaluation.confusion[truth][called]);
    return truth === called ? html`<strong>${text}</strong>` : text;
  };
  const rest =
    kept.length < masses.length ? ` These are the ${kept.length} most common of ${masses.length} classes.` : "";
  return panel(
    "Confusion matrix",
    `${outcomes.weights ? "The weight of the rows" : "Rows"} by their true class, down, and their predicted class, across.${rest}`,
    table(
      ["True class", ...kept.map((k) => shortened(model.classes[k], 16))],
      kept.map((truth) => [shortened(model.classes[truth], 40), ...kept.map((called) => cell(truth, called))]),
      { even: true },
    ),
    { wide: kept.length > 4 || masses.length > 2 },
  );
}

const metrics = ({ evaluation }: Subject) =>
  panel(
    "All metrics",
    `Of ${counted(evaluation.rows, "row")}, ${count(evaluation.errors)} got the wrong class.`,
    table(
      ["Metric", "Value"],
      namesIn(evaluation).map((name) => [headingOf(name), figure(evaluation[name])]),
    ),
  );

export const decisions = async (subject: Subject) =>
  section("Decisions", [await calibration(subject), await cost(subject), metrics(subject), confusion(subject)]);
