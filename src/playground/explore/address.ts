// The settings, and any points that were edited, as the fields of a URL. What is unknown or out of range is dropped.
import { MOST_POINTS, type Point, pointsOf, snapped } from "./points.js";
import { CHOICE_NAMES, type Settings, settingsOf, slidersOf } from "./settings.js";
import { SCENES } from "./tasks.js";

export interface State {
  settings: Settings;
  points: readonly Point[];
  /** The points are no longer those of the chosen set. */
  edited: boolean;
  /** The points' sizes show π in place of λ. */
  sizedByWorstCase: boolean;
}

const GROUPS = ["positive", "negative", "third"];

const groupsOf = ({ task }: Settings) => GROUPS.slice(0, SCENES[task].tools.length);

export function fieldsOf({ settings, points, edited, sizedByWorstCase }: State): URLSearchParams {
  const fields = new URLSearchParams(
    [...CHOICE_NAMES, ...slidersOf(settings)].map((name) => [name, `${settings[name]}`]),
  );
  if (sizedByWorstCase) fields.set("size", "pi");
  if (edited)
    for (const [group, name] of groupsOf(settings).entries())
      fields.set(name, points.flatMap((point) => (point.group === group ? [point.x, point.y] : [])).join("_"));
  return fields;
}

function pointsIn(text: string, group: number): Point[] {
  const numbers = text.split("_", 2 * MOST_POINTS).map(Number);
  return Array.from({ length: numbers.length >> 1 }, (_, k) => ({ x: numbers[2 * k], y: numbers[2 * k + 1] }))
    .filter(({ x, y }) => Number.isFinite(x + y))
    .map((place) => ({ ...snapped(place), group }));
}

export function stateOf(fields: URLSearchParams): State {
  const settings = settingsOf((name) => fields.get(name));
  const groups = groupsOf(settings);
  const edited = groups.some((name) => fields.has(name));
  const given = groups.flatMap((name, group) => pointsIn(fields.get(name) ?? "", group)).slice(0, MOST_POINTS);
  return {
    settings,
    edited,
    sizedByWorstCase: fields.get("size") === "pi",
    points: edited ? given : pointsOf(settings.set),
  };
}
