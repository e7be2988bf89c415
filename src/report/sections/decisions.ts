// Probabilities, the threshold, and the errors that follow.

import { thresholdOf } from "../../model/decision-description.js";
import { probabilitiesOf } from "../../tasks/decision/probability.js";
import { operatingPoints, reliability } from "../../tasks/metrics/curves.js";
import { rank } from "../../tasks/metrics/ranking.js";
import { figure } from "../../tasks/metrics/wording.js";
import { decisionsOf } from "../../tasks/predictions.js";
import { lineChart } from "../charts/lines.js";
import { panel, section } from "../page.js";
import type { Subject } from "../subject.js";
import { number } from "../words.js";
import { diagonal, shareAxis } from "./ranking.js";

async function calibration({ model, outcomes: { scores, truth, weights }, evaluation }: Subject) {
  const { classes, score, probability } = decisionsOf(model.data, scores);
  const many = scores.length > 1;
  const y = many ? truth.map((own, i) => +(own === classes[i])) : truth;
  const bins = reliability({ scores: probability ?? score, y, weights });
  // A rare class has only small probabilities, so the axes end where the points do.
  const top =
    Math.min(1, 1.1 * Math.max(...bins.flatMap((bin) => [bin.rate, probability ? bin.meanProbability : 0]))) || 1;
  const chart = await lineChart({
    x: probability ? shareAxis("Probability", top) : { title: "Score" },
    y: shareAxis(many ? "Share that is right" : "Share that is positive", top),
    series: [{ points: bins.map((bin) => ({ x: bin.meanProbability, y: bin.rate })) }],
    dots: true,
    reference: probability && { name: "Perfect calibration", points: diagonal(top) },
  });
  const grouped = `Rows in ${bins.length === 1 ? "one group" : `${bins.length} groups`} by ${many ? "the predicted class's " : ""}`;
  const caption = probability
    ? `${grouped}probability, against what happened. The Brier score is ${figure(evaluation.brier, 3)}.`
    : `${grouped}score, against what happened. The model has no probabilities; a search or a calibration adds them.`;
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
    x: calibration
      ? { title: "Threshold on the probability", format: "~%", zero: true }
      : { title: "Threshold on the score" },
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

export const decisions = async (subject: Subject) =>
  section("Scores and decisions", [await calibration(subject), await cost(subject)]);
