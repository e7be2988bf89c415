// The settings, and any points that were edited, as the fields of a URL. What is unknown or out of range is dropped.
import { MOST_POINTS, type Point, pointsOf, snapped } from "./points.js";
import { CHOICE_NAMES, CHOICES, type Settings, SLIDER_NAMES, SLIDERS, slidersOf } from "./settings.js";

export interface State {
  settings: Settings;
  points: readonly Point[];
  /** The points are no longer those of the chosen set. */
  edited: boolean;
  /** The points' sizes show π in place of λ. */
  sizedByWorstCase: boolean;
}

const CLASSES = [
  ["positive", 1],
  ["negative", -1],
] as const;

export function fieldsOf({ settings, points, edited, sizedByWorstCase }: State): URLSearchParams {
  const fields = new URLSearchParams(
    [...CHOICE_NAMES, ...slidersOf(settings)].map((name) => [name, `${settings[name]}`]),
  );
  if (sizedByWorstCase) fields.set("size", "pi");
  if (edited)
    for (const [name, label] of CLASSES)
      fields.set(name, points.flatMap((point) => (point.label === label ? [point.x, point.y] : [])).join("_"));
  return fields;
}

function pointsIn(text: string, label: Point["label"]): Point[] {
  const numbers = text.split("_", 2 * MOST_POINTS).map(Number);
  return Array.from({ length: numbers.length >> 1 }, (_, k) => ({ x: numbers[2 * k], y: numbers[2 * k + 1] }))
    .filter(({ x, y }) => Number.isFinite(x + y))
    .map((place) => ({ ...snapped(place), label }));
}

export function stateOf(fields: URLSearchParams): State {
  const choices = CHOICE_NAMES.map((name) => {
    const keys = Object.keys(CHOICES[name]);
    return [name, keys.find((key) => key === fields.get(name)) ?? keys[0]];
  });
  const numbers = SLIDER_NAMES.map((name) => {
    const [{ from, to, start }, value] = [SLIDERS[name], Number.parseFloat(fields.get(name) ?? "")];
    return [name, value >= from && value <= to ? value : start];
  });
  const settings: Settings = Object.fromEntries([...choices, ...numbers]);
  const edited = CLASSES.some(([name]) => fields.has(name));
  const given = CLASSES.flatMap(([name, label]) => pointsIn(fields.get(name) ?? "", label)).slice(0, MOST_POINTS);
  return {
    settings,
    edited,
    sizedByWorstCase: fields.get("size") === "pi",
    points: edited ? given : pointsOf(settings.set),
  };
}
