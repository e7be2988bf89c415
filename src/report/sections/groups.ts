import { listed } from "../../table/names.js";
import type { AnyMetrics } from "../../tasks/metrics/by-task.js";
import { headingOf } from "../../tasks/metrics/wording.js";
import type { TaskName } from "../../tasks/predictions.js";
import { barChart } from "../charts/bars.js";
import { panel, section, table } from "../page.js";
import type { Presentation, Subject } from "../subject.js";
import { count, metricText, number, percent, shortened } from "../words.js";

const MOST_GROUPS = 25;

export async function groups<T extends TaskName>(subject: Subject<T>, presentation: Presentation<T>) {
  const { evaluation, by } = subject;
  const all = evaluation.groups;
  if (!all) return undefined;
  const { axis, loss, metrics } = presentation.groups(subject);
  const shown = all
    .toSorted((a, b) => b.rows - a.rows)
    .slice(0, MOST_GROUPS)
    .sort((a, b) => loss(b) - loss(a))
    .map((one) => ({ ...one, name: one.group || "(empty)" }));
  const scope = shown.length < all.length ? `The ${shown.length} largest of ${all.length} groups` : "The groups";
  const overall = (axis.format?.endsWith("%") ? percent : number)(loss(evaluation));
  return section(`Results by ${listed([by])}`, [
    panel(
      `${axis.title} by group`,
      `${scope}, the worst first. Over all rows it is ${overall}.`,
      await barChart(
        shown.map((one) => ({ name: one.name, value: loss(one) })),
        axis,
      ),
    ),
    panel(
      "Metrics by group",
      "Those of a small group are uncertain. A dash stands for what its rows cannot define.",
      table(
        ["Group", "Rows", ...metrics.map(headingOf)],
        shown.map((one) => [
          shortened(one.name, 60),
          count(one.rows),
          ...metrics.map((name) => metricText(name, (one as AnyMetrics)[name])),
        ]),
      ),
    ),
  ]);
}
