// What moves the score. Each feature is drawn by what its prepared columns are: amounts and flags, words, or a shape.

import { linearScoresOf } from "../../encoders/apply.js";
import { isCurved } from "../../encoders/curve.js";
import type { PreparedColumn } from "../../encoders/encoder.js";
import { layoutOf, widthOf } from "../../encoders/preparation.js";
import { encoderOf } from "../../encoders/registry.js";
import { sum } from "../../linalg/arrays.js";
import { linearWeights } from "../../model/explanation/coefficients.js";
import { hasKernel } from "../../model/model.js";
import { groupBy } from "../../table/group-by.js";
import { listed } from "../../table/names.js";
import { columnMoments } from "../../tasks/column-moments.js";
import type { TaskName } from "../../tasks/predictions.js";
import { counted } from "../../wording.js";
import { barChart } from "../charts/bars.js";
import { panel, section, table } from "../page.js";
import type { Presentation, Subject } from "../subject.js";
import { count, number, shortened } from "../words.js";
import { curvePanels, pairPanel, type Scores } from "./shapes.js";

/** With one score, and for each of several. */
const [MOST_TERMS, MOST_TERMS_OF_CLASS] = [20, 8];
const [MOST_CURVES, MOST_PAIRS, MOST_TEXTS] = [12, 6, 3];
/** Beside curves and words, a coefficient is not listed if its effect is below this share of the largest. */
const NEGLIGIBLE = 0.01;

const isPlain = ({ kind }: PreparedColumn) => kind === "amount" || kind === "flag";

/** Each feature, with its prepared columns and their weights under the scores that are shown. */
function partsOf({ model, shown }: Subject<TaskName>) {
  const all = linearWeights(model.data);
  return layoutOf(model.data.preparation).map(({ feature, start, width }) => ({
    feature,
    start,
    columns: encoderOf(feature).columns(feature),
    weights: shown.map((k) => all[k].slice(start, start + width)),
  }));
}

type Part = ReturnType<typeof partsOf>[number];

/** The parts of each column or pair, with the deviation of their sum over the rows. The largest come first. */
function rankedColumns({ table, outcomes, shown }: Subject<TaskName>, parts: readonly Part[]) {
  const used = parts.filter(({ weights }) => weights.some((w) => w.some(Boolean)));
  const groups = groupBy(used, ({ columns }) => columns[0].column);
  const ranked = [...groups].map(([name, own]) => {
    const blocks = own.flatMap(({ feature }) => encoderOf(feature).encode(feature, table));
    const variances = shown.map((_, k) => {
      const values = linearScoresOf(
        blocks,
        table.rowCount,
        own.flatMap(({ weights }) => weights[k]),
        0,
      );
      return columnMoments({ rows: table.rowCount, cols: 1, values }, outcomes.weights).deviations[0] ** 2;
    });
    return { name, parts: own, value: Math.sqrt(sum(variances) / shown.length) };
  });
  return ranked.sort((a, b) => b.value - a.value);
}

type Ranked = ReturnType<typeof rankedColumns>;

/** The prepared columns of a kind under score k, with their weights, and their effects per unit and per deviation. */
const termsOf = (
  { model }: Subject<TaskName>,
  parts: readonly Part[],
  k: number,
  wanted: (column: PreparedColumn) => unknown,
) =>
  parts.flatMap(({ columns, weights, start }) =>
    columns.flatMap((column, j) => {
      const [w, deviation = 1] = [weights[k][j], model.data.explanation?.deviations?.[start + j]];
      return w !== 0 && wanted(column) ? [{ ...column, value: w * deviation, perUnit: w / column.scale }] : [];
    }),
  );

const largest = <Term extends { value: number }>(terms: readonly Term[], { names }: Scores) =>
  terms.toSorted((a, b) => Math.abs(b.value) - Math.abs(a.value)).slice(0, names ? MOST_TERMS_OF_CLASS : MOST_TERMS);

const titled = (title: string, { names }: Scores, k: number) => (names ? `${title}: ${names[k]}` : title);

function coefficients(
  subject: Subject<TaskName>,
  parts: readonly Part[],
  scores: Scores,
  k: number,
  { intercept, least = 0 }: { intercept?: number; least?: number },
) {
  const rows = largest(termsOf(subject, parts, k, isPlain), scores)
    .filter(({ value }) => Math.abs(value) >= least)
    .map(({ name, perUnit }) => [shortened(name, 80), number(perUnit, 4)]);
  if (intercept !== undefined) rows.push(["(intercept)", number(intercept, 4)]);
  const caption = `The rise in ${scores.unit} for one more of a column's own unit, or for having the level.`;
  return rows.length > 0 && panel(titled("Coefficients", scores, k), caption, table(["Column", "Per unit"], rows));
}

