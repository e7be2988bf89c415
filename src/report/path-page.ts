import type { Path, PathPoint } from "../selection/validation/path.js";
import { listed } from "../table/names.js";
import { directionOf } from "../tasks/metrics/criteria.js";
import { figure, headingOf } from "../tasks/metrics/wording.js";
import { counted } from "../wording.js";
import type { Axis } from "./charts/draw.js";
import { lineChart } from "./charts/lines.js";
import { MOST_SERIES } from "./charts/look.js";
import { parameterAxis, validationChart } from "./charts/validation.js";
import { html } from "./html.js";
import { callout, page, panel, section, table } from "./page.js";
import { count, fileName, number, shortened, symbolOf } from "./words.js";

const MOST_COLUMNS = 40;

async function scorePanel({ points, metric, folds }: Path, x: Axis, best?: PathPoint) {
  if (!best) return undefined;
  const line = points.map(({ value, score = Number.NaN, standardError }) => ({
    x: value,
    y: score,
    error: standardError || 0,
  }));
  const marker = { x: best.value, y: Number(best.score), name: "Best" };
  return panel(
    "Validation score",
    `The mean over ${folds} folds, with one standard error around it.`,
    await validationChart(x, metric, { series: [{ points: line }], marker }),
  );
}

/** A chart of the largest of some lines, each with a value at every point that has a model. */
async function largestLines({ points }: Path, x: Axis, title: string, lines: { name: string; values: number[] }[]) {
  const used = lines
    .map((line) => ({ ...line, size: line.values.reduce((total, value) => total + Math.abs(value || 0), 0) }))
    .filter(({ size }) => size > 0);
  if (used.length === 0) return undefined;
  const series = used
    .sort((a, b) => b.size - a.size)
    .slice(0, MOST_COLUMNS)
    .map(({ name, values }) => ({ name, points: points.map(({ value }, at) => ({ x: value, y: values[at] })) }));
  const dots = points.filter(({ classifiers }) => classifiers).length === 1;
  return {
    scope: series.length < used.length ? ` These are the ${series.length} largest of ${count(used.length)}.` : "",
    chart: await lineChart({ x, y: { title, zero: true }, series, dots }),
  };
}

const ofClass = ({ classes }: Path, k: number) => (classes.length > 1 ? `: ${listed([classes[k]])}` : "");

async function coefficientPanel(path: Path, x: Axis, k: number) {
  const valuesOf = (j: number) => path.points.map(({ classifiers }) => classifiers?.[k].w?.[j] ?? Number.NaN);
  const lines = path.columns.flatMap(({ name, curved }, j) => (curved ? [] : [{ name, values: valuesOf(j) }]));
  const drawn = await largestLines(path, x, "Coefficient", lines);
  const caption = `Of the prepared columns. Above 0 raises the score for ${listed([path.classes[k]])}.`;
  return drawn && panel(`Coefficients${ofClass(path, k)}`, caption + drawn.scope, drawn.chart);
}

/** A column's curve and its frequent values make one line. */
async function curvePanel(path: Path, x: Axis, k: number) {
  const all = path.points.map(({ classifiers }) => classifiers && (classifiers[k].curves ?? []));
  const lines = [...new Set(all.flatMap((curves = []) => curves.map(({ name }) => name)))].map((name) => ({
    name,
    values: all.map((curves) =>
      curves ? Math.hypot(...curves.flatMap((one) => (one.name === name ? [one.importance] : []))) : Number.NaN,
    ),
  }));
  const drawn = await largestLines(path, x, "Importance", lines);
  const caption = "About the deviation of what each adds to the score, over the training rows.";
  return drawn && panel(`Curves and pairs${ofClass(path, k)}`, caption + drawn.scope, drawn.chart);
}

function fitsPanel({ points, vary, metric, folds }: Path, best?: PathPoint) {
  const rows = points.map(({ value, status, objective, gap, nonzeros, score, standardError }) => [
    value === best?.value ? html`<strong>${number(value, 6)} (best)</strong>` : number(value, 6),
    status,
    ...(folds ? [figure(score), figure(standardError)] : []),
    nonzeros === undefined ? "-" : count(nonzeros),
    objective === undefined ? "-" : number(objective, 7, { padded: true }),
    gap === undefined ? "-" : number(gap, 2),
  ]);
  const headings = [
    symbolOf(vary),
    "Status",
    ...(folds ? [headingOf(metric), "±"] : []),
    "Coefficients",
    "Objective",
    "Gap",
  ];
  return panel(
    "Fits on all rows",
    "The gap is how far each objective may lie above the optimum.",
    table(headings, rows),
    { wide: true },
  );
}

export async function pathPage(given: Path): Promise<string> {
  const path = { ...given, points: given.points.toSorted((a, b) => a.value - b.value) };
  const { points, metric } = path;
  const name = symbolOf(path.vary);
  const x = parameterAxis(
    path.vary,
    points.map(({ value }) => value),
  );
  const best = points
    .filter(({ score }) => Number.isFinite(score))
    .sort((a, b) => directionOf(metric) * (Number(b.score) - Number(a.score)))
    .at(0);
  const failures = (["reason", "unscored"] as const).map((field) => {
    const failed = points.filter((point) => point[field]);
    const lack = field === "reason" ? "no model" : "a model but no score";
    const [first] = failed;
    return (
      first &&
      callout(
        `${counted(failed.length, "value has", "values have")} ${lack}.`,
        `At ${name} = ${number(first.value, 6)} ${field === "reason" ? `the fit ended ${first.status}: ` : ""}${first[field]}.`,
        { warning: true },
      )
    );
  });
  const opening = [
    html`<p class="lead">The model ${path.model} ${path.label ? `predicts ${listed([path.label])}` : "finds anomalies"} in ${fileName(path.source)}, at ${counted(points.length, "value")} of ${name}. ${
      best &&
      `The best score, ${headingOf(metric)} ${figure(best.score)}, is at ${name} = ${number(best.value, 6)}. It was picked on these folds, so new rows may do a little worse.`
    }</p>`,
    failures,
  ];
  const coefficients = path.classes
    .slice(0, MOST_SERIES)
    .flatMap((_, k) => [curvePanel(path, x, k), coefficientPanel(path, x, k)]);
  return page(`Path along ${name}: ${shortened(path.label || "anomalies", 80)}`, opening, [
    section("Along the path", await Promise.all([...coefficients, scorePanel(path, x, best)])),
    section("Each value", [fitsPanel(path, best)]),
  ]);
}
