import { listed } from "../../table/names.js";
import { figure, headingOf } from "../../tasks/metrics/wording.js";
import { barChart } from "../charts/bars.js";
import { panel, section, table } from "../page.js";
import type { Subject } from "../subject.js";
import { count, percent, shortened } from "../words.js";

const MOST_GROUPS = 25;

export async function groups({ evaluation, by }: Subject) {
  const all = evaluation.groups;
  if (!all) return undefined;
  const shown = all
    .toSorted((a, b) => b.rows - a.rows)
    .slice(0, MOST_GROUPS)
    .sort((a, b) => a.accuracy - b.accuracy)
    .map((metrics) => ({ ...metrics, name: metrics.group || "(empty)" }));
  const rates = "recall" in evaluation ? (["recall", "precision"] as const) : (["accuracy"] as const);
  const scope = shown.length < all.length ? `The ${shown.length} largest of ${all.length} groups` : "The groups";
  return section(`Results by ${listed([by])}`, [
    panel(
      "Errors by group",
      `${scope}, the worst first. Over all rows the error rate is ${percent(1 - evaluation.accuracy)}.`,
      await barChart(
        shown.map(({ name, accuracy }) => ({ name, value: 1 - accuracy })),
        { title: "Error rate", format: "~%" },
      ),
    ),
    panel(
      "Metrics by group",
      "Those of a small group are uncertain. A dash stands for what its rows cannot define.",
      table(
        ["Group", "Rows", ...["auc", ...rates].map(headingOf)],
        shown.map((one) => [
          shortened(one.name, 60),
          count(one.rows),
          figure(one.auc, 3),
          ...rates.map((rate) => percent(Number(one[rate]))),
        ]),
      ),
    ),
  ]);
}
