// Labelled points in the plane, and some sets of them to start from.
import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { mersenne } from "pure-rand/generator/mersenne";

export interface Place {
  readonly x: number;
  readonly y: number;
}

export interface Point extends Place {
  /** Its class, counted from 0, which also picks its colour. Without classes it is 0. */
  readonly group: number;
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

interface Chance {
  uniform(): number;
  normal(): number;
}

/** A set's name, its number of points in each group, and where one of them lies. `side` is 1 for group 0, and else −1. */
type Recipe = [name: string, sizes: number[], place: (side: number, chance: Chance, group: number) => number[]];

function cloud(side: number, { normal }: Chance, apart: number): number[] {
  const [along, across] = [0.85 * normal(), (apart > 1 ? 0.7 : 1.1) * normal()];
  return [1.1 * apart * side + 0.9 * across + 0.6 * along, 0.55 * apart * side - 0.95 * along];
}

/** Points with an even x, whose y is a function of x and chance. */
const along =
  (height: (x: number, chance: Chance) => number): Recipe[2] =>
  (_, chance) => {
    const x = 7.4 * chance.uniform() - 3.7;
    return [x, height(x, chance)];
  };

const polar = (angle: number, radius: number) => [1.2 * radius * Math.cos(angle), radius * Math.sin(angle)];

export const SETS = {
  overlap: ["Overlapping", [100, 100], (side, chance) => cloud(side, chance, 1)],
  apart: ["Separable", [40, 40], (side, chance) => cloud(side, chance, 1.8)],
  outliers: [
    "With outliers",
    [100, 100],
    (side, chance) =>
      side > 0 && chance.uniform() < 0.07
        ? [-3.2 + 0.3 * chance.normal(), -2.2 + 0.3 * chance.normal()]
        : cloud(side, chance, 1.4),
  ],
  rare: ["A rare class", [30, 170], (side, chance) => cloud(side, chance, 1.2)],
  moons: [
    "Two moons",
    [100, 100],
    (side, { uniform, normal }) => {
      const angle = Math.PI * uniform();
      return [
        side * (2 * Math.cos(angle) - 1) + 0.33 * normal(),
        side * (2 * Math.sin(angle) - 0.45) + 0.33 * normal(),
      ];
    },
  ],
  ring: [
    "A ring",
    [100, 100],
    (side, { uniform, normal }) => polar(2 * Math.PI * uniform(), side > 0 ? 0.8 * normal() : 2.1 + 0.3 * normal()),
  ],
  clouds: [
    "Three clouds",
    [50, 50, 50],
    (_, { normal }, group) => polar(0.5 + 2.1 * group, 1.4).map((centre) => centre + 0.75 * normal()),
  ],
  pinwheel: [
    "A pinwheel",
    [50, 50, 50],
    (_, { uniform, normal }, group) => {
      const radius = 0.4 + 2.3 * uniform();
      return polar(2.1 * group + 1.1 * radius + 0.22 * normal(), radius);
    },
  ],
  slope: [
    "A slope with outliers",
    [100],
    along((x, { uniform, normal }) => (x > 1 && uniform() < 0.2 ? -2.3 : 0.5 * x) + 0.3 * normal()),
  ],
  fan: ["A widening spread", [150], along((x, { normal }) => 0.2 * x + 0.15 * (x + 4) * normal())],
  wave: ["A wave", [120], along((x, { normal }) => 1.5 * Math.sin(1.3 * x) + 0.35 * normal())],
  clusters: [
    "Two clusters",
    [160],
    (_, chance) =>
      chance.uniform() < 0.05
        ? [7.4 * chance.uniform() - 3.7, 5.4 * chance.uniform() - 2.7]
        : (chance.uniform() < 0.6 ? [-1.5, -0.7] : [1.7, 0.9]).map((centre) => centre + 0.55 * chance.normal()),
  ],
  loop: ["A loop", [160], (_, { uniform, normal }) => polar(2 * Math.PI * uniform(), 1.9 + 0.25 * normal())],
  empty: ["None", [], () => []],
} satisfies Record<string, Recipe>;

export function pointsOf(set: keyof typeof SETS): Point[] {
  const [, sizes, place]: Recipe = SETS[set];
  const generator = mersenne(7);
  const uniform = () => uniformFloat64(generator);
  const normal = () => Math.sqrt(-2 * Math.log(1 - uniform())) * Math.cos(2 * Math.PI * uniform());
  return sizes.flatMap((length, group) =>
    Array.from({ length }, () => {
      const [x, y] = place(group === 0 ? 1 : -1, { uniform, normal }, group);
      return { ...snapped({ x, y }), group };
    }),
  );
}
