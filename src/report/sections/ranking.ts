// How well the scores order the rows.
import { classOfClassifier } from "../../model/explanation/coefficients.js";
import { type OperatingPoint, operatingPoints } from "../../tasks/metrics/curves.js";
import { oneAgainstRest } from "../../tasks/metrics/measure.js";
import { rank } from "../../tasks/metrics/ranking.js";
import { figure } from "../../tasks/metrics/wording.js";
import { lineChart, type Point } from "../charts/lines.js";
import { callout, panel, section, table } from "../page.js";
import type { Subject } from "../subject.js";
import { percent } from "../words.js";

export const shareAxis = (title: string, top = 1) => ({ title, domain: [0, top] as const, format: "~%" });

export const diagonal = (top = 1) => [0, top].map((x) => ({ x, y: x }));

function gains({ lift, gini, giniInterval, ks, ksInterval }: Subject["evaluation"]) {
  if (!lift) return [];
  const withInterval = (value?: number, ends: readonly number[] = []) =>
    `${figure(value, 3)} (${ends.map((end) => figure(end, 2)).join(" to ")})`;
  const rows = lift.map((band, k) => [
    `${percent(lift[k - 1]?.share ?? 0, 0)} to ${percent(band.share, 0)}`,
    percent(band.rate),
    figure(band.lift, 2),
    percent(band.recall),
  ]);
  const caption = `The rows in tenths, from the highest scores. Gini is ${withInterval(gini, giniInterval)} and KS ${withInterval(ks, ksInterval)}, with intervals of 95%.`;
  return [panel("Lift", caption, table(["Rows", "Cases among them", "Lift", "Caught so far"], rows), { wide: true })];
}

export async function ranking({ model, outcomes, evaluation, shown }: Subject) {
  const scored = oneAgainstRest(outcomes, model.data.calibration);
  const rankings = shown.map((k) => ({ k, ...rank(scored[k]) })).filter((one) => one.positives && one.negatives);
  if (rankings.length === 0)
    return section("Ranking", [callout("These rows are all of one class,", "so there is no ranking to judge.")]);

  const many = scored.length > 1;
  const series = (at: (point: OperatingPoint) => Point, start: Point[] = []) =>
    rankings.map((one) => ({
      name: many ? String(classOfClassifier(model.data, one.k)) : undefined,
      points: [...start, ...operatingPoints(one).map(at)],
    }));
  const { auc, averagePrecision, recall = 0, precision = Number.NaN, rate = 0, confusion } = evaluation;
  const [[rejections, falseAlarms]] = confusion;
  const inUse = (x: number, y: number) =>
    many || Number.isNaN(y) ? undefined : { x, y, name: "The model's threshold" };
  const scope = many ? ", as a mean over the classes, each against the rest" : "";
  const omission = shown.length < scored.length ? ` The ${shown.length} most common classes are drawn.` : "";

  const roc = await lineChart({
    x: shareAxis("False alarm rate"),
    y: shareAxis("Recall"),
    series: series((point) => ({ x: point.falseAlarmRate, y: point.recall }), [{ x: 0, y: 0 }]),
    reference: { name: "Guessing", points: diagonal() },
    marker: inUse(falseAlarms / (rejections + falseAlarms), recall),
  });
  const precisions = await lineChart({
    x: shareAxis("Recall"),
    y: shareAxis("Precision"),
    series: series((point) => ({ x: point.recall, y: point.precision })),
    reference: many ? undefined : { name: "Guessing", points: [0, 1].map((x) => ({ x, y: rate })) },
    marker: inUse(recall, precision),
  });
  return section("Ranking", [
    panel("ROC curve", `Cases caught against false alarms. The AUC is ${figure(auc, 3)}${scope}.${omission}`, roc),
    panel(
      "Precision and recall",
      `How many alarms are right as more cases are caught. The average precision is ${figure(averagePrecision, 3)}${scope}.`,
      precisions,
    ),
    ...gains(evaluation),
  ]);
}
