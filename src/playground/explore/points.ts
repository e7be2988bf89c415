// Labelled points in the plane, and some sets of them to start from.
import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { mersenne } from "pure-rand/generator/mersenne";

export interface Place {
  readonly x: number;
  readonly y: number;
}

export interface Point extends Place {
  readonly label: 1 | -1;
}

/** The plane runs from minus these to plus these. */
export const EXTENT = { x: 4, y: 3 };
export const MOST_POINTS = 1000;

/** Inside the plane and to two decimals, so that the URL and the copied code hold the point exactly. */
export function snapped({ x, y }: Place): Place {
  const snap = (value: number, extent: number) =>
    Math.round(100 * Math.max(0.05 - extent, Math.min(extent - 0.05, value))) / 100 + 0;
  return { x: snap(x, EXTENT.x), y: snap(y, EXTENT.y) };
}

export const dataOf = (points: readonly Point[]) => ({
  x: points.map(({ x, y }) => [x, y]),
  y: points.map(({ label }) => label),
});

interface Chance {
  uniform(): number;
  normal(): number;
}

/** A set's name, its numbers of positive and negative points, and where one of them lies. */
type Recipe = [name: string, positives: number, negatives: number, place: (label: number, chance: Chance) => number[]];

function cloud(label: number, { normal }: Chance, apart: number): number[] {
  const [along, across] = [0.85 * normal(), (apart > 1 ? 0.7 : 1.1) * normal()];
  return [1.1 * apart * label + 0.9 * across + 0.6 * along, 0.55 * apart * label - 0.95 * along];
}

export const SETS = {
  overlap: ["Overlapping", 100, 100, (label, chance) => cloud(label, chance, 1)],
  apart: ["Separable", 40, 40, (label, chance) => cloud(label, chance, 1.8)],
  outliers: [
    "With outliers",
    100,
    100,
    (label, chance) =>
      label > 0 && chance.uniform() < 0.07
        ? [-3.2 + 0.3 * chance.normal(), -2.2 + 0.3 * chance.normal()]
        : cloud(label, chance, 1.4),
  ],
  rare: ["A rare class", 30, 170, (label, chance) => cloud(label, chance, 1.2)],
  moons: [
    "Two moons",
    100,
    100,
    (label, { uniform, normal }) => {
      const angle = Math.PI * uniform();
      return [
        label * (2 * Math.cos(angle) - 1) + 0.33 * normal(),
        label * (2 * Math.sin(angle) - 0.45) + 0.33 * normal(),
      ];
    },
  ],
  ring: [
    "A ring",
    100,
    100,
    (label, { uniform, normal }) => {
      const [angle, radius] = [2 * Math.PI * uniform(), label > 0 ? 0.8 * normal() : 2.1 + 0.3 * normal()];
      return [1.2 * radius * Math.cos(angle), radius * Math.sin(angle)];
    },
  ],
  empty: ["None", 0, 0, () => []],
} satisfies Record<string, Recipe>;

export function pointsOf(set: keyof typeof SETS): Point[] {
  const [, positives, negatives, place]: Recipe = SETS[set];
  const generator = mersenne(7);
  const uniform = () => uniformFloat64(generator);
  const normal = () => Math.sqrt(-2 * Math.log(1 - uniform())) * Math.cos(2 * Math.PI * uniform());
  return Array.from({ length: positives + negatives }, (_, k) => {
    const label = k < positives ? 1 : -1;
    const [x, y] = place(label, { uniform, normal });
    return { ...snapped({ x, y }), label };
  });
}
