import type { Candidate, Tuning } from "../../model/records.js";
import { type Criterion, directionOf } from "../../tasks/metrics/criteria.js";
import { figure, headingOf } from "../../tasks/metrics/wording.js";
import type { TaskName } from "../../tasks/predictions.js";
import { MOST_SERIES } from "../charts/look.js";
import { parameterAxis, validationChart } from "../charts/validation.js";
import { html } from "../html.js";
import { panel, section, table } from "../page.js";
import type { Subject } from "../subject.js";
import { number, shortened, symbolOf } from "../words.js";

const MOST_FAMILIES = 15;

/** The candidates of each family that have a score. The winner's family comes first, and then the better ones. */
function familiesOf({ candidates, chosen, metric }: Tuning) {
  const winner = candidates[chosen];
  const merit = (one: Candidate) => (one === winner ? Infinity : directionOf(metric as Criterion) * Number(one.score));
  const ranked = candidates.filter(({ score }) => score !== null).sort((a, b) => merit(b) - merit(a));
  return [...new Set(ranked.map(({ family }) => family))].map((name) => {
    const members = ranked.filter(({ family }) => family === name);
    return { name, best: members[0], members: members.toSorted((a, b) => Number(a.value) - Number(b.value)) };
  });
}

async function curve(tuning: Tuning, families: ReturnType<typeof familiesOf>, parameter: string) {
  const winner = tuning.candidates[tuning.chosen];
  const own = families.filter(({ best }) => best.parameter === parameter).slice(0, 2 * MOST_SERIES);
  const pointOf = (one: Candidate) => ({ x: Number(one.value), y: Number(one.score) });
  // Bands around every line would hide each other.
  const series = own.map(({ name, members }, k) => ({
    name,
    points: members.map((one) => ({ ...pointOf(one), error: k === 0 ? (one.standardError ?? 0) : 0 })),
  }));
  const axis = parameterAxis(
    parameter,
    series.flatMap(({ points }) => points.map(({ x }) => x)),
  );
  const marker = winner.parameter === parameter ? { ...pointOf(winner), name: "Chosen" } : undefined;
  return panel(
    `Tuning curve in ${symbolOf(parameter)}`,
    `The mean over ${tuning.folds} folds, with one standard error around the first line.`,
    await validationChart(axis, tuning.metric, { series, marker }),
  );
}

export async function tuning({ model: { data } }: Subject<TaskName>) {
  if (!data.tuning) return undefined;
  const record = data.tuning;
  const families = familiesOf(record);
  const parameters = new Set(families.flatMap(({ best }) => best.parameter ?? []));
  const rows = families
    .slice(0, MOST_FAMILIES)
    .map(({ name, best }) => [
      best === record.candidates[record.chosen]
        ? html`<strong>${shortened(name, 80)} (chosen)</strong>`
        : shortened(name, 80),
      best.parameter ? `${symbolOf(best.parameter)} = ${number(Number(best.value))}` : "",
      figure(best.score),
      figure(best.standardError),
    ]);
  return section("How it was chosen", [
    ...(await Promise.all([...parameters].map((parameter) => curve(record, families, parameter)))),
    panel(
      "Candidates",
      "The chosen one, and the best of each other family.",
      table(["Family", "Setting", headingOf(record.metric), "±"], rows),
      { wide: parameters.size % 2 === 0 },
    ),
  ]);
}