/** Where every prepared column has a coefficient that means something by itself. */
async function straightPanels(subject: Subject<TaskName>, parts: readonly Part[], scores: Scores) {
  const [width, all] = [widthOf(subject.model.data.preparation), subject.model.coefficients()];
  const panels = subject.shown.map(async (place, k) => {
    const terms = termsOf(subject, parts, k, isPlain);
    const top = largest(terms, scores);
    const used = `${terms.length === width ? "all of its" : `${count(terms.length)} of`} ${counted(width, "column")}`;
    const caption = `A bar to the right speaks for ${scores.higher[k]}. The model uses ${used}${top.length < terms.length ? `; these ${top.length} matter most` : ""}.`;
    const chart = top.length > 0 && (await barChart(top, { title: "Effect of one standard deviation" }));
    return [
      chart && panel(titled("Importance", scores, k), caption, chart),
      coefficients(subject, parts, scores, k, all[place]),
    ];
  });
  return (await Promise.all(panels)).flat();
}

async function importance(ranked: Ranked, { names, higher, unit }: Scores) {
  if (ranked.length < 2) return undefined;
  const scope = ranked.length > MOST_TERMS ? `; these are the first ${MOST_TERMS} of ${ranked.length}` : "";
  return panel(
    "Importance",
    `How far each column moves ${unit} on these rows${scope}.${names ? "" : ` More speaks for ${higher[0]}.`}`,
    await barChart(ranked.slice(0, MOST_TERMS), { title: "Standard deviation of its effect" }),
  );
}

/** By their weights, since by their effects over all rows the commonest words would lead. */
async function words(subject: Subject<TaskName>, { name, parts }: Ranked[number], scores: Scores, k: number) {
  const terms = termsOf(subject, parts, k, ({ word }) => word).map(({ word = "", perUnit }) => ({
    name: word,
    value: perUnit,
  }));
  if (terms.length === 0) return undefined;
  return panel(
    titled(`Words of ${listed([name])}`, scores, k),
    `Those that weigh most. A bar to the right speaks for ${scores.higher[k]}.`,
    await barChart(
      largest(terms, scores).sort((a, b) => b.value - a.value),
      { title: "Weight" },
    ),
  );
}

/** For each column or pair that has any, its features with this many axes. */
const shapesIn = (ranked: Ranked, axes: number) =>
  ranked
    .map(({ parts }) =>
      parts.flatMap(({ feature, weights }) =>
        isCurved(feature) && feature.axes.length === axes ? [{ feature, weights }] : [],
      ),
    )
    .filter((own) => own.length > 0);

export async function effects<T extends TaskName>(subject: Subject<T>, presentation: Presentation<T>) {
  const { model, shown } = subject;
  if (hasKernel(model.data)) return undefined;
  const parts = partsOf(subject);
  const higher = shown.map((k) => presentation.higher(subject, k));
  const scores = {
    higher,
    names: shown.length > 1 ? higher : undefined,
    unit: presentation.unit?.(subject) ?? "the score",
  };
  const title = "What the model goes by";
  if (parts.every(({ columns }) => columns.every(isPlain)))
    return section(title, await straightPanels(subject, parts, scores));

  const ranked = rankedColumns(subject, parts);
  const texts = ranked.filter((one) => one.parts[0].columns[0].word !== undefined).slice(0, MOST_TEXTS);
  return [
    section(
      title,
      await Promise.all([
        importance(ranked, scores),
        ...shown.map((_, k) =>
          coefficients(subject, parts, scores, k, { least: NEGLIGIBLE * (ranked[0]?.value ?? 0) }),
        ),
        ...texts.flatMap((text) => shown.map((_, k) => words(subject, text, scores, k))),
        ...curvePanels(shapesIn(ranked, 1).slice(0, MOST_CURVES), subject.table, scores),
      ]),
    ),
    section(
      "Pairs of columns",
      shapesIn(ranked, 2)
        .slice(0, MOST_PAIRS)
        .map(([pair]) => pairPanel(pair, subject.table, scores)),
    ),
  ];
}
